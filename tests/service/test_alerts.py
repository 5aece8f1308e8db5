from datetime import datetime, timedelta

import pytest

from app.recovery import attempt
from app.service import log_reader
from app.store import schedule
from domain.ticket import Ticket
from sandbox.standins.datadog import Datadog
from sandbox.standins.receiver import Receiver
from tests.service.conftest import until


@pytest.fixture
def datadog(monkeypatch):
    monkeypatch.setattr(log_reader, "PAGE", 10)
    monkeypatch.setattr(log_reader, "EVERY", timedelta(seconds=0.1))
    with Datadog() as datadog:
        yield datadog


async def fire(app, body):
    reply = await app.http.post("/v1/alerts/datadog", json=body)
    assert reply.status_code == 202
    return reply.json()


async def test_an_alert_gives_one_ticket_for_each_logged_failure(either_database, run, lots, datadog):
    tickets = lots.tickets(25, "acme")
    for ticket in tickets * 2:
        datadog.log({**ticket, "plate": None, "car": {"number": ticket["plate"]}})
    datadog.log({"about": "something else"})
    datadog.troubles = ["down", "", "limit", "partial"]
    settings = {"datadog_fields": '{"plate": "car.number"}', "quiet_seconds": 0, **datadog.settings()}
    async with run(worker=True, **settings) as app:
        alert = datadog.alert()
        assert [(await fire(app, each))["new"] for each in (alert, alert, datadog.alert("Recovered"))] == [
            9,
            0,
            0,
        ]
        await until(lambda: len(lots.discounts()) == 25)
        datadog.log({**(late := lots.tickets(1, "acme")[0]), "car": {"number": late["plate"]}}, seconds_ago=1)
        await app.reaches(late, "verified")
        assert len(await app.listed()) == 26
    assert set(lots.discounts().values()) == {1}


async def test_a_logged_ticket_waits_from_its_last_failure_unless_it_is_handed_over(
    run, portal, ticket, datadog
):
    for seconds_ago in (600, *[590] * 15, 5):
        datadog.log(ticket, seconds_ago=seconds_ago)
    async with run(worker=True, quiet_seconds=300, **datadog.settings()) as app:
        await fire(app, {"transition": "Triggered"})
        await until(lambda: datadog.searches > 2)
        due = datetime.fromisoformat((await app.result(ticket))["next_attempt_at"])
        assert due - datadog.logs[-1][0] == timedelta(seconds=300)
        await app.decide(ticket, "retry")
        await app.reaches(ticket, "quiet_period")
        assert portal.lot.requests == []
        await app.post(ticket)
        await app.reaches(ticket, "verified")


async def test_a_logged_ticket_is_sent_only_after_the_seller_says_that_it_is_owed(
    run, lots, portal, monkeypatch
):
    monkeypatch.setattr(schedule, "SOONEST", timedelta(seconds=0.1))
    refunded, owed = lots.tickets(2, "acme")
    with Receiver() as seller:
        async with run(worker=True, quiet_seconds=0, owed_url=seller.url, callback_secret="shared") as app:
            await fire(app, {"tickets": [refunded]})
            await app.reaches(refunded, "seller_silent")
            seller.answer = {"owed": False}
            assert (await app.reaches(refunded, "not_owed"))["outcome"] == "cancelled"
            seller.answer = {"owed": True}
            await fire(app, {"tickets": [owed]})
            await app.reaches(owed, "verified")
    assert list(lots.discounts()) == [owed["plate"]]


async def test_a_later_read_reports_the_batchs_surplus_and_not_another_tickets_row(run, lots, portal):
    doubled, bought_twice = lots.tickets(2, "acme")
    async with run(quiet_seconds=0, recheck_seconds=0) as app:
        await fire(app, {"tickets": [doubled, bought_twice]})
        for ticket in (doubled, bought_twice):
            await attempt(app.service.workshop, Ticket(**ticket))
        await app.attempt(bought_twice | {"ticket_id": "second"})
    portal.lot.grant(portal.lot.visits[0], "day-pass", portal.username)
    with Receiver() as people:
        async with run(
            worker=True, notify_url=people.url, notify_format="json", notify_gather_seconds=0
        ) as app:

            async def rechecked():
                return "rechecked" in (await app.http.get(f"/v1/timelines/{bought_twice['ticket_id']}")).text

            await until(rechecked)
            await until(lambda: people.taken)
            [listed] = await app.listed(review=True)
    assert (listed["ticket_id"], listed["outcome"]) == (doubled["ticket_id"], "applied")
    assert [each["reason_code"] for each in people.bodies[0]["tickets"]] == ["surplus_rows"]
    assert len(portal.lot.writes) == 3


async def test_an_odd_alert_is_taken_and_what_is_no_ticket_is_counted(app, ticket):
    odd = {
        "date": "1e999",
        "title": 7,
        "logs_sample": '{"rows": [{"message": "plain"}, 3]}',
        "tickets": [ticket, {}],
    }
    assert await fire(app, odd) == {"new": 1, "unreadable": 2, "reads_logs": False}
    assert (await fire(app, {}))["new"] == 0
