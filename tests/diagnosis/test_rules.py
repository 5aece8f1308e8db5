import pytest

from app.model_access import ModelAccess
from domain.diagnosis import Diagnosis, Kind
from domain.errors import Stop
from domain.outcome import Reason
from sandbox.portals import SWITCHES, TokenApiPortal
from tools.api.portal import ApiPortal

FAULTS = [name for name, switch in SWITCHES.items() if switch.group == "fault" and name != "hang"]


@pytest.mark.parametrize("fault", FAULTS)
async def test_a_fault_is_named_and_gives_no_proposal(vendor, fault):
    portal = await vendor.open()
    portal.switch(fault)
    result = await vendor.one()
    assert result.diagnosis.kind in (SWITCHES[fault].diagnosis, *SWITCHES[fault].also)
    assert result.proposal is None and vendor.folders == []


@pytest.mark.parametrize(
    ("error", "kind", "said"),
    [
        ("TimeoutError: waiting for locator('#btnGo')", "no_change", "did not happen again"),
        ("404 for POST /discount/save", "no_change", "did not happen again"),
        ("처리 실패", "no_change", "too vague"),
        ("NameError: name 'x' is not defined", "batch_fault", "own code"),
        ("404 Not Found: https://a.example/old/save.do", "batch_fault", "address that is gone"),
        ("비밀번호가 일치하지 않습니다", "batch_fault", "password differs"),
    ],
)
async def test_on_a_healthy_site_the_batch_is_blamed_only_on_evidence(vendor, error, kind, said):
    await vendor.open()
    result = await vendor.one(error=error)
    assert (result.outcome, result.diagnosis.kind, result.proposal) == ("applied", kind, None)
    assert said in result.diagnosis.summary


async def test_a_batch_that_retries_its_own_discount_is_named(vendor):
    portal = await vendor.open()
    ticket = vendor.ticket(error="이미 적용된 할인입니다")
    portal.lot.grant(portal.lot.visits[-1], "day-pass", portal.username)
    [result] = await vendor.recover(ticket)
    assert (result.outcome, result.diagnosis.kind) == ("already_applied", "batch_fault")


async def test_a_confirmation_that_has_gone_is_a_change_for_the_captured_coupon_alone(vendor):
    portal = await vendor.open(path="browser", family=TokenApiPortal)
    portal.switch("confirmation_removed")
    other = await vendor.one(coupon="1-hour")
    assert (other.outcome, other.diagnosis.kind, other.proposal) == ("applied", "no_change", None)
    captured = await vendor.one()
    assert (captured.outcome, captured.diagnosis.kind) == ("applied", "page_changed")
    vendor.adopt(captured.proposal)
    assert (await vendor.one()).diagnosis.kind == "no_change"


async def test_our_own_crash_on_a_changed_site_proposes_nothing(vendor, monkeypatch):
    async def crash(self):
        raise RuntimeError

    (await vendor.open()).switch("coupon_gone")
    monkeypatch.setattr(ApiPortal, "read", crash)
    assert (await vendor.one()).diagnosis.kind == "agent_fault"
    assert vendor.folders == []


async def test_a_difference_that_a_second_look_does_not_show_is_transient(vendor, monkeypatch):
    portal = await vendor.open()
    portal.switch("endpoint_renamed")
    login = ApiPortal.login

    async def then_recover(self, **options):
        try:
            await login(self, **options)
        finally:
            portal.unswitch("endpoint_renamed")

    monkeypatch.setattr(ApiPortal, "login", then_recover)
    assert (await vendor.one()).diagnosis.kind == "transient"
    assert vendor.folders == []


@pytest.mark.parametrize(
    ("answer", "asked", "confidence"),
    [
        ((Kind.BUSINESS_RULE, 0.85), 1, 0.85),
        ((Kind.TRANSIENT, 0.3), 3, 0.3),
        ((Kind.PAGE_CHANGED, 0.95), 3, 0.5),
        (None, 1, 0.5),
    ],
)
async def test_a_scripted_model_gets_what_the_rules_cannot_read(
    vendor, monkeypatch, answer, asked, confidence
):
    portal, prompts = await vendor.open(), []

    class Scripted:
        async def diagnose(self, evidence, earlier):
            prompts.append(evidence)
            return answer and Diagnosis(kind=answer[0], confidence=answer[1], summary="Scripted.")

    async def decline(self):
        raise Stop(Reason.SITE_DECLINED, "The site says E-17.")

    monkeypatch.setattr(ModelAccess, "consultant", lambda *_: Scripted())
    await vendor.one()
    monkeypatch.setattr(ApiPortal, "find_coupon", decline)
    result = await vendor.one(error=f"98나4567 {portal.password}")
    assert (len(prompts), result.diagnosis.confidence, result.proposal) == (asked, confidence, None)
    assert "E-17" in prompts[0] and "98나4567" not in prompts[0] and portal.password not in prompts[0]


async def test_tickets_that_share_a_cause_are_one_incident(vendor):
    await vendor.open("tower", "mall", "park")
    await vendor.one()
    vendor.portals["tower"].switch("coupon_gone")
    vendor.portals["mall"].switch("coupon_gone")
    vendor.portals["park"].switch("out_of_stock")
    await vendor.recover(*(vendor.ticket(site) for site in vendor.portals for _ in range(2)))
    found = {each.cause: (each.sites, each.outcomes) for each in vendor.incidents}
    assert found == {
        "policy_changed": (["mall", "tower"], {"needs_person": 4}),
        "business_rule": (["park"], {"refused": 2}),
    }


async def test_a_ticket_whose_change_is_proposed_takes_no_second_look(vendor):
    portal = await vendor.open()
    portal.switch("coupon_gone")
    await vendor.one()
    portal.lot.requests.clear()
    await vendor.recover(*(vendor.ticket() for _ in range(5)))
    assert sum(request.stage == "search" for request in portal.lot.requests) == 5


async def test_a_write_that_is_gone_is_proposed_once_a_second_ticket_has_seen_it(vendor):
    portal = await vendor.open()
    route = portal.route
    portal.route = lambda request: None if request.path == "/discount/save" else route(request)
    first, second = await vendor.one(), await vendor.one()
    assert (first.diagnosis.kind, first.diagnosis.confidence, first.proposal) == ("api_changed", 0.5, None)
    assert second.diagnosis.confirms_change and [str(folder) for folder in vendor.folders] == [
        second.proposal
    ]
