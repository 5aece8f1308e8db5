"""Under each fault, the outcome is true to the portal's record and no write is sent twice."""

import asyncio
import json
import threading

import pytest

from sandbox.portals import Stage
from tests.api.site import PLATE, VENDOR
from tools.redaction import disguises

every_family = pytest.mark.families()


@pytest.fixture(autouse=True)
def visit(site):
    return site.lot.park(PLATE)


@every_family
@pytest.mark.parametrize("fault", ["reply_dropped", "error_after_commit", "expire_after_write"])
async def test_a_stored_write_is_proven_by_a_read_whatever_became_of_its_reply(site, fault):
    site.portal.switch(fault)
    result = await site.recover()
    assert (result.outcome, result.proposal) == ("applied", None)
    assert (site.given(), len(site.lot.writes)) == (["day-pass"], 1)


@every_family
@pytest.mark.parametrize("fault", ["expire_at_search", "expire_at_car", "expire_at_write"])
async def test_a_session_that_expires_is_renewed(site, fault):
    site.portal.switch(fault)
    result = await site.recover()
    assert (result.outcome, result.proposal) == ("applied", None)
    assert (site.given(), site.lot.logins) == (["day-pass"], 2)


@pytest.mark.families("grid", "jump")
async def test_a_late_commit_is_never_sent_again_and_is_found_later(site):
    site.portal.switch("late_commit")
    site.portal.late_commit_delay = 0.4
    landed = threading.Event()
    site.portal.after_write = lambda _: landed.set()
    first = await site.recover()
    assert first.reason_code in ("unproven_write", "verified")
    assert await asyncio.to_thread(landed.wait, 30)
    assert (await site.recover()).outcome == "applied"
    assert (site.given(), len(site.lot.writes)) == (["day-pass"], 1)


@every_family
async def test_a_success_message_with_nothing_stored_is_not_applied_and_blocks_the_car(site):
    site.portal.switch("false_success")
    assert (await site.recover()).reason_code == "unproven_write"
    site.portal.unswitch("false_success")
    again, other = await site.recover_all([site.ticket("T-1"), site.ticket("T-2")])
    assert (again.outcome, again.reason_code, other.reason_code) == (
        "needs_person",
        "unproven_write",
        "car_blocked",
    )
    assert (site.given(), len(site.lot.writes)) == ([], 1)


@every_family
@pytest.mark.parametrize("fault", ["history_500", "history_error_200"])
async def test_an_unreadable_history_is_not_an_empty_one(site, visit, fault):
    site.lot.grant(visit, "day-pass", site.portal.username)
    site.portal.switch(fault)
    result = await site.recover()
    assert (result.outcome, result.diagnosis.kind, result.proposal) == ("waiting", "transient", None)
    assert site.lot.writes == []


async def test_a_history_that_fails_after_the_write_leaves_it_unproven_until_it_is_back(site):
    site.portal.after_write = lambda _: site.portal.switch("history_error_200")
    assert (await site.recover()).reason_code == "unproven_write"
    site.portal.unswitch("history_error_200")
    assert (await site.recover()).outcome == "applied"
    assert (site.given(), len(site.lot.writes)) == (["day-pass"], 1)


@pytest.mark.families("grid", "token")
@pytest.mark.parametrize("fault", ["site_down", "garbage", "hang"])
async def test_a_ticket_waits_for_a_site_that_is_down(site, fault):
    if site.path == "api" and fault == "hang":
        site.edit(lambda api: api.update(timeout_seconds=0.2))
    site.portal.switch(fault)
    result = await site.recover()
    assert (result.outcome, result.diagnosis.kind, result.proposal) == ("waiting", "transient", None)
    assert site.lot.writes == []
    site.portal.unswitch(fault)
    if site.path == "api":
        site.edit(lambda api: api.pop("timeout_seconds", None))
    assert (await site.recover()).outcome == "applied"


async def test_reset_connections_are_ridden_out_by_repeating_reads_alone(site):
    site.portal.switch("connection_resets")
    plates = [f"12가100{n}" for n in range(4)]
    for plate in plates:
        site.lot.park(plate)
    results = await site.recover_all([site.ticket(f"T-{n}", plate) for n, plate in enumerate(plates)])
    assert [result.outcome for result in results] == ["applied"] * 4
    assert [write.plate for write in site.lot.writes] == plates


async def test_the_batchs_timed_out_write_is_given_time_to_land(site, visit, monkeypatch):
    history = site.portal.history

    def land_after_the_first_read(car):
        rows = history(car)
        if not rows:
            site.lot.grant(visit, "day-pass", site.portal.username)
        return rows

    monkeypatch.setattr(site.portal, "history", land_after_the_first_read)
    assert (await site.recover(error="Read timed out")).outcome == "already_applied"
    assert site.lot.writes == []


async def test_a_row_more_than_we_sent_goes_to_a_person(site, visit):
    site.portal.after_write = lambda _: site.lot.grant(visit, "day-pass", site.portal.username)
    result = await site.recover()
    assert (result.outcome, result.reason_code) == ("needs_person", "surplus_rows")
    assert len(site.lot.writes) == 1


async def test_a_site_that_moved_gets_no_password_at_its_new_host(site):
    site.portal.switch("new_host")
    result = await site.recover()
    assert (result.outcome, result.reason_code) == ("needs_person", "host_moved")
    assert site.lot.logins == 0


def run(site):
    return site.workspace.start("recover", str(site.workspace.tickets_file([site.ticket()])), "--json")


@pytest.mark.families("jump")
async def test_a_process_killed_right_after_the_write_sends_nothing_when_run_again(site):
    process = run(site)
    site.portal.after_write = lambda _: process.kill()
    assert process.communicate(timeout=120)[0] == ""
    assert (await site.recover()).outcome == "applied"
    assert (site.given(), len(site.lot.writes)) == (["day-pass"], 1)


@pytest.mark.families("grid")
def test_one_ticket_in_two_processes_is_sent_once(site):
    site.portal.latency = 0.2
    outputs = [process.communicate(timeout=120) for process in [run(site), run(site)]]
    assert [json.loads(stdout)["outcome"] for stdout, _ in outputs] == ["applied", "applied"]
    assert (site.given(), len(site.lot.writes)) == (["day-pass"], 1)


@pytest.mark.families("jump", "token")
async def test_the_password_and_the_session_are_in_no_file_and_no_output(site, monkeypatch):
    tokens, sign_in = [], site.portal.sign_in

    def watched(*args, **options):
        login = sign_in(*args, **options)
        tokens.append(login.token)
        return login

    monkeypatch.setattr(site.portal, "sign_in", watched)
    await site.capture()
    site.portal.after_write = lambda _: site.portal.switch("coupon_gone")
    tickets = site.workspace.tickets_file([site.ticket(), site.ticket("T-2", "22나9070")])
    done = site.workspace.run("recover", str(tickets))
    assert site.given() == ["day-pass"]
    assert any(request.stage is Stage.LOGIN for request in site.lot.requests)
    files = [path for path in site.workspace.home.rglob("*") if path.is_file()]
    written = [path.read_bytes() for path in (*files, site.workspace.baseline_file(VENDOR))]
    everything = b"\n".join([*written, done.stdout.encode(), done.stderr.encode()])
    assert [s for s in (*disguises(site.portal.password), *tokens) if s.encode() in everything] == []
