import hashlib
import hmac
import json
import sys
from datetime import UTC, datetime, timedelta

import pytest

from app.service import notices, rounds
from app.service.drain import BREAK_AFTER
from app.store import news, schedule
from sandbox.portals import Stage
from sandbox.standins.receiver import Receiver
from tests.service.conftest import until


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr(notices, "_PAUSE_SECONDS", 0)
    monkeypatch.setattr("app.service.seller._SOONEST", timedelta())
    monkeypatch.setattr(news, "CLAIM", timedelta(seconds=0.2))


async def test_a_dead_site_is_tried_by_a_few_tickets_and_all_are_applied_when_it_returns(
    run, lots, portal, monkeypatch
):
    monkeypatch.setattr(schedule, "SOONEST", timedelta(seconds=2))
    tickets = lots.tickets(30, "acme")
    portal.switch("site_down")
    async with run(worker=True) as app:
        await app.post(*tickets)

        async def all_waiting():
            return len(waiting := await app.listed(reason_code="site_down")) == len(tickets) and waiting

        waiting = await until(all_waiting)
        portal.unswitch("site_down")
        assert sum(each["attempts"] for each in waiting) <= 2 * BREAK_AFTER
        assert all(each["next_attempt_at"] for each in waiting)
        await until(lambda: len(portal.lot.discounts) == len(tickets))
    assert set(lots.discounts().values()) == {1}


async def test_deadlines_end_tickets_with_nothing_sent_and_leave_an_unproven_write_open(
    either_database, run, lots, portal
):
    sent, handed_off, absent = lots.tickets(3, "acme")
    portal.switch("false_success")
    async with run() as app:
        await app.attempt(sent)
        await app.attempt(handed_off | {"coupon": "unknown"})
        await app.attempt(absent | {"plate": "77가7777"})
        past = {"deadline": datetime.now(UTC)}
        await app.database.write(
            lambda connection: connection.execute(schedule.tickets.update().values(past))
        )
    async with run(worker=True) as app:
        for ticket in (handed_off, absent):
            assert (await app.reaches(ticket, "deadline_passed"))["final"]
        result = await app.result(sent)
    assert (result["reason_code"], bool(result["next_attempt_at"])) == ("unproven_write", True)


async def test_changed_files_are_picked_up_and_a_broken_one_keeps_the_last_good(run, lots, portal):
    async with run(worker=True) as app:
        early = {
            "ticket_id": "early",
            "vendor": "acme",
            "site": "annex",
            "plate": "12가3456",
            "coupon": "day-pass",
        }
        await app.post(early)
        await app.reaches(early, "unknown_site")
        await app.http.post("/v1/pause", json={"scope": "all"})
        lots.add_site("acme", "annex").lot.park(early["plate"])
        await app.reaches(early, "paused")
        await app.http.post("/v1/resume", json={"scope": "all"})
        await app.reaches(early, "verified")

        lots.workspace.baseline_file("acme").write_text("{")
        lots.workspace.accounts_file.unlink()
        await until(lambda: len(app.service.catalog.problems) == 2)
        await app.post(later := lots.tickets(1, "acme")[0])
        await app.reaches(later, "verified")


async def test_a_final_outcome_is_called_back_signed_until_it_is_taken(either_database, run, lots):
    applied, open_one = lots.tickets(2, "acme")
    with Receiver() as seller:
        seller.status = 500
        async with run(worker=True, callback_url=seller.url, callback_secret="shared") as app:
            await app.post(applied, open_one | {"coupon": "unknown"})
            await until(lambda: seller.refused)
            seller.status = 200
            await until(lambda: seller.taken)
            await app.reaches(open_one, "unknown_coupon")
            await app.decide(open_one, "cancel")
            await until(lambda: len({body["ticket_id"] for body in seller.bodies}) == 2)
    assert {(b["ticket_id"], b["outcome"]) for b in seller.bodies} == {
        ("T-0", "applied"),
        ("T-1", "cancelled"),
    }
    request = seller.taken[0]
    signed = f"{request.headers['parkmend-timestamp']}.".encode() + request.body
    assert (
        request.headers["parkmend-signature"]
        == f"sha256={hmac.new(b'shared', signed, hashlib.sha256).hexdigest()}"
    )


async def test_a_burst_of_hand_offs_is_one_incident_and_one_list_in_slack(either_database, run, lots, portal):
    unproven, *others = lots.tickets(60, "acme")
    portal.switch("false_success")
    async with run() as app:
        for ticket in others:
            await app.attempt(ticket | {"ticket_id": f"<!channel>{ticket['ticket_id']}", "quantity": 999})
        await app.attempt(unproven)
    with Receiver(slack=True) as slack:
        slack.status = 429
        async with run(worker=True, notify_url=slack.url, notify_gather_seconds=0) as app:
            await until(lambda: slack.refused >= 2)
            slack.status = 200
            await until(lambda: len(slack.taken) >= 3)
    texts = {body["text"]: json.dumps(body, ensure_ascii=False) for body in slack.bodies}
    assert set(texts) == {"acme: quantity_cap", "acme: unproven_write", "60 tickets need a person"}
    assert len(slack.taken) == 3
    hand_offs = texts["60 tickets need a person"]
    assert "1 sent without proof" in hand_offs
    assert "40 acme quantity_cap" in hand_offs
    assert "<!channel>" not in hand_offs
    assert not any(each["plate"] in text for each in (unproven, *others) for text in texts.values())


async def test_the_patrol_and_the_drill_run_on_their_schedules(run, lots, portal, tmp_path, monkeypatch):
    report = {"score": 90, "checks": [{"name": "a check", "passed": True}]}
    drill = tmp_path / "drill"  # Stands for the interpreter, since a real drill takes a minute.
    drill.write_text(f"#!/bin/sh\n[ \"$3 $4\" = 'drill --json' ] && echo '{json.dumps(report)}'\n")
    drill.chmod(0o755)
    monkeypatch.setattr(rounds, "sys", type(sys)("sys"))
    rounds.sys.executable = str(drill)
    async with run(worker=True, patrol_cron="* * * * * *", drill_cron="* * * * * *"):
        await until(lambda: Stage.LOGIN in {seen.stage for seen in portal.lot.requests}, 90)
        await until((lots.workspace.home / "drill.json").exists)
    assert json.loads((lots.workspace.home / "drill.json").read_text()) == report
    assert portal.lot.writes == []
