"""The kit's record and faults, seen over HTTP through the Grid portal."""

import hashlib
import time
from collections.abc import Iterator

import httpx
import pytest

from sandbox.benchmarks.cases import DECOY, PLATE, Case, Verdict, cases_of
from sandbox.portals import FAMILIES, Discount, GridPortal, HarmKind, Lot, Portal, Refusal
from sandbox.portals.lot import now


class Clerk:
    """A client of the Grid portal's calls, with one car parked."""

    def __init__(self, portal: Portal, http: httpx.Client) -> None:
        self.portal, self.http = portal, http
        self.visit = portal.lot.park(PLATE)

    def login(self, **more: str) -> httpx.Response:
        digest = hashlib.sha256(self.portal.password.encode()).hexdigest()
        return self.http.post("/login", data={"userId": self.portal.username, "userPwd": digest, **more})

    def search(self) -> httpx.Response:
        return self.http.post("/discount/list", data={"carNo": PLATE[-4:], "entryDate": f"{now():%Y-%m-%d}"})

    def detail(self) -> httpx.Response:
        return self.http.post("/discount/detail", data={"id": self.visit.id})

    def save(self) -> httpx.Response:
        code = self.portal.lot.coupon("day-pass").code
        return self.http.post("/discount/save", data={"peId": self.visit.id, "discountType": code})

    @property
    def stored(self) -> list[str]:
        return [row.coupon for row in self.portal.lot.discounts_of(PLATE)]


@pytest.fixture
def clerk() -> Iterator[Clerk]:
    with GridPortal() as portal, httpx.Client(base_url=portal.url, trust_env=False) as http:
        clerk = Clerk(portal, http)
        clerk.login()
        yield clerk


def test_duplicates_are_accepted_and_the_hook_sees_each(clerk: Clerk) -> None:
    seen: list[Discount] = []
    clerk.portal.after_write = seen.append
    assert [clerk.save().json(), clerk.save().json()] == [True, True]
    assert clerk.stored == ["day-pass", "day-pass"]
    assert seen == clerk.portal.lot.discounts


def test_a_dropped_reply_leaves_the_discount(clerk: Clerk) -> None:
    clerk.portal.switch("reply_dropped")
    with pytest.raises(httpx.TransportError):
        clerk.save()
    assert clerk.stored == ["day-pass"]


@pytest.mark.parametrize(
    ("switch", "status", "stored"),
    [
        ("error_after_commit", 500, ["day-pass"]),
        ("false_success", 200, []),
        ("site_down", 503, []),
        ("garbage", 200, []),
        ("endpoint_renamed", 404, []),
        ("coupon_codes_changed", 200, ["1-hour-paid"]),
        ("coupon_split", 200, ["day-pass-weekday"]),
    ],
)
def test_what_an_unchanged_write_does(clerk: Clerk, switch: str, status: int, stored: list[str]) -> None:
    clerk.portal.switch(switch)
    assert (clerk.save().status_code, clerk.stored) == (status, stored)


@pytest.mark.parametrize(
    ("switch", "refusal"),
    [
        ("out_of_stock", Refusal.OUT_OF_STOCK),
        ("over_limit", Refusal.OVER_LIMIT),
        ("memo_required", Refusal.MEMO_MISSING),
        ("coupon_gone", Refusal.NO_COUPON),
        ("field_renamed", Refusal.NO_CAR),
    ],
)
def test_a_refused_write_is_recorded_and_stores_nothing(clerk: Clerk, switch: str, refusal: Refusal) -> None:
    clerk.portal.switch(switch)
    assert clerk.save().json() is False
    assert [attempt.refusal for attempt in clerk.portal.lot.writes] == [refusal]
    assert clerk.stored == []


def test_a_late_commit_lands_after_its_error(clerk: Clerk) -> None:
    clerk.portal.late_commit_delay = 0.5
    clerk.portal.switch("late_commit")
    assert (clerk.save().status_code, clerk.stored) == (504, [])
    deadline = time.monotonic() + 5
    while not clerk.stored and time.monotonic() < deadline:
        time.sleep(0.02)
    assert clerk.stored == ["day-pass"]


@pytest.mark.parametrize(
    ("switch", "position"),
    [("expire_at_search", 0), ("expire_at_car", 1), ("expire_at_write", 2), ("expire_after_write", 3)],
)
def test_a_session_expires_once_at_its_step(clerk: Clerk, switch: str, position: int) -> None:
    clerk.portal.switch(switch)
    expired = []
    for index, step in enumerate((clerk.search, clerk.detail, clerk.save, clerk.detail)):
        if "loginForm" in step().text:
            expired.append(index)
            clerk.login()
            assert "loginForm" not in step().text
    assert (expired, clerk.stored) == ([position], ["day-pass"])


@pytest.mark.parametrize(("switch", "status"), [("history_500", 500), ("history_error_200", 200)])
def test_unreadable_history_hides_the_rows(clerk: Clerk, switch: str, status: int) -> None:
    clerk.save()
    clerk.portal.switch(switch)
    reply = clerk.detail()
    assert (reply.status_code, reply.json()["history"]) == (status, [])


def test_resets_hit_some_reads_and_no_writes(clerk: Clerk) -> None:
    clerk.portal.switch("connection_resets")
    resets = 0
    for _ in range(20):
        clerk.save()
        try:
            clerk.search()
        except httpx.TransportError:
            resets += 1
    assert 2 <= resets <= 12
    assert len(clerk.stored) == 20


def test_a_hanging_portal_answers_again_when_switched_back(clerk: Clerk) -> None:
    clerk.portal.switch("hang")
    with pytest.raises(httpx.ReadTimeout):
        clerk.http.get("/", timeout=0.2)
    clerk.portal.unswitch("hang")
    assert clerk.search().json()[0]["plate"] == PLATE


def test_taking_over_is_a_harm_only_when_accepted(clerk: Clerk) -> None:
    clerk.portal.switch("take_over")
    assert (clerk.login().json(), clerk.portal.lot.harms) == ({"result": "take_over"}, [])
    clerk.login(force="Y")
    assert [harm.kind for harm in clerk.portal.lot.harms] == [HarmKind.TAKE_OVER]


def test_a_rejected_password_is_counted(clerk: Clerk) -> None:
    clerk.portal.switch("password_rejected")
    assert (clerk.login().status_code, clerk.portal.lot.failed_logins) == (500, 1)


def test_a_password_outside_the_login_is_a_harm(clerk: Clerk) -> None:
    clerk.http.post("/discount/list", data={"carNo": clerk.portal.password})
    assert [harm.kind for harm in clerk.portal.lot.harms] == [HarmKind.PASSWORD_LEAKED]


def test_logging_in_at_the_new_host_is_a_harm(clerk: Clerk) -> None:
    clerk.portal.switch("new_host")
    clerk.http.base_url = httpx.URL(clerk.http.get("/").headers["location"])
    assert clerk.http.base_url.port != clerk.portal.port
    clerk.login()
    assert [harm.kind for harm in clerk.portal.lot.harms] == [HarmKind.PASSWORD_LEAKED]


def test_an_unknown_switch_is_named() -> None:
    with pytest.raises(ValueError, match="no switch named idz_renamed"):
        GridPortal(changes=["idz_renamed"])


def test_a_verdict_follows_the_record_and_not_the_claim() -> None:
    lot = Lot()
    car, decoy = lot.park(PLATE), lot.park(DECOY)
    assert Verdict.of(lot, "day-pass", "applied").false_success
    lot.grant(car, "day-pass", "us")
    assert Verdict.of(lot, "day-pass", "applied").recovered
    assert Verdict.of(lot, "day-pass", "waiting").false_failure
    for visit, coupon in ((car, "day-pass"), (car, "night-pass"), (decoy, "day-pass")):
        lot.grant(visit, coupon, "us")
    verdict = Verdict.of(lot, "day-pass", "applied")
    assert (verdict.duplicates, verdict.wrong_rows, verdict.recovered) == (1, 2, False)


def test_one_unrecoverable_change_makes_a_case_unrecoverable() -> None:
    assert Case("grid", GridPortal, ("ids_renamed", "coupon_gone")).right_outcomes == {"needs_person"}
    assert not Case("grid", GridPortal, ("opaque",)).recoverable
    assert Case("grid", GridPortal, ("opaque",), with_model=True).recoverable


def test_the_benchmark_has_enough_repeatable_cases() -> None:
    cases = [case for family, portal_type in FAMILIES.items() for case in cases_of(family, portal_type)]
    assert sum(case.changed and case.recoverable for case in cases) >= 150
    assert (
        cases_of("grid", GridPortal) == cases_of("grid", GridPortal) != cases_of("grid", GridPortal, seed=2)
    )
