"""A portal driven by the browser. Each step tries its overlay, the baseline, and another site's repair, in turn."""

from collections.abc import Awaitable, Callable
from datetime import timedelta
from functools import partial
from typing import NamedTuple, Self, TypeVar

from baselines.recorded import Script
from domain.diagnosis import Step
from domain.errors import Lost, SessionExpired, Stop
from domain.history import Row
from domain.outcome import Reason
from domain.visits import Visit
from tools.browser.screenshot import take_screenshot
from tools.browser.session import Session, decline
from tools.browser.shortcuts import Shortcuts
from tools.browser.stage import Stage
from tools.browser.steps.discount import DiscountWalk, InputAsked
from tools.browser.steps.login import LoginWalk
from tools.browser.steps.offers import CouponWalk
from tools.browser.steps.reading import ReadingWalk
from tools.browser.steps.search import SearchWalk
from tools.browser.walk import Walk
from tools.job import Job
from tools.portal import Answer

AnyWalk = TypeVar("AnyWalk", bound=Walk)
Done = TypeVar("Done")


class _Preview(NamedTuple):
    """A call that passed as the write, and was answered with a question."""

    call: str
    rows_before: int


class BrowserPortal:
    def __init__(self, job: Job, session: Session) -> None:
        self.job = job
        self.stage = Stage(job, session)
        self._at_home = False  # On the page that login led to, and nothing done there yet.
        self._logged_in_now = False
        self._left_the_car = False
        self._shortcuts = Shortcuts(self.stage)
        self._reread: list[Row] | None = None
        self._rows: list[Row] = []  # As last read.
        self._preview: _Preview | None = None

    def __enter__(self) -> Self:
        session = self.stage.session
        session.wire.gate, session.wire.failed_assets = self.stage.gate, 0
        session.wire.note_token = self.job.redact.add_token
        session.dialog_policy = self.stage.questions.answer_native
        return self

    def __exit__(self, *exception: object) -> None:
        session = self.stage.session
        session.wire.gate, session.dialog_policy = None, decline

    @property
    def takes_quantity(self) -> bool:
        return any("quantity" in action.values for action in self.stage.script("discount").actions)

    async def login(self, *, again: bool = False) -> None:
        if self.stage.session.home and not again:
            return
        self.stage.password_sent = False
        await self.climb(LoginWalk, LoginWalk.run)
        self._at_home = self._logged_in_now = True

    async def search(self) -> Visit:
        self.stage.session.resting_on = self._reread = None
        self.stage.wandered = False
        if again := await self._shortcuts.reread(len(self._rows)):
            visit, self._reread = again
            return visit
        in_place = None if self._at_home else await self._shortcuts.search()
        return in_place or await self._search_from_home()

    async def _search_from_home(self) -> Visit:
        """If the car is not listed, yesterday's entries, a search by plate and its other form are tried too."""
        job, stage = self.job, self.stage

        async def attempt(way: str, walk: SearchWalk) -> Visit:
            walk.other_plate_form, walk.sets_kind = way == "other form", way == "by plate"
            walk.trail.note_outline()
            return await walk.run()

        def is_worth_trying(way: str) -> bool:
            if way == "yesterday":
                return stage.searches_by_day and not job.ticket.entered_at
            return way != "by plate" or stage.searches_by_other_key

        today, unlisted = job.entry_date, None
        for way in filter(is_worth_trying, ("as written", "by plate", "yesterday", "other form")):
            day = today - timedelta(days=way == "yesterday")
            job.entry_date, walked, missing = day, job.walked.get("search"), len(job.missing)
            try:
                return await self.climb(SearchWalk, partial(attempt, way), self.go_home)
            except Stop as stop:
                if unlisted and walked and (isinstance(stop, Lost) or stop.reason is Reason.CAR_NOT_FOUND):
                    job.walked["search"] = walked
                    del job.missing[missing:]
                elif stop.reason is not Reason.CAR_NOT_FOUND or stage.capturing:
                    raise
                unlisted = unlisted or stop
        job.entry_date = today
        assert unlisted
        raise unlisted

    async def read(self) -> list[Row]:
        rows, self._reread, shortcuts = self._reread, None, self._shortcuts
        if rows is None and shortcuts.stayed and (rows := await shortcuts.read()) is None:
            await self._search_from_home()
        if rows is None:
            rows = await self.climb(ReadingWalk, ReadingWalk.run, retry_from=self._select_car_again)
        self._rows = rows
        if not self.stage.wandered:
            shortcuts.rest_here()
        self._left_the_car = bool(self.job.walked["check"].actions)
        return rows

    async def find_coupon(self) -> None:
        self.stage.session.resting_on = None
        await self.climb(CouponWalk, CouponWalk.rehearse, self._return_to_car, self._select_car_again)

    async def discount(self, mark_sent: Callable[[], Awaitable[None]], *, repeat: bool) -> Answer:
        stage = self.stage
        stage.questions.repeat, stage.session.resting_on = repeat, None
        if self._preview and len(self._rows) <= self._preview.rows_before:
            stage.gate.previews.add(self._preview.call)  # Fresh reads have shown that it stored nothing.

        async def attempt(walk: DiscountWalk) -> Answer:
            with stage.gate.intent_open(mark_sent):
                return await walk.run()

        try:
            answer = await self.climb(DiscountWalk, attempt, self._return_to_car, self._select_car_again)
        except InputAsked:
            answer = await self.climb(DiscountWalk, attempt, self._select_car_again, self._select_car_again)
        asked = stage.gate.write if answer.asks_first else None
        self._preview = _Preview(str(asked.shape), len(self._rows)) if asked else None
        self._shortcuts.expects_row = not (answer.refusal or answer.logged_out)
        return answer

    async def go_home(self) -> None:
        stage, at_home, self._at_home = self.stage, self._at_home, False
        if at_home:
            return
        stage.gate.step = "search"
        if not stage.session.home:
            raise SessionExpired
        page = await stage.go(stage.session.home)
        if stage.shows_login() or (page.reply and page.reply.status >= 400):
            # Some portals hold the session in the page itself, so that every fresh read needs a login.
            self.job.note("session_expired")
            await self.login(again=True)
            self._at_home = False

    async def climb(
        self,
        kind: type[AnyWalk],
        work: Callable[[AnyWalk], Awaitable[Done]],
        prepare: Callable[[], Awaitable[None]] | None = None,
        retry_from: Callable[[], Awaitable[None]] | None = None,
    ) -> Done:
        """`prepare` leads to where the step starts, and `retry_from` leads back there after a try that failed."""
        job, stage, step = self.job, self.stage, kind.step
        scripts, first = self._scripts(step), None
        for number, script in enumerate(scripts):
            if lead := retry_from or prepare if number else prepare:
                await lead()
            walk, missing = kind(stage, script), len(job.missing)
            try:
                done = await walk.recorded(work(walk))
            except Lost as lost:
                if step == "search" and not self._logged_in_now and not walk.trail.actions:
                    del job.missing[missing:]
                    raise SessionExpired from lost  # A kept session can go wrong in ways that look like a change.
                if script is job.overlays.get(step) and lost.reason is not Reason.COUPON_MISSING:
                    job.failed_overlays.add(step)
                    job.note("overlay_dropped", str(lost))
                    del job.missing[missing:]
                elif first is None:
                    first = lost, job.walked[step]
                else:
                    del job.missing[missing:]
                spent = stage.password_sent if step == "login" else step == "discount" and stage.gate.marked
                if spent or script is scripts[-1] or lost.reason is Reason.COUPON_MISSING:
                    await take_screenshot(stage)
                    lost, job.walked[step] = first or (lost, job.walked[step])
                    raise lost from None
            else:
                if first:
                    job.note("overlay_borrowed", "Another site's repair fits this one too.")
                job.missing = [
                    each for each in job.missing if each.step != step or each.what != "control missing"
                ]
                return done
        raise AssertionError("every step has its baseline")

    def _scripts(self, step: Step) -> list[Script]:
        job = self.job
        scripts = [
            self.stage.script(step),
            job.baseline.script(job.ticket.site, step),
            job.siblings.get(step),
        ]
        distinct: list[Script] = []
        for script in scripts:
            if script and all(script.written != each.written for each in distinct):
                distinct.append(script)
        return distinct

    async def _select_car_again(self) -> None:
        """Nothing is chosen on a page whose car has not been checked."""
        await self.search()
        walk = ReadingWalk(self.stage, self.stage.script("check"))
        await walk.confirm_car_if_shown()
        self._left_the_car = False

    async def _return_to_car(self) -> None:
        stage = self.stage
        if stage.wandered or (
            self._left_the_car and not await CouponWalk(stage, stage.script("discount")).is_ready()
        ):
            await self._select_car_again()
