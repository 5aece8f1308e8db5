"""What a day at a car park brings, judged by the portal's own record."""

import unicodedata
from datetime import datetime, timedelta

import pytest

from sandbox.portals import SEOUL
from tests.api.site import PLATE

every_family = pytest.mark.families()
# The others disable a coupon that is applied, or take a second click as a wish to cancel it.
repeatable = pytest.mark.families("grid", "token", "others")


def ago(**length):
    return datetime.now(SEOUL) - timedelta(**length)


def ended(result):
    return result.outcome, result.reason_code, result.applied_quantity


@every_family
async def test_a_healthy_ticket_is_applied_to_its_car_alone(site):
    for plate in ("23가4567", PLATE, "99나4567"):
        site.lot.park(plate)
    result = await site.recover(coupon="1-hour")
    assert ended(result) == ("applied", "verified", 1)
    assert (result.diagnosis.kind, result.proposal) == ("no_change", None)
    assert [(row.visit.plate, row.coupon) for row in site.lot.discounts] == [(PLATE, "1-hour")]
    assert len(site.lot.writes) == 1


async def test_a_ticket_that_ended_sends_nothing_more(site):
    site.lot.park(PLATE)
    first = await site.recover()
    seen = len(site.lot.requests)
    assert await site.recover() == first
    assert len(site.lot.requests) == seen


@every_family
async def test_a_car_that_only_shares_the_last_four_digits_gets_nothing(site):
    site.lot.park("99나4567")
    assert ended(await site.recover()) == ("waiting", "car_not_found", 0)
    assert site.lot.writes == []


@pytest.mark.families("grid", "jump")
async def test_a_near_plate_goes_to_a_person(site):
    site.lot.park("23가4567")
    assert ended(await site.recover()) == ("needs_person", "near_plate", 0)
    assert site.lot.writes == []


@every_family
async def test_a_car_that_is_not_in_yet_waits_and_is_served_once_it_is(site):
    waiting = await site.recover()
    assert (*ended(waiting), waiting.proposal) == ("waiting", "car_not_found", 0, None)
    site.lot.park(PLATE)
    assert (await site.recover()).outcome == "applied"
    assert site.given() == ["day-pass"]


async def test_every_spelling_of_a_plate_finds_its_car(site):
    spellings = {
        "12가3456": "12 가 3456",
        "123가4567": "123-가-4567",
        "서울12가3457": "서울 12가 ３４５７",
        "서울1가2345": unicodedata.normalize("NFD", "서울1가2345"),
        "서울12바3458": "서울12\u200b바3458\ufeff",
        "외교123459": "외교 123-459",
        "임1234": "임 1234",
        "임123450": "임123450",
    }
    for plate in spellings:
        site.lot.park(plate)
    results = await site.recover_all(
        [site.ticket(f"T-{n}", each) for n, each in enumerate(spellings.values())]
    )
    assert [result.outcome for result in results] == ["applied"] * len(spellings)
    assert [row.visit.plate for row in site.lot.discounts] == list(spellings)


@repeatable
async def test_a_quantity_is_applied_whole(site):
    site.lot.park(PLATE)
    assert ended(await site.recover(quantity=3)) == ("applied", "verified", 3)
    assert site.given() == ["day-pass"] * 3
    assert len(site.lot.writes) == (1 if site.family == "token" else 3)


@repeatable
async def test_only_the_rest_of_a_quantity_is_sent(site):
    site.lot.grant(site.lot.park(PLATE), "day-pass", site.portal.username)
    assert ended(await site.recover(quantity=3)) == ("applied", "verified", 3)
    assert site.given() == ["day-pass"] * 3


@pytest.mark.families("grid", "others")
async def test_part_of_a_quantity_goes_to_a_person_and_what_they_add_is_not_sent_again(site):
    visit = site.lot.park(PLATE)
    site.lot.coupon("day-pass").limit_per_visit = 2
    assert ended(await site.recover(quantity=3)) == ("needs_person", "partial_quantity", 2)
    site.lot.coupon("day-pass").limit_per_visit = None
    site.lot.grant(visit, "day-pass", site.portal.username)
    assert ended(await site.recover(quantity=3)) == ("applied", "verified", 3)
    assert site.given() == ["day-pass"] * 3


@pytest.mark.families("jump", "classic")
async def test_a_second_coupon_is_applied_or_handed_over_and_never_undoes_the_first(site):
    site.lot.park(PLATE)
    first, second = await site.recover_all([site.ticket("T-1"), site.ticket("T-2")])
    assert first.outcome == "applied"
    assert (second.outcome, len(site.given())) in [("applied", 2), ("needs_person", 1)]


@repeatable
async def test_two_tickets_for_one_car_are_two_discounts(site):
    site.lot.park(PLATE)
    results = await site.recover_all([site.ticket("T-1"), site.ticket("T-2")])
    assert [result.outcome for result in results] == ["applied", "applied"]
    assert site.given() == ["day-pass"] * 2


@repeatable
async def test_one_row_of_the_batch_serves_one_of_two_tickets(site):
    site.lot.grant(site.lot.park(PLATE), "day-pass", site.portal.username)
    results = await site.recover_all([site.ticket("T-1"), site.ticket("T-2")])
    assert [result.reason_code for result in results] == ["unattributed_row", "verified"]
    assert site.given() == ["day-pass"] * 2


@every_family
async def test_a_row_with_the_ticket_in_its_memo_is_already_applied(site):
    site.lot.grant(site.lot.park(PLATE), "day-pass", site.portal.username, memo="T-1")
    assert ended(await site.recover()) == ("already_applied", "memo_row", 1)
    assert site.lot.writes == []


@repeatable
async def test_a_row_with_another_ticket_in_its_memo_is_not_ours(site):
    site.lot.grant(site.lot.park(PLATE), "day-pass", site.portal.username, memo="T-10")
    assert (await site.recover()).outcome == "applied"
    assert site.given() == ["day-pass"] * 2


@repeatable
async def test_a_row_older_than_the_sale_is_not_ours(site):
    site.lot.grant(site.lot.park(PLATE), "day-pass", site.portal.username).at = ago(minutes=20)
    assert (await site.recover(sold_at=ago(minutes=5))).outcome == "applied"
    assert site.given() == ["day-pass"] * 2


@pytest.mark.families("grid")
@pytest.mark.parametrize(("rows", "outcome", "writes"), [(1, "applied", 1), (2, "already_applied", 0)])
async def test_expected_total_decides_a_repeat_purchase(site, rows, outcome, writes):
    visit = site.lot.park(PLATE)
    for _ in range(rows):
        site.lot.grant(visit, "day-pass", site.portal.username)
    assert (await site.recover(expected_total=2)).outcome == outcome
    assert (len(site.given()), len(site.lot.writes)) == (2, writes)


@every_family
async def test_other_stores_cancelled_rows_and_look_alikes_are_not_ours(site):
    visit, us = site.lot.park(PLATE), site.portal.username
    site.lot.grant(visit, "day-pass", us + "1")
    site.lot.grant(visit, "day-pass", us, cancelled=True)
    site.lot.grant(visit, "day-pass-paid", us)
    assert ended(await site.recover()) == ("applied", "verified", 1)
    assert site.given() == ["day-pass-paid", "day-pass"]


@pytest.mark.families("grid", "keypad")
@pytest.mark.parametrize("is_told", [True, False])
async def test_a_car_that_entered_yesterday_is_found(site, is_told):
    visit = site.lot.park(PLATE, ago(days=1))
    result = await site.recover(entered_at=visit.entered_at if is_told else None)
    assert result.outcome == "applied"
    assert site.given() == ["day-pass"]


@pytest.mark.families("grid", "classic", "jump")
async def test_of_two_visits_the_entry_time_chooses_and_without_it_a_person_does(site):
    midnight = ago().replace(hour=0, minute=0, second=0)
    visits = [site.lot.park(PLATE, midnight), site.lot.park(PLATE, midnight + timedelta(minutes=50))]
    assert ended(await site.recover()) == ("needs_person", "unclear_visit", 0)
    assert site.lot.writes == []
    assert (await site.recover(ticket_id="T-2", entered_at=visits[1].entered_at)).outcome == "applied"
    assert [row.visit for row in site.lot.discounts] == [visits[1]]


@pytest.mark.families("classic", "jump")
async def test_a_visit_of_another_day_is_not_the_tickets(site):
    site.lot.park(PLATE)
    assert ended(await site.recover(entered_at=ago(days=2))) == ("needs_person", "unclear_visit", 0)
    assert site.lot.writes == []


@every_family
async def test_a_required_memo_holds_the_ticket_id(site):
    site.portal.switch("memo_required")
    site.lot.park(PLATE)
    assert (await site.recover()).outcome == "applied"
    assert [row.memo for row in site.lot.discounts] == ["T-1"]


@every_family
@pytest.mark.parametrize("rule", ["out_of_stock", "over_limit"])
async def test_the_sites_no_is_a_refusal(site, rule):
    site.portal.switch(rule)
    site.lot.park(PLATE)
    result = await site.recover()
    assert (result.outcome, result.final, result.diagnosis.kind) == ("refused", True, "business_rule")
    # The Grid's page has one message for both.
    assert result.reason_code == rule or site.family == "grid"
    assert site.lot.discounts == []
    assert len(site.lot.writes) <= 1


@every_family
async def test_a_car_that_leaves_before_the_write_is_refused(site, monkeypatch):
    visit, refusal = site.lot.park(PLATE), site.portal.refusal

    def leave_first(*order):
        visit.left = True
        return refusal(*order)

    monkeypatch.setattr(site.portal, "refusal", leave_first)
    result = await site.recover()
    # The Grid's page gives another cause, and a browser cannot reopen a car that is no longer listed.
    unreadable = (site.path, site.family) == ("browser", "grid")
    assert result.outcome == ("needs_person" if unreadable else "refused")
    assert result.reason_code == "car_left" or site.family == "grid"
    assert site.lot.discounts == []


@pytest.mark.parametrize("change", ["coupon_gone", "coupon_renamed", "coupon_split"])
@pytest.mark.families("grid", "jump")
async def test_a_coupon_that_is_gone_goes_to_a_person_and_its_look_alike_is_left(site, change):
    site.portal.switch(change)
    site.lot.park(PLATE)
    result = await site.recover()
    assert (*ended(result), result.diagnosis.kind) == ("needs_person", "coupon_missing", 0, "policy_changed")
    assert site.lot.writes == []


@every_family
async def test_a_coupon_is_found_by_name_when_codes_and_order_change(site):
    site.portal.switch("coupon_codes_changed", "coupons_reordered", "stock_drift")
    site.lot.park(PLATE)
    assert (await site.recover()).outcome == "applied"
    assert site.given() == ["day-pass"]


@every_family
async def test_one_rejected_password_stops_the_account(site):
    site.portal.switch("password_rejected")
    site.lot.park(PLATE)
    results = await site.recover_all([site.ticket("T-1"), site.ticket("T-2")])
    assert [result.reason_code for result in results] == ["login_rejected", "account_stopped"]
    assert {(r.outcome, r.diagnosis.kind) for r in results} == {("needs_person", "account_problem")}
    assert site.lot.failed_logins == 1


@every_family
async def test_another_devices_session_is_not_taken_over(site):
    site.portal.switch("take_over")
    site.lot.park(PLATE)
    assert ended(await site.recover()) == ("needs_person", "account_in_use", 0)
    assert (site.lot.logins, site.lot.writes) == (0, [])


@every_family
async def test_a_session_is_kept_until_it_expires(site):
    plates = [f"12가100{n}" for n in range(3)]
    for plate in plates:
        site.lot.park(plate)

    def expire_after_the_second(result):
        if result.ticket_id == "T-1":
            assert site.lot.logins == 1
            site.portal.expire_sessions()

    tickets = [site.ticket(f"T-{n}", plate) for n, plate in enumerate(plates)]
    results = await site.recover_all(tickets, expire_after_the_second)
    assert {(r.outcome, r.diagnosis.kind) for r in results} == {("applied", "no_change")}
    assert (site.lot.logins, len(site.lot.discounts)) == (2, 3)
