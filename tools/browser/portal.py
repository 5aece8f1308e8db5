"""A portal driven by the browser. Each step tries its overlay, the baseline, and another site's repair, in turn."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from datetime import timedelta
from functools import partial
from time import monotonic
from typing import Self, TypeVar

from baselines.recorded import Script
from domain.diagnosis import Step
from domain.errors import Lost, SessionExpired, Stop
from domain.history import Row
from domain.outcome import Reason
from domain.visits import Visit
from tools.browser.screenshot import take_screenshot
from tools.browser.session import Rest, Session, decline
from tools.browser.stage import Stage
from tools.browser.steps.discount import DiscountWalk, MemoAsked
from tools.browser.steps.login import LoginWalk
from tools.browser.steps.offers import CouponWalk
from tools.browser.steps.reading import ReadingWalk
from tools.browser.steps.search import SearchWalk
from tools.browser.steps.soundness import has_heard_recorded_calls
from tools.browser.walk import Walk
from tools.job import Job
from tools.portal import Answer

AnyWalk = TypeVar("AnyWalk", bound=Walk)
Done = TypeVar("Done")
_REST_SECONDS = 30


class BrowserPortal:
    def __init__(self, job: Job, session: Session) -> None:
        self.job = job
        self.stage = Stage(job, session)
        self._at_home = False  # On the page that login led to, and nothing done there yet.
        self._logged_in_now = False
        self._left_the_car = False
        self._rest, session.resting = session.resting, None
        self._stayed = False  # The search began on the last ticket's page.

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
        self.stage.session.resting = None
        if visit := await self._search_in_place():
            return visit
        return await self._search_from_home()

    async def _search_in_place(self) -> Visit | None:
        """A ticket's first search can spare a page load. Anything unusual, and it starts again from home."""
        rest, self._rest, self._stayed = self._rest, None, False
        if (
            not rest
            or self._at_home
            or rest.plate == self.job.ticket.plate
            or monotonic() - rest.since > _REST_SECONDS
        ):
            return None
        await self.stage.screen.look()
        walk = SearchWalk(self.stage, self.stage.script("search"))
        walk.obstacles.heals = False
        if not await walk.can_start_here():
            return None
        with suppress(Stop):
            visit = await self._walk(walk, SearchWalk.run)
            self._stayed = self.stage.before_pick is not None
            return visit if self._stayed else None
        return None

    async def _search_from_home(self) -> Visit:
        """If the car is not listed, yesterday's entries and the plate's other form are tried too."""
        job, dated = self.job, False

        async def attempt(other_form: bool, walk: SearchWalk) -> Visit:
            nonlocal dated
            walk.other_plate_form = other_form
            walk.trail.note_outline()
            try:
                return await walk.run()
            finally:
                dated = walk.has_date_field

        today, unlisted = job.entry_date, None
        for day, other_form in ((today, False), (today - timedelta(days=1), False), (today, True)):
            if day != today and (not dated or job.ticket.entered_at):
                continue
            job.entry_date, walked, missing = day, job.walked.get("search"), len(job.missing)
            try:
                return await self.climb(SearchWalk, partial(attempt, other_form), self.go_home)
            except Stop as stop:
                if unlisted and walked and (isinstance(stop, Lost) or stop.reason is Reason.CAR_NOT_FOUND):
                    job.walked["search"] = walked
                    del job.missing[missing:]
                elif stop.reason is not Reason.CAR_NOT_FOUND or self.stage.capturing:
                    raise
                unlisted = unlisted or stop
        job.entry_date = today
        assert unlisted
        raise unlisted

    async def read(self) -> list[Row]:
        job, rows = self.job, await self._read_in_place()
        if rows is None:
            rows = await self.climb(ReadingWalk, ReadingWalk.run, retry_from=self._select_car_again)
            if job.entry_date == job.now().date() and not job.walked["check"].actions:
                self.stage.session.resting = Rest(job.ticket.plate, monotonic())
        self._left_the_car = bool(job.walked["check"].actions)
        return rows

    async def _read_in_place(self) -> list[Row] | None:
        """On the last ticket's page, the list counts only if the server was asked and the last car's rows have gone."""
        stage, before = self.stage, self.stage.before_pick
        if not self._stayed or before is None:
            return None
        walk = ReadingWalk(stage, stage.script("check"))
        walk.obstacles.heals = False
        with suppress(Stop):
            rows = await self._walk(walk, ReadingWalk.run)
            if not any(map(before.showed, stage.history)) and has_heard_recorded_calls(stage):
                return rows
        await self.search()
        return None

    async def find_coupon(self) -> None:
        self.stage.session.resting = None
        await self.climb(CouponWalk, CouponWalk.rehearse, self._return_to_car, self._select_car_again)

    async def discount(self, mark_sent: Callable[[], Awaitable[None]], *, repeat: bool) -> Answer:
        stage = self.stage
        stage.questions.repeat, stage.session.resting = repeat, None

        async def attempt(walk: DiscountWalk) -> Answer:
            with stage.gate.intent_open(mark_sent):
                return await walk.run()

        try:
            answer = await self.climb(DiscountWalk, attempt, self._return_to_car, self._select_car_again)
        except MemoAsked:
            stage.memo_asked = True
            answer = await self.climb(DiscountWalk, attempt, self._select_car_again, self._select_car_again)
        stage.memo_asked |= answer.mendable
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
                done = await self._walk(walk, work)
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

    async def _walk(self, walk: AnyWalk, work: Callable[[AnyWalk], Awaitable[Done]]) -> Done:
        job, step = self.job, walk.step
        with job.span("tool", f"browser.{step}"):
            try:
                done = await work(walk)
            except Stop as stop:
                # A read that fails after the write does not unlearn what the read before it found.
                if step not in job.finished or isinstance(stop, Lost):
                    job.walked[step] = walk.walked()
                    job.finished.discard(step)
                raise
        job.walked[step] = walk.walked()
        job.finished.add(step)
        if walk.trail.repaired:
            await take_screenshot(self.stage)
        return done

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
        if self._left_the_car and not await CouponWalk(self.stage, self.stage.script("discount")).is_ready():
            await self._select_car_again()
