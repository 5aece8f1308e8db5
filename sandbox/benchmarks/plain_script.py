"""The old batch: a plain Playwright script that trusts a hand-written baseline's selectors.

Like the scripts it stands for, it accepts every dialog, takes the first match, and reports success when the
coupon's name shows in the history. It is the yardstick of the repair benchmark, and the proof that the
practice portals work.
"""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any
from urllib.parse import urljoin

from playwright.sync_api import Browser, Error, FrameLocator, Locator, Page, sync_playwright

_BROWSERS = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
_QUIET = ("--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic")


@dataclass(frozen=True)
class ScriptResult:
    succeeded: bool  # the script's own belief
    error: str = ""


@contextmanager
def open_browser() -> Iterator[Browser]:
    """PARKMEND_BROWSER, else a Chromium on the path, else Playwright's own."""
    path = os.environ.get("PARKMEND_BROWSER") or next(filter(None, map(shutil.which, _BROWSERS)), None)
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=path, args=_QUIET) as browser,
    ):
        yield browser


def run_script(
    browser: Browser,
    baseline: Mapping[str, Any],
    account: Mapping[str, str],
    ticket: Mapping[str, Any],
    timeout: float = 2.0,
) -> ScriptResult:
    """Register one ticket in a new browser context, waiting up to `timeout` seconds for each action."""
    site = baseline["sites"][ticket["site"]]
    values = {
        **account,
        "plate": ticket["plate"],
        "plate_last4": ticket["plate"][-4:],
        "coupon": site["coupons"][ticket["coupon"]],
        "quantity": str(ticket.get("quantity", 1)),
        "ticket_id": ticket["ticket_id"],
    }
    with browser.new_context() as context:
        context.set_default_timeout(timeout * 1000)
        page = context.new_page()
        page.on("dialog", lambda dialog: dialog.accept())
        script = Script(page, site["url"], values, baseline["steps"])
        try:
            script.run()
        except Error as error:
            return ScriptResult(False, f"{script.place}: {error.message.splitlines()[0]}")
    return ScriptResult(True)


@dataclass
class Script:
    page: Page
    url: str
    values: dict[str, str]
    steps: Mapping[str, Any]
    place: str = "opening the site"

    def run(self) -> None:
        self.page.goto(self.url, timeout=10_000)
        for step in ("login", "search", "discount"):
            for action in self.steps[step]:
                self.place = f"{step} {next(iter(action.values()))}"
                if action.get("optional"):
                    with suppress(Error):
                        self.act(action)
                elif not (step == "search" and "pick" in action and self._jumped_to_a_car(action)):
                    self.act(action)
        self.place = "check"
        check = self.steps["check"]
        for action in check.get("open", ()):
            self.act(action)
        rows = self._scope(check).locator(check["applied"])
        rows.filter(has_text=self.values["coupon"]).first.wait_for()

    def _scope(self, action: Mapping[str, Any]) -> Page | FrameLocator:
        return self.page.frame_locator(action["frame"]) if "frame" in action else self.page

    def _jumped_to_a_car(self, pick: Mapping[str, Any]) -> bool:
        scope = self._scope(pick)
        car = scope.locator(self.steps["check"]["car"]).filter(visible=True)
        scope.locator(pick["pick"]).or_(car).first.wait_for()
        return car.count() > 0

    def act(self, action: Mapping[str, Any]) -> None:
        scope = self._scope(action)
        value = action.get("with", action.get("showing", "")).format_map(self.values)
        if "goto" in action:
            self.page.goto(urljoin(self.url, action["goto"].format_map(self.values)))
        elif "fill" in action:
            scope.locator(action["fill"]).first.fill(value)
        elif "press" in action:
            scope.locator(action["press"]).first.press(value)
        elif "select" in action:
            scope.locator(action["select"]).first.select_option(label=value)
        elif "keypad" in action:
            for digit in value:
                _showing(scope, action["keypad"], digit).click()
        elif "pick" in action:
            match = _showing(scope, action["pick"], value)
            (match.locator(action["then"]).first if "then" in action else match).click()
        else:
            scope.locator(action["click"]).first.click()


def _showing(scope: Page | FrameLocator, selector: str, value: str) -> Locator:
    """The first match that shows `value` whole, give or take a stock count or a suffix after a space."""
    whole = re.compile(rf"^\s*{re.escape(value)}(\(\d+\)|\s.*)?$")
    matches = scope.locator(selector)
    text = matches.page.get_by_text(whole)
    return matches.and_(text).or_(matches.filter(has=text)).first
