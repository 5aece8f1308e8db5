import itertools
import subprocess
import sys
from datetime import UTC, datetime, timedelta

import pytest
from sqlalchemy import update
from sqlalchemy.exc import OperationalError

from app.batch_recovery import recover_all
from app.limits import Limits
from app.recovery import attempt
from app.settings import Settings, load
from app.store import ledger
from app.store.bars import take_turn
from app.store.leases import take_lease
from app.store.tables import tickets
from app.store.timeline import MAX_SCREENSHOTS, add_screenshots, find_screenshot, timeline_of
from domain.errors import BadInput, Requeue
from domain.ticket import Ticket
from sandbox.benchmarks.service_faults import before
from sandbox.portals import Stage


def end_leases(connection):
    connection.execute(update(tickets).values(lease_until=datetime.now(UTC) - timedelta(seconds=1)))


async def test_a_worker_that_slept_past_its_lease_sends_nothing(either_database, run, portal, ticket):
    async with run() as sleeper, run() as other:
        mark_sent = ledger.StoredLedger.mark_sent
        results = []

        async def frozen_before_the_mark(self):
            if self._database is sleeper.database:
                await other.database.write(end_leases)
                results.append(await other.attempt(ticket))
            await mark_sent(self)

        with pytest.MonkeyPatch.context() as patch, pytest.raises(Requeue):
            patch.setattr(ledger.StoredLedger, "mark_sent", frozen_before_the_mark)
            await sleeper.attempt(ticket)
    assert [result.outcome for result in results] == ["applied"]
    assert len(portal.lot.writes) == 1


async def test_a_lease_that_ran_out_forbids_the_write_even_if_nobody_took_it(app, portal, ticket):
    def expire():
        with app.database.transaction() as connection:
            end_leases(connection)

    before(portal, Stage.CAR, expire)
    assert (await app.attempt(ticket)).reason_code == "interrupted"
    assert portal.lot.writes == []


async def test_a_worker_frozen_just_after_the_mark_sends_nothing_and_says_so(
    app, portal, ticket, monkeypatch
):
    looks = itertools.count(1)  # At the opening, at the mark, and after the mark's commit.
    monkeypatch.setattr(ledger, "_is_stale", lambda _: next(looks) == 3)
    assert (await app.attempt(ticket)).reason_code == "interrupted"
    assert portal.lot.writes == []
    assert (await app.attempt(ticket)).outcome == "applied"


@pytest.mark.parametrize("at_the_mark", [False, True])
async def test_nothing_is_sent_when_the_intent_cannot_be_stored(
    app, portal, ticket, monkeypatch, at_the_mark
):
    def full_disk(*_, count):
        if count == at_the_mark:
            raise OperationalError("", None, OSError("database or disk is full"))

    monkeypatch.setattr(ledger, "refuse_if_capped", full_disk)
    assert (await app.attempt(ticket)).reason_code == "interrupted"
    assert portal.lot.writes == []


async def test_an_account_serves_one_ticket_at_a_time_across_processes(either_database, app, lots):
    first, second = lots.tickets(2, "acme")
    await app.post(first, second)
    await app.database.write(take_lease, first["ticket_id"], "one login")
    with pytest.raises(Requeue):
        await app.database.write(take_lease, second["ticket_id"], "one login")


async def test_a_fault_in_the_analysis_leaves_the_discount_applied(app, ticket, monkeypatch):
    monkeypatch.setattr(app.service.workshop.proposals, "note_attempt", lambda *_: 1 / 0)
    result = await app.attempt(ticket)
    assert (result.outcome, result.diagnosis.kind) == ("applied", "agent_fault")


async def test_tickets_past_a_cap_go_to_a_person(either_database, run, lots, portal):
    many, *singles = lots.tickets(4, "acme")
    async with run(max_quantity=3, site_daily_writes='{"acme/tower": 2}') as app:
        reasons = [(await app.attempt(each)).reason_code for each in (many | {"quantity": 4}, *singles)]
    assert reasons == ["quantity_cap", "verified", "verified", "daily_cap"]
    assert len(portal.lot.writes) == 2


async def test_a_vendors_rate_spaces_its_attempts_and_no_other_vendors(either_database, app):
    limits = Limits(vendor_rates_per_minute={"acme": 0.1})
    waits = [
        await app.database.write(take_turn, vendor, limits) for vendor in ("acme", "acme", "acme", "bolt")
    ]
    assert [round(wait / 600) for wait in waits] == [0, 1, 2, 0]


@pytest.mark.parametrize("setting", ["bolt, acme", '["acme"]'])
async def test_shadow_mode_does_everything_but_write(run, portal, ticket, setting):
    async with run(shadow_vendors=setting) as app:
        assert (await app.attempt(ticket)).reason_code == "shadow_mode"
    assert Stage.CAR in {seen.stage for seen in portal.lot.requests}
    assert portal.lot.writes == []


async def test_a_dry_run_sends_and_stores_nothing_and_the_ticket_can_still_be_recovered(app, portal, ticket):
    results = []
    await recover_all(load(Settings), [Ticket(**ticket)], results.append, dry_run=True)
    assert (results[0].reason_code, results[0].final) == ("dry_run", False)
    assert (portal.lot.writes, await app.listed()) == ([], [])
    await recover_all(load(Settings), [Ticket(**ticket)], results.append)
    assert (await app.result(ticket))["outcome"] == "applied"
    assert (await attempt(app.service.workshop, Ticket(**ticket), dry_run=True)).outcome == "applied"
    assert len(portal.lot.writes) == 1


async def test_a_ticket_keeps_its_newest_screenshots(either_database, app, ticket):
    await app.post(ticket)
    shots = [("search", bytes([number])) for number in range(MAX_SCREENSHOTS + 2)]
    await app.database.write(add_screenshots, ticket["ticket_id"], shots)
    timeline = await app.database.read(timeline_of, ticket["ticket_id"])
    assert [await app.database.read(find_screenshot, e.screenshot) for e in timeline] == [
        j for _, j in shots[2:]
    ]


@pytest.mark.parametrize(
    ("name", "value"), [("PARKMEND_SITE_DAILY_WRITES", "acme=3"), ("PARKMEND_MAX_QUANTITY", "many")]
)
def test_a_bad_setting_is_named(monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    with pytest.raises(BadInput, match=f"^{name}: "):
        load(Limits)


def test_recover_imports_no_part_of_the_server():
    code = "import sys, app.batch_recovery, app.recovery; print(*{'dbos', 'fastapi', 'ddtrace'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""
