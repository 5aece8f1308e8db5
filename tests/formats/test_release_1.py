"""What the first release wrote, every later one must open. The files in release_1 are never edited."""

import json
import os
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from sqlalchemy import select

from app.batch_recovery import recover_all
from app.proposals.records import find_proposals
from app.settings import Settings
from app.store.backup import all_tables
from app.store.database import Database
from app.store.incidents import incident_of
from app.store.operators import password_fits
from app.store.tables import overlays
from app.store.tickets import find_result
from baselines.files import load_baseline
from baselines.patch import patch_text
from baselines.recorded import Script
from domain.outcome import Result
from domain.ticket import Ticket
from sandbox.benchmarks.product import Workspace, ticket
from sandbox.portals import ClassicPortal, GridPortal
from tests.formats.record import OPERATOR, PASSWORD, TICKETS

RELEASE = Path(__file__).with_name("release_1")
RESULTS = {each["ticket_id"]: Result(**each) for each in json.loads((RELEASE / "results.json").read_bytes())}


@pytest.fixture
def portals():
    with ClassicPortal() as pages, GridPortal() as calls:
        yield {"pages": pages, "calls": calls}


@pytest.fixture
def settings(portals, monkeypatch):
    """A home with the release's database, and its baselines pointed at today's portals."""
    with Workspace() as workspace:
        monkeypatch.chdir(workspace.root)  # The proposal's folder is relative to it.
        for vendor, portal in portals.items():
            workspace.add(vendor, "tower", portal, json.loads((RELEASE / f"{vendor}.json").read_bytes()))
        workspace.home.mkdir()
        as_released(workspace.home / "parkmend.db").close()
        yield Settings(
            _env_file=None,
            home=workspace.home,
            baselines=workspace.baselines,
            accounts=workspace.accounts_file,
            browser=os.environ.get("PARKMEND_BROWSER"),
            read_pause_seconds=0.06,
        )


@pytest.fixture
def connection(settings):
    with closing(Database(settings)) as database, database.engine.connect() as connection:
        yield connection


def as_released(file):
    database = sqlite3.connect(file)
    database.executescript((RELEASE / "database.sql").read_text(encoding="utf-8"))
    return database


async def recover(settings, *tickets):
    results = {}
    await recover_all(
        settings, [Ticket(**each) for each in tickets], lambda r: results.update({r.ticket_id: r})
    )
    return [results[each["ticket_id"]] for each in tickets]


def test_every_row_is_still_there_and_can_be_read(connection):
    with closing(as_released(":memory:")) as released:
        names = released.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
        counts = {name: released.execute(f"SELECT count(*) FROM {name}").fetchone()[0] for (name,) in names}
    del counts["alembic_version"]
    today = {table.name: len(connection.execute(select(table)).all()) for table in all_tables()}
    assert today.items() >= counts.items()


def test_results_read_back_as_they_were_printed(connection):
    assert {result.outcome for result in RESULTS.values()} == {"applied", "needs_person", "waiting"}
    assert {ticket_id: find_result(connection, ticket_id) for ticket_id in RESULTS} == RESULTS


def test_the_operator_can_sign_in(connection):
    assert password_fits(connection, OPERATOR, PASSWORD)


def test_the_overlays_still_belong_to_their_baseline(connection):
    rows = connection.execute(select(overlays)).all()
    assert {row.digest for row in rows} == {load_baseline(RELEASE / "pages.json").digest}
    assert {row.step for row in rows if Script.model_validate(row.script)} == {
        "login",
        "search",
        "discount",
        "check",
    }


async def test_the_incidents_proposal_still_mends_its_baseline(connection, settings, portals):
    incident = incident_of(connection, "T-healed")
    [proposal] = find_proposals(connection)
    assert (incident.id, incident.cause, incident.recovered) == (proposal.id, "page_changed", 1)
    file = settings.baselines / "pages.json"
    file.write_text(patch_text(file.read_text(encoding="utf-8"), proposal.change, file), encoding="utf-8")
    portals["pages"].switch("redesigned")
    portals["pages"].lot.park("34나5678")
    [result] = await recover(settings, ticket("T-new", "pages", "tower", "34나5678"))
    assert (result.outcome, result.diagnosis.kind) == ("applied", "no_change")


async def test_a_repeat_of_a_finished_ticket_sends_nothing(settings, portals):
    for each in TICKETS.values():
        portals[each["vendor"]].lot.park(each["plate"])
    assert await recover(settings, TICKETS["healed"], TICKETS["applied"]) == [
        RESULTS["T-healed"],
        RESULTS["T-applied"],
    ]
    assert [portal.lot.requests for portal in portals.values()] == [[], []]


async def test_the_unproven_ticket_still_blocks_its_car(settings, portals):
    unproven = TICKETS["unproven"]
    portals["calls"].lot.park(unproven["plate"])
    results = await recover(settings, unproven, unproven | {"ticket_id": "T-next"})
    assert [result.reason_code for result in results] == ["unproven_write", "car_blocked"]
    assert portals["calls"].lot.writes == []


async def test_the_waiting_ticket_is_served_once_its_car_is_in(settings, portals):
    portals["calls"].lot.park(TICKETS["waiting"]["plate"])
    [result] = await recover(settings, TICKETS["waiting"])
    assert result.outcome == "applied"
    assert [write.plate for write in portals["calls"].lot.writes] == [TICKETS["waiting"]["plate"]]


@pytest.mark.parametrize(("vendor", "path"), [("pages", "browser"), ("calls", "api")])
async def test_a_captured_baseline_recovers_a_ticket_and_sees_no_change(settings, portals, vendor, path):
    assert load_baseline(RELEASE / f"{vendor}.json").system_type == path
    lot = portals[vendor].lot
    lot.park("34나5678")
    [result] = await recover(settings, ticket("T-new", vendor, "tower", "34나5678"))
    assert (result.outcome, result.diagnosis.kind) == ("applied", "no_change")
    assert ([row.coupon for row in lot.discounts_of("34나5678")], len(lot.writes), lot.harms) == (
        ["day-pass"],
        1,
        [],
    )
