"""Someone at a practice portal, with a mouse and a keyboard. The hand-written steps tell them where to look."""

import re
from contextlib import asynccontextmanager, suppress

from playwright.async_api import Error, async_playwright

from sandbox.demo.desk import users_browser

PLATE, LABEL, MEMO = "11가9070", "종일권", "trial run"


class Person:
    def __init__(self, page, portal, plate=PLATE):
        self.page, self.steps = page, portal.steps()
        self.values = portal.account() | {
            "plate": plate,
            "plate_last4": plate[-4:],
            "coupon": LABEL,
            "quantity": "1",
            "ticket_id": MEMO,
        }
        page.on("dialog", self._accept)

    async def apply_one_discount(self):
        for step in ("login", "search", "discount"):
            await self.do(*self.steps[step])
        await self.see_the_discount()

    async def see_the_discount(self):
        check = self.steps["check"]
        row = self._scope(check).locator(check["applied"]).filter(has_text=LABEL).first
        await row.wait_for()
        # A timer of the page, which fires after the recorder's own however busy the machine is.
        await row.evaluate("() => new Promise(done => setTimeout(done, 250))")

    async def do(self, *actions, **values):
        for action in actions:
            await self._act(
                action, action.get("with", action.get("showing", "")).format_map(self.values | values)
            )

    async def _act(self, action, value):
        scope = self._scope(action)
        if "fill" in action:
            await scope.locator(action["fill"]).click()
            await self.page.keyboard.press("ControlOrMeta+a")
            await self.page.keyboard.type(value[:2])
            await self.page.keyboard.insert_text(value[2:]) if value[2:] else None
        elif "press" in action:
            await scope.locator(action["press"]).press(value)
        elif "select" in action:
            await scope.locator(action["select"]).select_option(label=value)
        elif "keypad" in action:
            for digit in value:
                await self._showing(scope, action["keypad"], digit).click()
        elif "pick" in action:
            row = self._showing(scope, action["pick"], value)
            await (row.locator(action["then"]).first if "then" in action else row).click()
        else:
            await scope.locator(action["click"]).first.click()

    def _scope(self, action):
        return self.page.frame_locator(action["frame"]) if "frame" in action else self.page

    def _showing(self, scope, selector, value):
        whole = re.compile(rf"^\s*{re.escape(value)}(\(\d+\)|\s.*)?$")
        rows = scope.locator(selector)
        return rows.and_(scope.get_by_text(whole)).or_(rows.filter(has=self.page.get_by_text(whole))).first

    async def _accept(self, dialog):
        with suppress(Error):
            await dialog.accept()


@asynccontextmanager
async def browser_context(**options):
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=users_browser())
        async with (
            browser,
            await browser.new_context(viewport={"width": 1280, "height": 900}, **options) as context,
        ):
            yield context


async def open_portal(context, portal, **options):
    page = await context.new_page()
    await page.goto(portal.url)
    return Person(page, portal, **options)
