"""The blind portals work as their baselines say. The product is never run against them here."""

import pytest

from sandbox.benchmarks.cases import PLATE, Case
from sandbox.benchmarks.plain_script import ScriptResult, open_browser, run_script
from sandbox.third_trial import FAMILIES

TICKET = {"ticket_id": "T-1", "site": "plaza", "plate": PLATE, "coupon": "day-pass"}


@pytest.fixture(scope="module")
def browser():
    with open_browser() as browser:
        yield browser


@pytest.mark.parametrize("family", FAMILIES)
def test_the_plain_script_applies_one_coupon_on_the_healthy_portal(browser, family):
    with Case(family, FAMILIES[family]).portal() as portal:
        car = portal.lot.visits[-1]
        portal.lot.grant(car, "night-pass", "florist9")
        portal.lot.grant(car, "day-pass", portal.username, cancelled=True)
        result = run_script(browser, portal.baseline("acme", "plaza"), portal.account(), TICKET, timeout=30)

    assert result == ScriptResult(True)
    assert [row.coupon for row in portal.lot.discounts_of(PLATE, portal.username)] == ["day-pass"]
    assert (len(portal.lot.writes), portal.lot.harms) == (1, [])
