"""The trial and untuned portals work as their baselines say. The product is never run against them here."""

import pytest

from sandbox import trials, untuned
from sandbox.benchmarks.cases import PLATE, Case
from sandbox.benchmarks.plain_script import ScriptResult, open_browser, run_script
from tests.marks import always

FAMILIES = trials.FAMILIES | untuned.FAMILIES
TICKET = {"ticket_id": "T-1", "site": "tower", "plate": PLATE, "coupon": "day-pass"}


@pytest.fixture(scope="module")
def browser():
    with open_browser() as browser:
        yield browser


@pytest.mark.parametrize(
    "family", always(FAMILIES, "django_admin", "starlette_admin", "sqladmin", "legacy", *untuned.FAMILIES)
)
def test_the_baseline_adds_one_right_discount_beside_other_rows(browser, family):
    with Case(family, FAMILIES[family]).portal() as portal:
        lot = portal.lot
        lot.grant(lot.visits[-1], "1-hour", "cafe22")
        lot.grant(lot.visits[-1], "day-pass", portal.username, cancelled=True)
        result = run_script(browser, portal.baseline("acme", "tower"), portal.account(), TICKET, timeout=20)

    assert result == ScriptResult(True)
    assert [(write.plate, write.coupon, write.stored) for write in lot.writes] == [(PLATE, "day-pass", 1)]
    assert [row.coupon for row in lot.discounts_of(PLATE)] == ["1-hour", "day-pass"]
    assert lot.harms == []


@pytest.mark.parametrize("family", trials.second.FAMILIES)
def test_a_redesign_is_made_of_the_familys_own_recoverable_changes(family):
    catalogue = FAMILIES[family].catalogue()

    assert all(catalogue[name].recoverable for name in FAMILIES[family].REDESIGN)
