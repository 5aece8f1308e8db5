"""One account's browser context, which outlives a ticket so that the next need not log in."""

from collections.abc import Callable, Hashable
from contextlib import suppress
from datetime import datetime

from playwright.async_api import BrowserContext, Dialog, Page
from playwright.async_api import Error as PlaywrightError

from tools.browser.wire import Wire

# Given a native dialog's type and text, returns the text with which to accept it, or None to decline.
DialogPolicy = Callable[[str, str], str | None]
_WINDOW_MILLISECONDS = 5000


def decline(kind: str, text: str) -> str | None:
    return None


class Session:
    def __init__(self, context: BrowserContext, page: Page, wire: Wire) -> None:
        self.context = context
        self.page = page  # The window that holds the home page. Others are popups.
        self.wire = wire
        self.identity: Hashable = None  # The site, steps and account that it logged in with.
        self.home: str | None = None  # Where login led. None until it has.
        self.idle_timers: set[str] = set()  # The page's timers that are known not to bring its history.
        self.dialog_policy: DialogPolicy = decline
        self.broken = False
        self.tickets = 0
        self.queries: list[tuple[str, str | None]] = []
        self.loaded_at: datetime | None = None  # When the page was last asked for by its address.
        self.timers_at_load: set[str] = set()
        self.resting_on: str | None = None  # The car that the page shows, if nothing has been done since.
        self.failed_rereads = 0
        self.windows_due = 0  # Announced by a page, less those that have come.
        context.on("page", self._on_window)
        context.on("dialog", self._on_dialog)
        page.on("crash", self._on_loss)
        page.on("close", self._on_loss)

    @property
    def windows(self) -> list[Page]:
        return [self.page, *(page for page in self.context.pages if page is not self.page)]

    async def await_windows(self) -> None:
        if self.windows_due > 0:
            with suppress(PlaywrightError):
                await self.context.wait_for_event("page", timeout=_WINDOW_MILLISECONDS)
        self.windows_due = 0

    async def close_popups(self) -> None:
        for popup in self.windows[1:]:
            await popup.close()

    async def close(self) -> None:
        self.broken = True
        await self.wire.close()
        with suppress(PlaywrightError):
            await self.context.close()

    def _on_window(self, page: Page) -> None:
        self.windows_due -= 1

    def _on_loss(self, page: Page) -> None:
        self.broken = True

    async def _on_dialog(self, dialog: Dialog) -> None:
        answer = "" if dialog.type == "beforeunload" else self.dialog_policy(dialog.type, dialog.message)
        with suppress(PlaywrightError):
            await (dialog.dismiss() if answer is None else dialog.accept(answer))
