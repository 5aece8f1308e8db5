import asyncio

import pytest

from app.store.decisions import cancel
from app.store.pauses import pause
from sandbox.benchmarks.service_faults import before
from sandbox.portals import Stage


def meanwhile(app, portal, work, *args):
    """Changes the store after the attempt has begun, and before its write."""
    loop = asyncio.get_running_loop()
    before(
        portal,
        Stage.CAR,
        lambda: asyncio.run_coroutine_threadsafe(
            app.database.write(work, *args, actor="민지"), loop
        ).result(),
    )


async def unproven(app, portal, ticket):
    portal.switch("false_success")
    assert (await app.attempt(ticket)).reason_code == "unproven_write"
    portal.unswitch("false_success")


async def test_a_ticket_cancelled_during_its_attempt_sends_nothing(either_database, app, portal, ticket):
    meanwhile(app, portal, cancel, ticket["ticket_id"])
    assert (await app.attempt(ticket)).outcome == "cancelled"
    assert portal.lot.writes == []


async def test_a_pause_during_an_attempt_holds_its_write_back(app, portal, ticket):
    meanwhile(app, portal, pause, "all")
    assert (await app.attempt(ticket)).reason_code == "paused"
    assert portal.lot.writes == []


@pytest.mark.parametrize(
    "place",
    [{"scope": "vendor", "name": "acme"}, *({"scope": s, "name": "acme/tower"} for s in ("site", "account"))],
)
async def test_a_pause_holds_its_own_place_until_it_is_resumed(run, lots, portal, ticket, place):
    lots.add_site("bolt", "tower")
    async with run() as app:
        [paused] = (await app.http.post("/v1/pause", json=place | {"actor": "민지"})).json()
        assert paused["actor"] == "민지"
        assert (await app.attempt(ticket)).reason_code == "paused"
        assert portal.lot.requests == []
        assert (await app.attempt(lots.tickets(1, "bolt")[0])).outcome == "applied"
        assert (await app.http.post("/v1/resume", json=place)).json() == []
        assert (await app.attempt(ticket)).outcome == "applied"


async def test_a_misspelt_pause_is_refused(app):
    for place in (
        {"scope": "vendor", "name": "acne"},
        {"scope": "site", "name": "tower"},
        {"scope": "vendor"},
    ):
        assert (await app.http.post("/v1/pause", json=place)).status_code == 422


async def test_after_an_unproven_write_only_a_persons_word_sends_again(either_database, app, portal, ticket):
    await unproven(app, portal, ticket)
    assert (await app.listed())[0]["unproven_units"] == 1
    assert (await app.decide(ticket, "cancel")).status_code == 409
    await app.decide(ticket, "retry")
    assert (await app.attempt(ticket)).reason_code == "unproven_write"
    assert len(portal.lot.writes) == 1

    await app.decide(ticket, "retry", send_again=True, actor="민지", note="not on the site")
    assert (await app.attempt(ticket)).outcome == "applied"
    assert len(portal.lot.discounts) == 1
    timeline = (await app.http.get(f"/v1/timelines/{ticket['ticket_id']}")).json()
    decisions = [(each["action"], each["actor"], each["detail"]) for each in timeline if each["actor"]]
    assert decisions == [("retry", "api", ""), ("send_again", "민지", "not on the site")]


async def test_a_row_made_by_hand_is_not_claimed_by_the_cars_next_ticket(
    either_database, app, portal, ticket
):
    await unproven(app, portal, ticket)
    second = ticket | {"ticket_id": "T-second"}
    assert (await app.attempt(second)).reason_code == "car_blocked"
    portal.lot.grant(portal.lot.visits[0], "day-pass", portal.username)
    resolved = (await app.decide(ticket, "resolve")).json()
    assert (resolved["outcome"], resolved["final"]) == ("already_applied", True)
    assert (await app.attempt(second)).outcome == "applied"
    assert len(portal.lot.discounts) == 2


async def test_three_unproven_writes_in_a_row_stop_their_site_alone(either_database, app, lots, portal):
    lots.add_site("acme", "annex")
    app.service.catalog.refresh()
    early, proven, *lost, held = lots.tickets(6, "acme", "tower")
    await unproven(app, portal, early)
    assert (await app.attempt(proven)).outcome == "applied"
    for each in lost:
        await unproven(app, portal, each)
    assert (await app.attempt(held)).reason_code == "site_blocked"
    assert len(portal.lot.writes) == 5
    assert (await app.attempt(lots.tickets(1, "acme", "annex")[0])).outcome == "applied"
    await app.decide(lost[0], "give-up")
    assert (await app.attempt(held)).outcome == "applied"


async def test_nothing_is_sent_or_decided_after_a_ticket_is_given_up(app, portal, ticket):
    await unproven(app, portal, ticket)
    await app.decide(ticket, "give-up")
    assert (await app.attempt(ticket)).reason_code == "given_up"
    assert (await app.decide(ticket, "retry", send_again=True)).status_code == 409
    assert len(portal.lot.writes) == 1


async def test_a_row_that_nothing_ties_to_the_ticket_is_listed_until_it_is_reviewed(app, portal, ticket):
    portal.lot.grant(portal.lot.visits[0], "day-pass", portal.username)
    assert (await app.attempt(ticket)).reason_code == "unattributed_row"
    assert len(await app.listed(review=True)) == 1
    await app.decide(ticket, "reviewed")
    assert await app.listed(review=True) == []


async def test_one_rejection_stops_the_account_until_a_person_resumes_it(app, lots, portal):
    first, second = lots.tickets(2, "acme")
    portal.switch("password_rejected")
    assert [(await app.attempt(each)).reason_code for each in (first, second)] == [
        "login_rejected",
        "account_stopped",
    ]
    assert portal.lot.failed_logins == 1
    portal.unswitch("password_rejected")
    await app.http.post("/v1/resume", json={"scope": "account", "name": "acme/tower"})
    assert (await app.result(first))["next_attempt_at"]
    assert (await app.attempt(first)).outcome == "applied"
