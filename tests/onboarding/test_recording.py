import asyncio
import re
import shlex
from pathlib import Path

import pytest
from playwright.async_api import async_playwright

from app.onboarding.new_baseline import Naming, save
from app.settings import Settings
from domain.errors import BadInput
from sandbox.benchmarks.product import Workspace
from sandbox.demo.desk import users_browser
from sandbox.demo.practice import practice_portal
from sandbox.portals import FAMILIES
from sandbox.portals.web import Response, Server
from tests.marks import always
from tests.onboarding.conftest import NAMES, SITE, VENDOR, assert_holds_nothing_private
from tests.onboarding.person import Person, browser_context, open_portal
from tools.recording.steps import draft_of
from tools.recording.watching import Watcher


def recorded(portal, behave=Person.apply_one_discount, **options):
    async def watch():
        watcher = Watcher(portal.url)
        async with browser_context() as context:
            await watcher.attach(context)
            await behave(await open_portal(context, portal, **options))
            return await watcher.finish()

    return draft_of(portal.url, asyncio.run(watch()))


@pytest.mark.parametrize("family", always(FAMILIES, "grid", "others"))
def test_a_recording_recovers_a_ticket_with_no_edit(user, family):
    with practice_portal(family) as portal:
        portal.switch("labels_english", "clock", "heartbeat", "rotating_banner")
        save(Settings(), Naming(VENDOR, SITE, "day-pass", False), recorded(portal))
        assert_holds_nothing_private(user.file.read_text(), portal)
        assert len(user.baseline["sites"][SITE]["coupons"]) == len(portal.lot.coupons)
        user.proves_it_on(portal)


def test_slips_and_detours_are_left_out():
    async def fumble(person):
        login, search, discount = (person.steps[step] for step in ("login", "search", "discount"))
        await person.do(*login[:3], password="a wrong one")
        await person.page.locator("#error").filter(has_text="비밀번호").wait_for()
        await person.do(*login[1:])
        await person.page.locator("h1").first.click()
        await person.do(*search, plate="58마2210", plate_last4="2210")
        await person.page.locator("#selectedCar").filter(has_text="58마2210").wait_for()
        await person.do(*search, plate="22나9070")
        await person.page.locator("#selectedCar").filter(has_text="22나9070").wait_for()
        await person.do(search[-1])
        await person.page.locator("#selectedCar").filter(has_text="11가9070").wait_for()
        await person.do(discount[0], coupon="야간권")
        await person.do({"click": "#dialogCancel"}, discount[0], {"click": "#dialogCancel"}, *discount)
        await person.see_the_discount()

    with practice_portal("overlay") as tidy, practice_portal("overlay") as untidy:
        assert recorded(untidy, fumble).steps == recorded(tidy).steps


def test_a_search_that_jumps_to_its_car_records_no_pick():
    async def jump(person):
        await person.do(*person.steps["login"], *person.steps["search"][:-1], *person.steps["discount"])
        await person.see_the_discount()

    with practice_portal("jump") as portal:
        portal.lot.park("45거6789")
        draft = recorded(portal, jump, plate="45거6789")
    assert [next(iter(action)) for action in draft.steps["search"]] == ["fill", "click"]
    assert draft.steps["check"]["car"] == "#selectedCar"
    assert "straight to the car" in draft.notes[0]


def test_two_coupons_in_one_basket_are_refused():
    async def take_two(person):
        await person.do(*person.steps["login"], *person.steps["search"], *person.steps["discount"][:3])
        await person.do(*person.steps["discount"], coupon="야간권")
        await person.see_the_discount()

    with practice_portal("others") as portal, pytest.raises(BadInput, match="More than one coupon"):
        recorded(portal, take_two)


def test_a_quantity_that_was_chosen_from_a_list_is_not_given_to_every_ticket():
    async def take_three(person):
        await person.do(*person.steps["login"], *person.steps["search"])
        await person.page.locator("#selectedCar").filter(has_text="9070").wait_for()
        counts = '<select name="qty"><option>1매<option>3매</select>'
        await person.page.evaluate("html => document.body.insertAdjacentHTML('afterbegin', html)", counts)
        await person.do({"select": "[name=qty]", "showing": "3매"}, *person.steps["discount"])
        await person.see_the_discount()

    with practice_portal("classic") as portal:
        draft = recorded(portal, take_three)
    assert [action["showing"] for action in draft.steps["discount"] if "select" in action] == ["1매"]


def test_a_password_that_the_page_shows_is_not_copied():
    async def reveal(person):
        await person.do(person.steps["login"][0])
        await person.page.locator("#userPwd").click()
        await person.page.locator("#userPwd").evaluate("field => field.type = 'text'")
        await person.do(*person.steps["login"][1:], *person.steps["search"], *person.steps["discount"])
        await person.see_the_discount()

    with practice_portal("grid") as portal:
        draft = recorded(portal, reveal)
    assert [action.get("with") for action in draft.steps["login"][:2]] == ["{username}", "{password}"]


def test_a_recording_that_stops_after_the_login_says_what_is_missing():
    with practice_portal("grid") as portal, pytest.raises(BadInput, match="No search found a car"):
        recorded(portal, lambda person: person.do(*person.steps["login"]))


async def test_the_command_writes_the_baseline_when_the_window_is_closed(tmp_path):
    # The browser notes its debugging port in its profile, and the "person" gets in through that.
    wrapper = tmp_path / "chromium"
    command = f'exec {shlex.quote(str(users_browser()))} --headless --remote-debugging-port=0 "$@"'
    wrapper.write_text(f"#!/bin/sh\n{command}\n")
    wrapper.chmod(0o700)
    env = {"PARKMEND_BROWSER": str(wrapper), "TMPDIR": str(tmp_path), "PYTHONUNBUFFERED": "1"}
    with Workspace(env) as workspace, practice_portal("classic") as portal:
        process = workspace.start("baseline", "record", portal.url, *NAMES)
        try:
            assert "window" in await asyncio.to_thread(process.stdout.readline)
            port = next(tmp_path.glob("*/DevToolsActivePort")).read_text().split()[0]
            async with async_playwright() as playwright:
                browser = await playwright.chromium.connect_over_cdp(f"http://127.0.0.1:{port}")
                [page] = [page for context in browser.contexts for page in context.pages]
                await Person(page, portal).apply_one_discount()
                await page.close()
            said, errors = process.communicate(timeout=60)
        finally:
            process.kill()
        assert process.returncode == 0, errors
        assert "parkmend baseline capture acme --site tower" in said
        assert workspace.baseline(VENDOR)["steps"]["discount"][-1]["commits"]


def test_an_existing_baseline_is_refused_before_a_window_opens(user):
    user.write(user.file, "mine")
    code, said = user.run("baseline", "record", "http://127.0.0.1:8800/", *NAMES)
    assert (code, user.file.read_text()) == (2, "mine")
    assert "--replace" in said


@pytest.mark.parametrize("options", [("--vendor", "../up"), ("--site", "a/b")])
def test_a_name_cannot_leave_the_folder(user, options):
    code, said = user.run("baseline", "record", "http://127.0.0.1:8800/", *options)
    assert code == 2
    assert options[0] in said


async def test_a_portal_of_another_make_is_cut_into_the_same_steps():
    html = Path(__file__).with_name("cards.html").read_text()
    server = Server(lambda request: Response.html(html))
    watcher = Watcher(server.url)
    async with browser_context() as context:
        await watcher.attach(context)
        page = await context.new_page()
        await page.goto(server.url)
        for name, text in {
            "email": "me@shop.example",
            "pw": "sesame",
            "day": "20270104",
            "q": "11가 9070",
        }.items():
            await page.locator(f"[name={name}]").fill(text)
            await page.keyboard.press("Enter") if name in ("pw", "q") else None
        for text in ("11가9070", "Next", "2 hours"):
            await page.get_by_text(re.compile(rf"^\s*{text}")).click()
        await page.locator("textarea").fill("a visitor")
        await page.get_by_text("Apply").click()
        await page.get_by_text("Saved").wait_for()
        await page.get_by_text("History").click()
        await page.locator("#log li").evaluate("() => new Promise(done => setTimeout(done, 250))")
        draft = draft_of(server.url, await watcher.finish())
    server.stop()
    assert (draft.label, draft.other_labels) == ("2 hours", ["12 hours", "Day pass"])
    said = {
        step: [
            action.get("with") or action.get("showing") or action.get("commits")
            for action in draft.steps[step]
        ]
        for step in ("login", "search", "discount")
    }
    assert said == {
        "login": ["{username}", "{password}", "Enter"],
        "search": ["{entry_date:%Y%m%d}", "{plate}", "Enter", "{plate}", None],
        "discount": ["{coupon}", "{ticket_id}", True],
    }
    assert draft.steps["check"] == {
        "car": "#plate",
        "applied": "#log > li",
        "ours": "{username}",
        "open": [{"click": "#tabHistory"}],
    }
