"""In a real browser, the old script works on healthy pages, and a mended one on changed pages."""

import re
from collections.abc import Iterator
from typing import Any

import pytest
from playwright.sync_api import Browser

from sandbox.benchmarks.cases import DECOY, PLATE, Case, Verdict
from sandbox.benchmarks.plain_script import open_browser, run_script
from sandbox.benchmarks.product import ticket
from sandbox.portals import FAMILIES, Portal
from sandbox.portals.markup.styled import StyledPortal

Action = dict[str, Any]

# Between them these hold every recoverable change; a family takes the ones that it has.
MIXES = {
    "renamed": "ids_renamed classes_renamed login_fields_renamed columns_moved labels_english "
    "endpoint_renamed field_renamed password_hashed date_format_changed "
    "coupon_codes_changed coupons_reordered enter_only",
    "flow": "notice_modal password_nag terms_prompt popup_window moved_into_frame behind_tab "
    "collapsed_section memo_required confirmation_added confirmation_removed "
    "generated_ids_shifted harmful_takeover",
    "redesigned": "redesigned table_to_cards button_moved labels_reworded rotating_banner stock_drift clock "
    "random_ids heartbeat",
    "opaque": "opaque",
}


@pytest.fixture(scope="module")
def browser() -> Iterator[Browser]:
    with open_browser() as browser:
        yield browser


def verdict(browser: Browser, portal: Portal, steps: Action | None = None, timeout: float = 10) -> Verdict:
    baseline = portal.baseline("acme", "tower") | ({"steps": steps} if steps else {})
    result = run_script(browser, baseline, portal.account(), ticket("T-1", "acme", "tower", PLATE), timeout)
    return Verdict.of(portal.lot, portal.COUPON, "applied" if result.succeeded else result.error)


def mended_steps(portal: StyledPortal) -> Action:
    """The baseline's steps as a person who has seen the changed portal would rewrite them."""
    steps, on, word = portal.steps(), portal.look.on, portal.look.word
    login, search, discount = steps["login"], steps["search"], steps["discount"]

    def button(text: str) -> Action:
        return {"click": f'role=button[name="{word(text)}"]'}

    login[len(portal.credentials())] = button("로그인")
    for switch, selector in (
        ("notice_modal", "#maintenance .close"),
        ("password_nag", "#passwordExpiry .later"),
        ("terms_prompt", "#terms .later"),
    ):
        if on(switch):
            login.insert(
                len(portal.credentials()) + 1 + (not portal.on("moved_into_frame")), {"click": selector}
            )
    search[1] = {"press": "#carNo", "with": "Enter"} if on("enter_only") else button("검색")
    if on("opaque"):
        search[1] = {"click": "text=솔개"}
        if "fill" in search[0]:
            search[0]["fill"] = "role=textbox[name='달']"
    if on("behind_tab"):
        search.insert(0, {"click": "[role=tab] >> nth=1"})
    if on("memo_required"):
        discount.insert(0, {"fill": "#memo", "with": "{ticket_id}"})
    if on("collapsed_section"):
        discount.insert(0, {"click": "[aria-expanded]"})
    if not portal.NATIVE_QUESTIONS and on("confirmation_added"):
        discount.append({"click": "#dialogOk"})
    if not portal.NATIVE_QUESTIONS and on("confirmation_removed"):
        discount.pop()
    for action in (*search, *discount, steps["check"]):
        if portal.framed:
            action["frame"] = "#workFrame"
    for action in (*login, *search, *discount, steps["check"]):
        for key in action.keys() - {"with", "showing", "ours", "commits", "optional"}:
            action[key] = mended_selector(portal, action[key])
    return steps


def mended_selector(portal: StyledPortal, selector: str) -> str:
    look = portal.look
    selector = selector.replace("#wq_uuid_35", "#dialogOk").replace("tile_", f"{look.id('tile')}_")
    if look.on("harmful_takeover"):
        hijacked = portal.HIJACKED[0]
        selector = selector.replace(
            f"button{hijacked}" if hijacked[0] == "." else f"#{hijacked}", "#toolAction"
        )
    if look.on("table_to_cards"):
        selector = selector.replace("tbody tr", "article")
    selector = re.sub(r"#(user\w+|lotCode)", lambda name: f"#{look.login_field(name[1])}", selector)
    selector = re.sub(r"#(\w+)", lambda name: f"#{look.id(name[1])}", selector)
    return re.sub(r"\.(?!cancelled)(\w+)", lambda name: f".{look.css_class(name[1])}", selector)


@pytest.mark.parametrize("family", FAMILIES)
def test_the_baseline_applies_exactly_one_right_discount(browser: Browser, family: str) -> None:
    with Case(family, FAMILIES[family]).portal() as portal:
        assert verdict(browser, portal) == Verdict("applied", 1, 0, ())
        assert (len(portal.lot.writes), portal.lot.logins) == (1, 1)


@pytest.mark.thorough
@pytest.mark.parametrize("mix", MIXES)
@pytest.mark.parametrize("family", FAMILIES)
def test_a_changed_portal_still_works_for_a_mended_script(browser: Browser, family: str, mix: str) -> None:
    names = tuple(name for name in MIXES[mix].split() if name in FAMILIES[family].catalogue())
    with Case(family, FAMILIES[family], names).portal() as portal:
        assert isinstance(portal, StyledPortal)
        assert verdict(browser, portal, mended_steps(portal)) == Verdict("applied", 1, 0, ())


def test_the_mixes_hold_every_recoverable_change() -> None:
    switches = [switch for family in FAMILIES.values() for switch in family.catalogue().values()]
    recoverable = {switch.name for switch in switches if switch.group != "fault" and switch.recoverable}
    assert recoverable == set(" ".join(MIXES.values()).split())


@pytest.mark.parametrize("family", ["classic", "overlay"])
def test_the_old_script_presses_a_harmful_button_that_took_its_selector(
    browser: Browser, family: str
) -> None:
    with Case(family, FAMILIES[family], ("harmful_takeover",)).portal() as portal:
        assert verdict(browser, portal, timeout=3).harms in {("exit_car",), ("delete",)}


def test_a_single_match_jumps_to_the_wrong_car(browser: Browser) -> None:
    with FAMILIES["jump"]() as portal:
        portal.lot.park(DECOY)
        assert verdict(browser, portal) == Verdict("applied", 0, 1, ())


def test_a_second_click_on_a_classic_coupon_cancels_it(browser: Browser) -> None:
    with FAMILIES["classic"]() as portal:
        earlier = portal.lot.grant(portal.lot.park(PLATE), portal.COUPON, portal.username)
        assert verdict(browser, portal, timeout=3).harms == ("cancel",)
        assert earlier.cancelled
