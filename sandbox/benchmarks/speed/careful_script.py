"""A careful hand-written Playwright script, as quick as a good engineer would make it.

It keeps its session, matches the whole plate and label, reads before it writes, and searches again to verify. It
waits for replies and never sleeps, and it goes back to the home page only if the search form is out of sight.
"""

import re
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple

from playwright.sync_api import Page

from sandbox.benchmarks.plain_script import Script, open_browser
from sandbox.portals import Portal


class Calls(NamedTuple):
    """The addresses whose replies the script waits for. Where they are empty, it waits for the next page."""

    search: str = ""
    car: str = ""
    write: str = ""


def seconds_a_ticket(portal: Portal, plates: list[str], *, calls: Calls) -> float:
    """The login and the first ticket are not counted."""
    baseline = portal.baseline("acme", "tower")
    values = {**portal.account(), "coupon": portal.lot.coupon(portal.COUPON).label, "quantity": "1"}
    with open_browser() as browser:
        page = browser.new_page()
        page.on("dialog", lambda dialog: dialog.accept())
        script = _Careful(Script(page, portal.url, values, baseline["steps"]), page, calls)
        script.log_in()
        script.serve(plates[0])
        began = time.perf_counter()
        for plate in plates[1:]:
            script.serve(plate)
        return (time.perf_counter() - began) / (len(plates) - 1)


class _Careful:
    def __init__(self, script: Script, page: Page, calls: Calls) -> None:
        self._script = script
        self._page = page
        self._calls = calls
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
                self._act(action, self._calls.write if action.get("commits") else None)
            assert self._count(written=True) == 1

    def _count(self, *, written: bool = False) -> int:
        steps, values, page = self._script.steps, self._script.values, self._page
        if not page.locator(steps["search"][0]["fill"]).is_visible():
            page.goto(self._home)
        for action in steps["search"]:
            self._act(
                action,
                None if "fill" in action else self._calls.car if "pick" in action else self._calls.search,
            )
        page.locator(steps["check"]["car"], has_text=values["plate"]).wait_for()
        if written:  # The reply has come, and the page may not have drawn it yet.
            page.locator(steps["check"]["applied"], has_text=values["coupon"]).first.wait_for()
        rows = page.locator(steps["check"]["applied"]).all_inner_texts()
        return sum({values["coupon"], values["username"]} <= set(row.split()) for row in rows)

    def _act(self, action: Mapping[str, Any], call: str | None) -> None:
        if call is None:
            self._script.act(action)
            return
        with self._reply(call):
            self._script.act(action)

    @contextmanager
    def _reply(self, call: str) -> Iterator[None]:
        if not call:
            with self._page.expect_navigation(wait_until="domcontentloaded"):
                yield
            return
        # The write's own refresh can still be on its way, so a reply counts only for the call that is meant.
        with self._page.expect_response(lambda reply: re.search(call, reply.url) is not None) as reply:
            yield
        reply.value.finished()
