"""A browser portal whose steps have a third rung: where replay and healing are lost, the step's agent is asked."""

from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager, nullcontext
from typing import Any, cast

from agents.guards.counsel import Counsel
from agents.guards.limits import ModelFault
from agents.guided.check import CheckTask
from agents.guided.discount import DiscountTask
from agents.guided.login import LoginTask
from agents.guided.search import SearchTask
from agents.guided.sentry import Sentry
from agents.guided.task import Means, Stuck, Task
from domain.diagnosis import Step
from domain.errors import Lost, Stop
from domain.history import Row
from domain.outcome import Reason
from domain.visits import Visit
from tools.browser.pool import BrowserPool
from tools.browser.portal import AnyWalk, BrowserPortal, Done
from tools.browser.screenshot import take_screenshot
from tools.browser.session import Session
from tools.mcp.link import McpLink, open_link
from tools.mcp.sight import Sight
from tools.portal import Answer

Lead = Callable[[], Awaitable[None]]
_TASKS: dict[Step, type[Task[Any]]] = {
    "login": LoginTask,
    "search": SearchTask,
    "discount": DiscountTask,
    "check": CheckTask,
}
# A step can come round again: the read after the write, or a write that wants a memo.
_MAX_ASKS = 2


class GuidedPortal(BrowserPortal):
    def __init__(
        self,
        counsel: Counsel,
        session: Session,
        connect: Callable[[], Awaitable[McpLink]],
        *,
        every_step: bool,
    ) -> None:
        super().__init__(counsel.job, session)
        self.asked: Counter[Step] = Counter()
        self.failed = False  # An agent did not get through its step.
        self.verified = False  # A read has shown exactly the rows that were sent.
        self._counsel, self._connect, self._every_step = counsel, connect, every_step
        self._sentry = Sentry(self.job, self.stage.gate)
        self._sight: Sight | None = None
        self._unproven: set[Step] = set()
        self._mark_sent: Lead | None = None
        self._rows_before = 0

    async def search(self) -> Visit:
        with self._doubting_refusals():
            return await super().search()

    async def read(self) -> list[Row]:
        with self._doubting_refusals():
            rows = await super().read()
        # The page of the right car proves the way to it. Only a row proves a list, and only a new one a write.
        self._unproven -= {"login", "search", "check"} if rows else {"login", "search"}
        if self._mark_sent and len(rows) == self._rows_before + self.job.units:
            self.verified = True
            self._unproven.clear()
        return rows

    async def discount(self, mark_sent: Lead, *, repeat: bool) -> Answer:
        self._mark_sent, self._rows_before = mark_sent, len(self._rows)
        return await super().discount(mark_sent, repeat=repeat)

    def forget_unproven(self) -> None:
        """So that a model's way through a step becomes an overlay only if it led somewhere."""
        self.job.finished -= self._unproven

    async def climb(
        self,
        kind: type[AnyWalk],
        work: Callable[[AnyWalk], Awaitable[Done]],
        prepare: Lead | None = None,
        retry_from: Lead | None = None,
    ) -> Done:
        step, lost = kind.step, None
        if self.asked[step] or not self._every_step:
            try:
                return await super().climb(kind, work, prepare, retry_from)
            except Lost as error:
                if not self._can_be_asked(step, error):
                    raise
                lost = error
        elif prepare:
            await prepare()
        try:
            return cast(Done, await self._ask(step, retry_from or prepare, lead_first=lost is not None))
        except (Stuck, Lost) as stuck:
            self.failed = True
            message = f"The {step} agent did not get through. {stuck}"
            if lost is None:
                raise ModelFault(self.job, "agent_stuck", message) from None
            self.job.note("agent_stuck", message)
            raise lost from None
        except Exception as error:
            self.failed |= not isinstance(error, Stop) or error.reason is Reason.AGENT_FAULT
            if lost and isinstance(error, ModelFault) and error.guard == "day_budget":
                raise lost from None  # For the rest of the day, as with no model.
            raise

    @contextmanager
    def _doubting_refusals(self) -> Iterator[None]:
        """A refusal is final, and a model may have led to another page, such as that of cars which have left."""
        try:
            yield
        except Stop as stop:
            if stop.reason.outcome.final and self._unproven & {"login", "search"}:
                raise Stop(Reason.UNCLEAR_VISIT, f"{stop} A model led to that page.") from None
            raise

    def _can_be_asked(self, step: Step, lost: Lost) -> bool:
        stage = self.stage
        if step == "login" and stage.password_sent and stage.shows_login():
            return False
        if step == "discount" and stage.gate.marked:
            return False
        return lost.reason is Reason.PAGE_CHANGED and self.asked[step] < _MAX_ASKS

    async def _ask(self, step: Step, lead: Lead | None, *, lead_first: bool) -> Any:
        job, stage = self.job, self.stage
        self.asked[step] += 1
        self._unproven.add(step)
        job.note("agent_asked", step)
        self._sight = self._sight or Sight(stage, await self._connect())
        task = _TASKS[step](Means(stage, self._sight, self._sentry, self._counsel, self._every_step), lead)
        missing, mark_sent = list(job.missing), self._mark_sent if step == "discount" else None
        try:
            with stage.gate.intent_open(mark_sent) if mark_sent else nullcontext():
                done = await task.run(lead_first=lead_first)
        except Stop as stop:
            if stop.reason is Reason.CAR_NOT_FOUND and step == "search":
                job.siblings[step] = task.walk.walked()  # For the plate's other form, with no model.
            raise
        finally:
            job.missing = missing  # What a model failed to find says nothing about the site.
        task.walk.left.clear()
        job.walked[step] = task.walk.walked()
        job.finished.add(step)
        job.missing = [each for each in missing if each.step != step]
        if task.walk.trail.repaired:
            await take_screenshot(stage)
        return done


@asynccontextmanager
async def open_guided(
    browsers: BrowserPool, counsel: Counsel, *, every_step: bool
) -> AsyncIterator[GuidedPortal]:
    """In a browser of its own, since the MCP server looks into whichever context came first."""
    job = counsel.job
    async with browsers.private_session(job) as (chromium, session), AsyncExitStack() as stack:

        async def connect() -> McpLink:
            return await stack.enter_async_context(
                open_link(job, chromium.browser, counsel.limits.tool_seconds)
            )

        with GuidedPortal(counsel, session, connect, every_step=every_step) as portal:
            yield portal
