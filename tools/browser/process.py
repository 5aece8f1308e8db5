"""One Chromium process, and the hand-over of its every request to the session that made it."""

import asyncio
import base64
import itertools
from contextlib import suppress
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

import httpx
import psutil
from playwright.async_api import Browser, CDPSession, Playwright
from playwright.async_api import Error as PlaywrightError

from tools.browser.chromium import ARGUMENTS
from tools.browser.session import Session
from tools.browser.wire import Flight, Response, Wire

_tls = cache(httpx.create_ssl_context)


@cache
def _page_script() -> str:
    folder = files("tools.browser") / "page"
    parts = [(folder / f"{name}.js").read_text(encoding="utf-8") for name in ("settle", "snapshot", "act")]
    return "(() => {\n" + "\n".join(parts) + "\n})();"


class Chromium:
    def __init__(self, browser: Browser, devtools: CDPSession) -> None:
        self.browser = browser
        self._devtools = devtools
        self._numbers = itertools.count()
        self._wires: dict[str, Wire] = {}
        self._answers: set[asyncio.Task[None]] = set()
        devtools.on("Fetch.requestPaused", self._on_request)

    @classmethod
    async def launch(cls, playwright: Playwright, executable: Path) -> "Chromium":
        # Signals are ours to handle: a ticket in flight finishes before its browser goes.
        browser = await playwright.chromium.launch(
            executable_path=executable, args=ARGUMENTS, handle_sigint=False, handle_sigterm=False
        )
        chromium = cls(browser, await browser.new_browser_cdp_session())
        # Unlike a context's route, this sees the request after a redirect, and leaves the cache on.
        await chromium._devtools.send("Fetch.enable")
        return chromium

    async def new_session(self, *, zone: str) -> Session:
        # A request does not say which context made it, so each context has a patch number of its own.
        agent = (
            "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) "
            f"Chrome/{self.browser.version.split('.')[0]}.0.0.{next(self._numbers)} Safari/537.36"
        )
        context = await self.browser.new_context(
            user_agent=agent,
            locale="ko-KR",
            timezone_id=zone,
            viewport={"width": 1280, "height": 900},
            reduced_motion="reduce",
            service_workers="block",
            accept_downloads=False,
        )
        wire = self._wires[agent] = Wire(_tls())
        context.once("close", lambda _: self._wires.__delitem__(agent))
        await context.add_init_script(_page_script())
        return Session(context, await context.new_page(), wire)

    async def megabytes(self) -> float:
        """What its processes hold for themselves alone."""
        listed = (await self._devtools.send("SystemInfo.getProcessInfo"))["processInfo"]
        total = 0
        for process in listed:
            with suppress(psutil.Error):
                memory = psutil.Process(process["id"]).memory_info()
                total += memory.rss - getattr(memory, "shared", 0)
        return total / 1e6

    async def close(self) -> None:
        for answer in self._answers:
            answer.cancel()
        with suppress(PlaywrightError):
            await self.browser.close()

    def _on_request(self, event: dict[str, Any]) -> None:
        wire = self._wires.get(event["request"]["headers"].get("User-Agent", ""))
        answer = asyncio.create_task(self._answer(event, wire, wire.depart(event) if wire else None))
        self._answers.add(answer)
        answer.add_done_callback(self._answers.discard)

    async def _answer(self, event: dict[str, Any], wire: Wire | None, flight: Flight | None) -> None:
        response: Response | str = "Aborted"
        try:
            if wire and flight:
                with suppress(httpx.InvalidURL):
                    response = await wire.answer(event, flight)
        finally:
            with suppress(PlaywrightError):  # The page may have moved on.
                await self._devtools.send(*_command(event["requestId"], response))
            if wire and flight:
                wire.arrive(flight)


def _command(request_id: str, response: Response | str) -> tuple[str, dict[str, Any]]:
    if isinstance(response, str):
        return "Fetch.failRequest", {"requestId": request_id, "errorReason": response}
    return "Fetch.fulfillRequest", {
        "requestId": request_id,
        "responseCode": response.status,
        "responsePhrase": httpx.codes.get_reason_phrase(response.status) or "Unknown",
        "responseHeaders": [{"name": name, "value": value} for name, value in response.headers],
        "body": base64.b64encode(response.body).decode(),
    }
