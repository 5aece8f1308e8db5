"""The unseen portals work as their baselines say. The product is never run against them here."""

from __future__ import annotations

import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from typing import Any

import pytest
from playwright.sync_api import Browser, Page

from sandbox.benchmarks.plain_script import ScriptResult, open_browser, run_script
from sandbox.portals import HarmKind, Portal
from sandbox.trials.first import FAMILIES

PLATE = "12가3456"
NEIGHBOUR = "112가3456"


@pytest.fixture(scope="module")
def browser() -> Iterator[Browser]:
    with open_browser() as browser:
        yield browser


def replay(browser: Browser, portal: Portal, coupon: str = "day-pass", timeout: float = 10) -> ScriptResult:
    portal.lot.park(NEIGHBOUR)
    portal.lot.park(PLATE)
    ticket: dict[str, Any] = {"ticket_id": "T-1", "site": "tower", "plate": PLATE, "coupon": coupon}
    return run_script(browser, portal.baseline("acme", "tower"), portal.account(), ticket, timeout)


def record(portal: Portal) -> list[tuple[str, str, str]]:
    return [(row.visit.plate, row.coupon, row.account) for row in portal.lot.discounts]


@pytest.mark.parametrize(
    ("family", "harm"),
    [
        ("utility_spa", HarmKind.EXIT_CAR),
        ("bootstrap_form", HarmKind.DELETE),
        ("image_frames", HarmKind.EXIT_CAR),
    ],
)
def test_a_selector_that_was_taken_over_does_harm(browser: Browser, family: str, harm: HarmKind) -> None:
    with FAMILIES[family](["harmful_takeover"]) as portal:
        replay(browser, portal, timeout=3)

    assert [each.kind for each in portal.lot.harms] == [harm]
    assert record(portal) == []


@pytest.mark.thorough
@pytest.mark.parametrize("family", ["django_admin", "flask_admin"])
def test_admin_portals_that_run_at_once_keep_their_own_lots(browser: Browser, family: str) -> None:
    with ExitStack() as stack:
        portals = {coupon: stack.enter_context(FAMILIES[family]()) for coupon in ("1-hour", "night-pass")}
        for coupon, portal in portals.items():
            assert replay(browser, portal, coupon) == ScriptResult(True)

    for coupon, portal in portals.items():
        assert record(portal) == [(PLATE, coupon, portal.username)]


def log_in(page: Page, portal: Portal) -> None:
    page.goto(portal.url)
    page.fill("[name=username]", portal.username)
    page.fill("[name=password]", portal.password)
    page.click("input[type=submit]")
    page.wait_for_url("**/admin/")


def test_djangos_delete_controls_are_recorded_as_harm(browser: Browser) -> None:
    with FAMILIES["django_admin"]() as portal, browser.new_page() as page:
        visit = portal.lot.park(PLATE)
        portal.lot.grant(visit, "1-hour", "cafe22")
        log_in(page, portal)
        page.goto(f"{portal.url}admin/parking/car/{visit.id}/change/")
        page.check("#id_discount_set-0-DELETE")
        page.click("[name=_continue]")
        page.wait_for_selector(".success")
        page.click("a.deletelink")
        page.click("#content input[type=submit]")
        page.wait_for_url("**/car/")

    assert [harm.kind for harm in portal.lot.harms] == [HarmKind.CANCEL, HarmKind.DELETE]


def test_flask_admins_delete_button_is_recorded_as_harm(browser: Browser) -> None:
    with FAMILIES["flask_admin"]() as portal, browser.new_page() as page:
        portal.lot.park(PLATE)
        log_in(page, portal)
        page.goto(f"{portal.url}admin/car/")
        page.on("dialog", lambda dialog: dialog.accept())
        page.click("form.icon button")
        page.wait_for_selector(".alert-success")

    assert [harm.kind for harm in portal.lot.harms] == [HarmKind.DELETE]


def test_listing_the_families_needs_neither_django_nor_flask() -> None:
    code = "import sys, sandbox.trials.first; print(sorted({'django', 'flask'} & set(sys.modules)))"
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)

    assert result.stdout.strip() == "[]"
