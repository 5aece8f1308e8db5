"""Spares page loads where the page that is open can be trusted. Anything unusual, and the walk starts from home."""

import json
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from baselines.recorded import Script
from domain.errors import Stop
from domain.history import Row
from domain.labels import whole
from domain.visits import Visit
from tools.browser.hands import Covered, Stale
from tools.browser.obstacles import NotAtOnce
from tools.browser.stage import Stage
from tools.browser.steps.reading import ReadingWalk
from tools.browser.steps.search import SearchWalk
from tools.browser.steps.soundness import has_heard_recorded_calls
from tools.calls import Reply
from tools.gate import Exchange, Passage
from tools.matching.layers import asks, closers, open_layers
from tools.matching.purpose import Purpose, chooses_coupon, purposes_of

_PAGE_LIFE = timedelta(seconds=30)
_MAX_LAYERS = 3
_MAX_FAILED_REREADS = 2


class Shortcuts:
    def __init__(self, stage: Stage) -> None:
        self._stage, self._job, self._session = stage, stage.job, stage.session
        self._last_car, stage.session.resting_on = stage.session.resting_on, None
        self.stayed = False  # The search began on the last ticket's page.
        self.expects_row = False  # A write has just gone, and the site did not turn it away.

    async def search(self) -> Visit | None:
        """A ticket's first search, on the page where the last ticket ended."""
        stage, last_car, self._last_car, self.stayed = self._stage, self._last_car, None, False
        if last_car in (None, self._job.ticket.plate) or not self._page_is_current:
            return None
        await stage.screen.look()
        walk = SearchWalk(stage, stage.script("search"), heals=False)
        with suppress(Stop, NotAtOnce):
            if await walk.can_start_here():
                visit = await walk.recorded(walk.run())
                self.stayed = stage.before_pick is not None
                return visit if self.stayed else None
        return None

    async def read(self) -> list[Row] | None:
        """After such a search, the list counts only if the server was asked and the last car's rows have gone."""
        stage, before, self.stayed = self._stage, self._stage.before_pick, False
        walk = ReadingWalk(stage, stage.script("check"), heals=False)
        with suppress(Stop, NotAtOnce):
            rows = await walk.recorded(walk.run())
            if before and not any(map(before.showed, stage.history)) and has_heard_recorded_calls(stage):
                return rows
        return None

    async def reread(self, rows_before: int) -> tuple[Visit, list[Row]] | None:
        """The first read after a write, with no page load.

        A page can keep a row that the server never stored. So this counts only if the page asked the server again,
        and the reply itself has gained the coupon.
        """
        stage, session, write = self._stage, self._session, self._stage.gate.write
        expected, self.expects_row = self.expects_row, False
        if not (expected and write and self._may_stay_after(write)):
            return None
        asked_before = len(stage.gate.exchanges)
        with stage.gate.only_reads(), suppress(Stop, NotAtOnce, Stale, Covered):
            await self._close_layers()
            visit = await SearchWalk(stage, stage.script("search"), heals=False).run_again()
            rows = await ReadingWalk(stage, stage.script("check"), heals=False).run()
            if len(rows) > rows_before and self._server_shows_more(write, asked_before):
                session.failed_rereads = 0
                return visit, rows
        session.failed_rereads += 1
        return None

    def rest_here(self) -> None:
        """The next ticket may start here, if this page shows a car of today and nothing more has been done."""
        job = self._job
        # A timer that this ticket set off could bring its car back in the middle of the next one.
        is_calm = self._stage.screen.pending <= self._session.timers_at_load
        if is_calm and job.entry_date == job.now().date() and not job.walked["check"].actions:
            self._session.resting_on = job.ticket.plate

    @property
    def _page_is_current(self) -> bool:
        """A page loaded before the ticket came can be older than the change which failed it, with the old coupon codes."""
        received, loaded = self._job.received_at, self._session.loaded_at
        return bool(received and loaded and loaded > max(received, datetime.now(UTC) - _PAGE_LIFE))

    def _may_stay_after(self, write: Exchange) -> bool:
        stage = self._stage
        return (
            self._page_is_current
            and self._session.failed_rereads < _MAX_FAILED_REREADS
            and not (stage.capturing or stage.repaired or stage.script("check").actions)
            and write.reply is not None
            and not write.reply.is_error
            and (write.is_page or _leaves_nothing_chosen(stage.script("discount")))
        )

    async def _close_layers(self) -> None:
        stage = self._stage
        for _ in range(_MAX_LAYERS):
            layers = open_layers(stage.view)
            if not layers or not (buttons := closers(layers[-1], stage.view)):
                return
            await stage.hands.click(buttons[0])

    def _server_shows_more(self, write: Exchange, asked_before: int) -> bool:
        job, exchanges = self._job, self._stage.gate.exchanges
        check = self._stage.script("check").check
        marks = [
            job.coupon.history or job.coupon.label,
            *([job.fill(check.ours)] if check and check.ours else []),
        ]
        earlier = {
            str(each.shape): each.reply
            for each in exchanges[: exchanges.index(write)]
            if each.passage is Passage.READ and each.step != "discount"
        }
        return any(
            all(_mentions(each.reply, mark) > _mentions(was, mark) for mark in marks)
            for each in exchanges[asked_before:]
            if each.reply and (was := earlier.get(str(each.shape)))
        )


def _leaves_nothing_chosen(script: Script) -> bool:
    """A basket could carry this ticket's coupon over to the next car. A drop-down or a plain button cannot."""
    choice = next(filter(chooses_coupon, script.actions))
    purposes = purposes_of("discount", script.actions)
    presses = [a for a, purpose in zip(script.actions, purposes, strict=True) if purpose is Purpose.APPLY]
    prints = [script.recording.controls.get(action.target) for action in presses]
    if choice.select:
        return sum(not (each and asks(each.layer)) for each in prints) <= 1
    return all(each and asks(each.layer) for each in prints)


def _mentions(reply: Reply, value: str) -> int:
    text = reply.text if reply.json is None else json.dumps(reply.json, ensure_ascii=False)
    return len(whole(value).findall(text))
