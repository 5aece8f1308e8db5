"""What the four step agents share. The model points; the step's own walk checks, acts and keeps the trail."""

from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import wraps
from typing import Any, Generic, Literal, TypeVar

from pydantic import BaseModel, Field

from agents.guards.counsel import Counsel, Tool
from agents.guards.limits import Prose
from agents.guided.pressing import Refused, control_at, refuse_if_about_a_row, refuse_if_harmful
from agents.guided.sentry import Sentry
from baselines.actions import Action
from domain.errors import Lost
from tools.browser.hands import Stale
from tools.browser.screen import THOROUGH
from tools.browser.stage import Moment, Stage
from tools.browser.trail import UNNAMED
from tools.browser.walk import Walk
from tools.call_purpose import is_idle_traffic
from tools.gate import Passage
from tools.matching.dom import Node, View
from tools.matching.purpose import Purpose, chooses_car, chooses_coupon
from tools.mcp.sight import Sight

AnyWalk = TypeVar("AnyWalk", bound=Walk)
MAX_REFUSALS = 6
_MAX_LOG_LINES = 8
_POINTED_AT = (
    Purpose.USERNAME,
    Purpose.PASSWORD,
    Purpose.PLATE,
    Purpose.SIGN_IN,
    Purpose.SEARCH,
    Purpose.APPLY,
)


class StepReply(BaseModel):
    """Ends your work on this step."""

    status: Literal["done", "stuck"]
    reason: Prose = Field("", max_length=600, description="One sentence, for the person who takes over.")


class Stuck(Exception):
    """The agent did not get through the step."""


class Astray(Refused):
    """What was done led somewhere else, so the step starts again."""


@dataclass(frozen=True)
class Means:
    stage: Stage
    sight: Sight
    sentry: Sentry
    counsel: Counsel
    every_step: bool  # The model is being evaluated, so it is left the choices that code could make.


class Task(ABC, Generic[AnyWalk]):
    """`walk.left` holds the baseline's actions that are still to come. Code does those that need no pointing."""

    kind: type[AnyWalk]
    walk: AnyWalk

    def __init__(self, means: Means, lead: Callable[[], Awaitable[None]] | None) -> None:
        """`lead` goes back to where the step starts."""
        self.means, self.stage, self.job = means, means.stage, means.stage.job
        self.done = False
        self._lead = lead
        self._refusals = 0
        self._keep = ""

    @property
    @abstractmethod
    def tools(self) -> list[Tool]: ...

    @abstractmethod
    async def finish(self, reply: StepReply | None) -> Any:
        """The step's result. Raises `Stuck` unless code has seen the goal met, whatever the reply claims."""

    async def run(self, *, lead_first: bool) -> Any:
        job, step = self.job, self.kind.step
        log = [f"- {each.action} {each.detail}" for each in job.events if each.step == step]
        await self.start(lead=lead_first)
        facts = [
            f"Plate: {job.ticket.plate}\nCoupon: {job.coupon.label}" if step != "login" else "",
            *(f"Hint: {hint}" for hint in job.baseline.hints),
            "Steps that used to work:",
            *(f"- {action}" for action in self.walk.script.actions),
            str(self.walk.script.check or ""),
            *(["Log of this step:", *log[-_MAX_LOG_LINES:]] if log else []),
        ]
        brief = await self._with_page("\n".join(filter(None, facts)))
        tools = [self._guarded(tool) for tool in (self.snapshot, *self.tools)]
        reply = await self.means.counsel.ask(step, brief, StepReply, tools, lambda: self.done)
        return await self.finish(reply)

    async def start(self, *, lead: bool = True) -> None:
        if lead and self._lead:
            await self._lead()
        self.walk = self.kind(self.stage, self.stage.script(self.kind.step))
        await self.begin()
        await self.carry_on()

    async def begin(self) -> None:
        """For a step that has something to set up."""
        return

    async def snapshot(self, keep: str = "") -> str:
        """Shows the page as it is now, as every tool does. Of a large page, lines with the word `keep` are kept."""
        self._keep = keep
        return ""

    async def click(self, ref: str) -> str:
        """Presses a tab, a menu, a link or a notice's close button. It can send nothing but reads."""
        stage, walk, control = self.stage, self.walk, control_at(await self.node(ref))
        self.refuse_click(control)
        before, kept = stage.now(), len(walk.trail.actions)
        click = Action(click=UNNAMED, optional=walk.obstacles.is_closer(control))
        with self.clicking():
            await walk.act(click, control, Purpose.OTHER, added=True)
            await stage.screen.look(THOROUGH)
        self.refuse_if_held_back(before)
        if not stage.calls_since(before) and _shown(before.view) == _shown(stage.view):
            del walk.trail.actions[kept:]
            raise Refused("That changed nothing.")
        stage.raise_if_explained(before)
        await self.carry_on()
        return "Pressed."

    def refuse_click(self, control: Node) -> None:
        refuse_if_harmful(self.walk, control)
        refuse_if_about_a_row(self.walk, control)

    @contextmanager
    def clicking(self) -> Iterator[None]:
        with self.stage.gate.only_reads():
            yield

    def refuse_if_held_back(self, before: Moment) -> None:
        gate = self.stage.gate
        calls = [each for each in gate.exchanges[before.exchanges :] if each.passage is Passage.BLOCKED]
        if any(gate.hosts.is_own(each.call.url) and not is_idle_traffic(each.shape) for each in calls):
            gate.objection = None
            raise Astray("That sent a request which may change something, and it was held back.")

    async def node(self, ref: str) -> Node:
        node = await self.means.sight.node(ref)
        if node is None or not node.visible:
            raise Refused("The latest page has no such ref.")
        return node

    async def field(self, ref: str) -> Node:
        node = await self.node(ref)
        if not node.is_field or node.disabled or node.type == "password":
            raise Refused("That is no field for this value.")
        return node

    def again(self, node: Node) -> Node:
        if (again := self.stage.view.again(node)) is None:
            raise Stale
        return again

    async def carry_on(self) -> None:
        left = self.walk.left
        while left and await self._by_code(*left[0]):
            del left[0]

    async def due(self, fits: Callable[[Action, Purpose], bool], otherwise: Action) -> Action:
        """The baseline's action that the model's next one stands for. Those before it are done, or let go."""
        left = self.walk.left
        if not any(fits(*each) for each in left):
            return otherwise
        while not fits(*left[0]):
            action, purpose = left[0]
            is_fixed_choice = action.showing and not chooses_car(action) and not chooses_coupon(action)
            if action.optional:
                self.walk.trail.keep(action, was=action)
            elif (
                (action.fill or is_fixed_choice)
                and not await self._by_code(action, purpose)
                and is_fixed_choice
            ):
                raise Refused(
                    f"The page does not offer the choice of {action.showing}, which has to come first."
                )
            del left[0]
        return left.pop(0)[0]

    async def _by_code(self, action: Action, purpose: Purpose) -> bool:
        walk = self.walk
        if purpose in _POINTED_AT or chooses_car(action) or chooses_coupon(action) or action.commits:
            return False
        if not (action.optional or await walk.is_in_sight(action, purpose)):
            return False
        await walk.steadily(lambda: walk.perform(action, purpose))
        return True

    def _guarded(self, tool: Tool) -> Tool:
        @wraps(tool)
        async def guarded(**arguments: str) -> str:
            try:
                with self.job.span("tool", f"agent.{tool.__name__}"):
                    said = await tool(**arguments)
            except (Refused, Lost, Stale) as refusal:
                said = await self._refuse(tool.__name__, refusal)
            return said if self.done else await self._with_page(said)

        return guarded

    async def _refuse(self, tool: str, refusal: Exception) -> str:
        why = str(refusal) or "The page changed before that could be done."
        self.job.note("action_refused", f"{tool}: {why}")
        self._refusals += 1
        if self._refusals >= MAX_REFUSALS:
            raise Stuck(f"Code refused {MAX_REFUSALS} of its actions.")
        if type(refusal) is Refused:
            return f"Refused. {why}"
        await self.start()
        return f"Refused. {why} The step has started again."

    async def _with_page(self, said: str) -> str:
        return f"{self.job.redact(said, keep_plate=self.job.ticket.plate)}\n{await self.means.sight.page(self._keep)}"


def stuck(reply: StepReply | None) -> Stuck:
    if reply and reply.status == "stuck":
        return Stuck(f"It gave up: {reply.reason}")
    return Stuck("It claimed to be done, and code saw otherwise.")


def typing(template: str) -> Action:
    return Action.model_validate({"fill": UNNAMED, "with": template})


def _shown(view: View) -> set[object]:
    return {(node.key, node.flags) for node in view.elements if node.visible}
