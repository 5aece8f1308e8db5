"""Watches a person's own browser session. There is no gate here: whatever is sent, the person sent it."""

import asyncio
import json
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from importlib.resources import files
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

from playwright.async_api import BrowserContext, Dialog, Frame, Request, async_playwright
from playwright.async_api import Error as PlaywrightError

from domain.errors import BadInput
from tools.call_purpose import is_idle_traffic
from tools.calls import Call, origin_of
from tools.matching.dom import Node, Pane, View
from tools.recording.gestures import Gesture

MAX_GESTURES = 300
_QUIET = ("--disable-background-networking", "--disable-component-update", "--disable-sync")


class Watcher:
    def __init__(self, url: str) -> None:
        self.url = url
        self.gestures: list[Gesture] = []
        self.origins: dict[str, None] = {}  # Of the pages that were worked in, and of their calls.
        self._hosts: dict[Frame, asyncio.Task[Node | None]] = {}
        self._frames: WeakKeyDictionary[Pane, Frame] = WeakKeyDictionary()

    async def attach(self, context: BrowserContext) -> None:
        await context.expose_binding("__parkmendReport", self._on_report)
        await context.add_init_script(_script())
        context.on("request", self._on_request)
        context.on("dialog", self._on_dialog)

    async def finish(self) -> list[Gesture]:
        for pane, frame in list(self._frames.items()):
            pane.host = await self._hosts[frame]
        return self.gestures

    def _on_report(self, source: dict[str, Any], message: str) -> None:
        if len(self.gestures) >= MAX_GESTURES:
            return
        report, frame = json.loads(message), source["frame"]
        last = self.gestures[-1] if self.gestures else None
        if report["nodes"] is None:
            if last and last.node.key == (report["document"], report["id"]):
                last.text = report["text"]
            return
        pane = Pane(report["document"], frame.url).load(report["nodes"])
        if frame.parent_frame:
            if frame not in self._hosts:
                self._hosts[frame] = asyncio.create_task(_host_of(frame))
            self._frames[pane] = frame
        if last:
            last.after[frame] = View([pane])
        if node := pane.by_id.get(report["id"]):
            self.gestures.append(Gesture(report["kind"], node, source["page"].url, report["text"]))
            self._note_origin(frame.url)

    def _on_request(self, request: Request) -> None:
        if self.gestures and request.resource_type in ("document", "xhr", "fetch"):
            body, kind = request.post_data_buffer or b"", request.headers.get("content-type", "")
            shape = Call(request.method, request.url, body, kind).shape(site_url=self.url)
            if request.resource_type == "document" or not is_idle_traffic(shape):
                self.gestures[-1].calls.append(shape)
                self._note_origin(request.url)

    def _on_dialog(self, dialog: Dialog) -> None:
        """It stays open for the person. With no listener, Playwright would dismiss it."""
        if self.gestures:
            self.gestures[-1].alerts.append(dialog.message)

    def _note_origin(self, url: str) -> None:
        if url.startswith("http") and origin_of(url) != origin_of(self.url):
            self.origins[origin_of(url)] = None


async def watch_person(url: str, browser: Path, on_open: Callable[[], None]) -> Watcher:
    """Returns when the person has closed every window."""
    watcher = Watcher(url)
    async with _window(browser) as context:
        await watcher.attach(context)
        page = await context.new_page()
        try:
            await page.goto(url, wait_until="commit")
        except PlaywrightError as error:
            raise BadInput(f"The site does not open: {error.message.splitlines()[0]}") from None
        on_open()
        while context.pages:
            with suppress(PlaywrightError):
                await context.pages[0].wait_for_event("close", timeout=0)
        await watcher.finish()
    return watcher


@asynccontextmanager
async def _window(executable: Path) -> AsyncIterator[BrowserContext]:
    async with async_playwright() as playwright:
        try:
            browser = await playwright.chromium.launch(
                executable_path=executable, headless=False, args=_QUIET
            )
        except PlaywrightError:
            raise BadInput(
                f"{executable} cannot open a window; record on a machine with a screen and a whole Chromium"
            ) from None
        async with browser:
            # As in a replay, since a portal can lay itself out by width and language.
            yield await browser.new_context(locale="ko-KR", viewport={"width": 1280, "height": 900})


async def _host_of(frame: Frame) -> Node | None:
    with suppress(PlaywrightError):
        element = await frame.frame_element()
        nodes, host = await element.evaluate("host => [__parkmend.pageNow(), __parkmend.idOf(host)]")
        return Pane("", "").load(nodes).by_id.get(host)
    return None


def _script() -> str:
    shared = files("tools.browser") / "page"
    parts = (shared / "settle.js", shared / "snapshot.js", files("tools.recording") / "watch.js")
    return "(() => {\n" + "\n".join(part.read_text(encoding="utf-8") for part in parts) + "\n})();"
