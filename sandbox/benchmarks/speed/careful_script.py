"""A careful hand-written Playwright script, as quick as a good engineer would make it.

It keeps its session, matches the whole plate and label, reads before it writes, and searches again to verify. It
waits for replies and never sleeps, and it goes back to the home page only if the search form is out of sight.
"""

import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from playwright.sync_api import Page

from sandbox.benchmarks.plain_script import Script, open_browser
from sandbox.portals import Portal


def seconds_a_ticket(portal: Portal, plates: list[str], *, full_pages: bool) -> float:
    """The login and the first ticket are not counted."""
    baseline = portal.baseline("acme", "tower")
    values = {**portal.account(), "coupon": portal.lot.coupon(portal.COUPON).label, "quantity": "1"}
    with open_browser() as browser:
        page = browser.new_page()
        page.on("dialog", lambda dialog: dialog.accept())
        script = _Careful(Script(page, portal.url, values, baseline["steps"]), page, full_pages)
        script.log_in()
        script.serve(plates[0])
        began = time.perf_counter()
        for plate in plates[1:]:
            script.serve(plate)
        return (time.perf_counter() - began) / (len(plates) - 1)


class _Careful:
    def __init__(self, script: Script, page: Page, full_pages: bool) -> None:
        self._script = script
        self._page = page
        self._full_pages = full_pages
        self._home = ""

    def log_in(self) -> None:
        self._page.goto(self._script.url)
        for action in self._script.steps["login"]:
            self._script.act(action)
        self._page.locator(self._script.steps["search"][0]["fill"]).wait_for()
        self._home = self._page.url

    def serve(self, plate: str) -> None:
        self._script.values |= {"plate": plate, "plate_last4": plate[-4:], "ticket_id": f"T-{plate[-4:]}"}
        if self._count() == 0:
            for action in self._script.steps["discount"]:
                self._act(action, asks_server=action.get("commits", False))
            assert self._count() == 1

    def _count(self) -> int:
        steps, values, page = self._script.steps, self._script.values, self._page
        if not page.locator(steps["search"][0]["fill"]).is_visible():
            page.goto(self._home)
        for action in steps["search"]:
            self._act(action, asks_server="fill" not in action)
        page.locator(steps["check"]["car"], has_text=values["plate"]).wait_for()
        rows = page.locator(steps["check"]["applied"]).all_inner_texts()
        return sum({values["coupon"], values["username"]} <= set(row.split()) for row in rows)

    def _act(self, action: Mapping[str, Any], *, asks_server: bool) -> None:
        if not asks_server:
            self._script.act(action)
            return
        with self._reply(is_write=action.get("commits", False)):
            self._script.act(action)

    @contextmanager
    def _reply(self, *, is_write: bool) -> Iterator[None]:
        if self._full_pages:
            with self._page.expect_navigation(wait_until="domcontentloaded"):
                yield
            return
        with self._page.expect_response(lambda reply: not (is_write and "validate" in reply.url)):
            yield
