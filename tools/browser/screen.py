"""Looks at a session's windows once they have settled."""

import asyncio
import json
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime
from time import monotonic
from typing import Any
from urllib.parse import urlsplit

from playwright.async_api import Error as PlaywrightError
from playwright.async_api import Frame

from domain.errors import Stop
from domain.outcome import Reason
from tools.browser.session import Session
from tools.matching.dom import Node, Pane, View

# How long a timer of the page may be, in milliseconds, and still be waited for.
BRISK, THOROUGH, PATIENT = 120, 1000, 2500
# A selector, and perhaps another inside it.
Query = tuple[str, str | None]
_SETTLE_SECONDS = 30
_FRAME_SECONDS = 20
_MAX_ROUNDS = 12
_MAX_QUERIES = 60


class Screen:
    def __init__(self, session: Session, queries: Iterable[Query]) -> None:
        """`queries` are answered with each look, in the same round trip."""
        self.session = session
        self.view = View([])
        self.timers: dict[str, float] = {}  # Those that were still pending, with their delays.
        self.pending: set[str] = set()  # Every timer that is set, however long.
        self.missed = False  # The last click was swallowed, because the page moved under it.
        self._queries = (
            session.queries
        )  # Kept, so that those which the last ticket came to ask are ready too.
        self._queries += [query for query in dict.fromkeys(queries) if query not in self._queries]
        del self._queries[:-_MAX_QUERIES]
        self._frames: dict[Pane, Frame] = {}
        self._changes: dict[Pane, int] = {}
        self._answers: dict[tuple[Pane, Query], list[int] | None] = {}
        self._hosts: dict[Frame, int] = {}

    async def look(self, patience: int = BRISK) -> View:
        wire, began, unsettled, rounds = self.session.wire, monotonic(), 0, 0
        self.missed = False
        while monotonic() < began + _SETTLE_SECONDS:
            await wire.quiet()
            options = {
                "patience": patience,
                "idle": list(self.session.idle_timers),
                "queries": self._queries,
                # A page that stays busy while the wire is quiet waits for something that will not come.
                "background": wire.background if unsettled < 3 else 1000,
                "stay": unsettled >= 3,
            }
            frames, arrivals, rounds = self._open_frames(), wire.arrivals, rounds + 1
            replies = await asyncio.gather(*(self._look_into(frame, options) for frame, _ in frames))
            self.missed |= any(reply and reply.get("missed") for reply in replies)
            self.session.windows_due += sum(reply.get("windowsOpened", 0) for reply in replies if reply)
            if all(replies):
                await self.session.await_windows()
            # While some calls are let run, the page's own count can miss one that matters.
            missed_one = options["background"] and wire.arrivals != arrivals
            # A page that polls without a pause is never quiet, and has long since shown its answer.
            is_calm = not (wire.busy or missed_one) or (rounds > _MAX_ROUNDS and monotonic() > began + 3)
            if all(replies) and is_calm and frames == self._open_frames():
                with suppress(PlaywrightError):
                    return await self._assemble(frames, replies)
            unsettled = 0 if wire.busy else unsettled + 1
        raise Stop(Reason.SITE_DOWN, "The page never comes to rest.")

    async def changed(self, seconds: float) -> bool:
        """Waits for anything at all to happen."""
        waits = [
            asyncio.ensure_future(
                frame.evaluate(
                    "o => __parkmend.changed(o)",
                    {"since": self._changes[pane], "milliseconds": seconds * 1000},
                )
            )
            for pane, frame in self._frames.items()
        ]
        done, _ = await asyncio.wait(waits, return_when=asyncio.FIRST_COMPLETED)
        for wait in waits:
            wait.add_done_callback(lambda task: task.cancelled() or task.exception())
        moved = self.session.wire.busy or len(self._open_frames()) != len(self._frames)
        return moved or any(wait.exception() or wait.result() for wait in done)

    async def go(self, url: str) -> None:
        """Asks the server for the page, even if it is the one that is open."""
        page = self.session.page
        self.session.loaded_at = datetime.now(UTC)
        await self.session.close_popups()
        try:
            if "#" in url and urlsplit(url)[:4] == urlsplit(page.url)[:4]:
                await page.goto("about:blank")
            await page.goto(url, wait_until="commit", timeout=60_000)
        except PlaywrightError:
            self._require_alive()  # Otherwise the gate's record says what went wrong.
        await self.look()
        self.session.timers_at_load = self.pending

    async def matches(self, selector: str, inner: str | None = None) -> list[Node]:
        """In every frame, hidden ones too."""
        query, found = (selector, inner), []
        if query not in self._queries:
            self._queries.append(query)
        for pane, frame in self._frames.items():
            ids = self._answers.get((pane, query))
            if ids is None:
                ids = self._answers[pane, query] = await self._ask_page(frame, selector, inner)
            found += [pane.by_id[each] for each in ids if each in pane.by_id]
        return list(dict.fromkeys(found))

    async def tell(self, node: Node, function: str, **details: object) -> Any:
        """Calls a function of page/act.js. None if the node has gone."""
        try:
            target = {"key": node.pane.document, "id": node.id, **details}
            return await self.frame_of(node).evaluate(f"__parkmend.{function}({json.dumps(target)})")
        except (PlaywrightError, KeyError):
            self._require_alive()
            return None

    def standing_of(self, node: Node) -> dict[str, Any]:
        """What the page needs to tell whether it has changed since the last look."""
        options = {"patience": BRISK, "idle": list(self.session.idle_timers), "background": 0, "stay": False}
        return {"since": self._changes.get(node.pane), "options": options}

    def frame_of(self, node: Node) -> Frame:
        return {pane.document: frame for pane, frame in self._frames.items()}[node.pane.document]

    def node_in(self, frame: Frame, node_id: int) -> Node | None:
        return next((pane.by_id.get(node_id) for pane, each in self._frames.items() if each is frame), None)

    def _open_frames(self) -> list[tuple[Frame, int]]:
        """Each with its window's number, parents before their children."""
        self._require_alive()
        return [
            (frame, number)
            for number, page in enumerate(self.session.windows)
            for frame in page.frames
            if frame.url
        ]

    def _require_alive(self) -> None:
        if self.session.broken:
            raise Stop(Reason.INTERRUPTED, "The browser closed or crashed.")

    async def _look_into(self, frame: Frame, options: dict[str, Any]) -> dict[str, Any] | None:
        try:
            async with asyncio.timeout(_FRAME_SECONDS):
                text = await frame.evaluate(
                    f"window.__parkmend ? __parkmend.look({json.dumps(options)}) : ''"
                )
        except PlaywrightError:
            return None  # It navigated.
        except TimeoutError:
            self.session.broken = True
            raise Stop(Reason.SITE_DOWN, "The page has stopped responding.") from None
        if text == "":
            return {"document": "", "changes": 0, "timers": [], "pending": [], "matches": [], "nodes": []}
        return json.loads(text) if text else None

    async def _assemble(self, frames: list[tuple[Frame, int]], replies: list[Any]) -> View:
        panes: dict[Frame, Pane] = {}
        self._changes, self._answers, self.timers, self.pending = {}, {}, {}, set()
        for (frame, window), reply in zip(frames, replies, strict=True):
            host = None
            if frame.parent_frame:
                parent = panes.get(frame.parent_frame)
                host = parent.by_id.get(await self._host_id(frame)) if parent else None
                if host is None:
                    continue
            if reply["nodes"] or not host:
                pane = panes[frame] = Pane(reply["document"], frame.url, window, host).load(reply["nodes"])
                self._changes[pane] = reply["changes"]
                self._answers |= {
                    (pane, q): ids for q, ids in zip(self._queries, reply["matches"], strict=False)
                }
                self.timers |= dict(reply["timers"])
                self.pending.update(reply["pending"])
        self._frames = {pane: frame for frame, pane in panes.items()}
        self.view = View(list(self._frames))
        return self.view

    async def _host_id(self, frame: Frame) -> int:
        if frame not in self._hosts:
            element = await frame.frame_element()
            self._hosts[frame] = await element.evaluate("element => window.__parkmend?.idOf(element)")
        return self._hosts[frame]

    async def _ask_page(self, frame: Frame, selector: str, inner: str | None) -> list[int]:
        locator = frame.locator(selector).locator(inner) if inner else frame.locator(selector)
        try:
            ids: list[int] | None = await frame.evaluate(
                f"__parkmend.matching({json.dumps([selector, inner])})"
            )
            if ids is None:
                ids = await locator.evaluate_all("all => all.map(each => __parkmend.idOf(each))")
        except PlaywrightError:
            return []  # A malformed selector matches nothing.
        return ids or []
