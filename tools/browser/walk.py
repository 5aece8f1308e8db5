"""Walks one step: replays each action where it still fits, and heals it where it does not."""

from collections.abc import Awaitable, Callable
from typing import ClassVar, TypeVar
from urllib.parse import quote, urljoin

from baselines.actions import Action
from baselines.recorded import Script
from domain.diagnosis import Step
from domain.errors import Lost, Stop
from domain.outcome import Reason
from tools.browser.hands import Stale
from tools.browser.keypad import KeypadEntry
from tools.browser.obstacles import Obstacles
from tools.browser.picking import Picker
from tools.browser.screen import THOROUGH
from tools.browser.screenshot import take_screenshot
from tools.browser.stage import Stage
from tools.browser.trail import UNNAMED, Trail
from tools.matching.controls import Wanted, can_be, candidates, is_unchanged, likeliest, winner
from tools.matching.dom import Node
from tools.matching.fingerprint import form_of
from tools.matching.keypad import find_keypad
from tools.matching.layers import declining, prompt_around
from tools.matching.openers import is_open
from tools.matching.purpose import Purpose, purposes_of
from tools.matching.rows import holders_of, is_harmless

Done = TypeVar("Done")
_STALE_TRIES = 6
_SUBMITS = (Purpose.SIGN_IN, Purpose.SEARCH)
_DISPENSABLE = (Purpose.MEMO, Purpose.DATE, Purpose.QUANTITY)


class Walk:
    """Each step's own walk adds what is particular to it."""

    step: ClassVar[Step]
    trail_kind: ClassVar[type[Trail]] = Trail

    def __init__(self, stage: Stage, script: Script, *, heals: bool = True) -> None:
        stage.gate.step = self.step
        self.stage, self.job, self.script = stage, stage.job, script
        self.trail = self.trail_kind(stage, self.step, script)
        self.obstacles = Obstacles(stage, self.trail, heals=heals)
        self.picker = Picker(self)
        self.left = list(zip(script.actions, purposes_of(self.step, script.actions), strict=True))
        self.last_field: Node | None = None
        self.last_touched: Node | None = None
        self.touched: set[tuple[str, int]] = set()

    def walked(self) -> Script:
        return self.trail.script([action for action, _ in self.left])

    @property
    def is_at_last_action(self) -> bool:
        return all(action.optional for action, _ in self.left[1:])

    async def recorded(self, work: Awaitable[Done]) -> Done:
        """Does this walk's work, and leaves in the job how the step went."""
        job, step = self.job, self.step
        with job.span("tool", f"browser.{step}"):
            try:
                done = await work
            except Stop as stop:
                # A read that fails after the write does not unlearn what the read before it found.
                if step not in job.finished or isinstance(stop, Lost):
                    job.walked[step] = self.walked()
                    job.finished.discard(step)
                raise
        job.walked[step] = self.walked()
        job.finished.add(step)
        if self.trail.repaired:
            await take_screenshot(self.stage)
        return done

    async def perform_all(self) -> None:
        while self.left:
            await self.steadily(lambda: self.perform(*self.left[0]))
            del self.left[0]

    async def steadily(self, work: Callable[[], Awaitable[Done]]) -> Done:
        """Work that met an element which had gone has done nothing, and begins again."""
        for _ in range(_STALE_TRIES):
            try:
                return await work()
            except Stale:
                await self.stage.screen.changed(0.1)
                await self.stage.screen.look(THOROUGH)
        raise Stop(Reason.SITE_DOWN, "The page keeps changing under the mouse.")

    async def perform(self, action: Action, purpose: Purpose) -> None:
        if action.goto is not None:
            await self.stage.go(
                urljoin(self.job.site.url, self.job.fill(action.goto, lambda v: quote(v, safe="")))
            )
            self.trail.keep(action, was=action)
        elif action.optional:
            await self._perform_if_there(action, purpose)
        elif action.keypad:
            await KeypadEntry(self, action, purpose).enter()
        elif action.showing:
            await self.picker.choose_by_name(action)
        elif node := await self.locate(action, purpose):
            await self.act(action, node, purpose)
        else:
            await self.do_without(action, purpose)

    def wanted(self, action: Action, purpose: Purpose) -> Wanted:
        near = self.last_touched and self.stage.view.again(self.last_touched)
        taken = self.touched if action.fill else ()
        return Wanted(
            purpose,
            action.verb,
            action.target,
            self.job.generalize,
            self.trail.prints.get(action.target),
            near,
            taken,
        )

    def is_eligible(self, node: Node, purpose: Purpose) -> bool:
        """For healing. A step may rule more out."""
        return not node.disabled and node.drawn

    async def probe(self, action: Action, purpose: Purpose, heal: bool) -> Node | None:
        wanted = self.wanted(action, purpose)
        matched = [node for node in await self.trail.find(action.target, action.frame) if node.drawn]
        if self.stage.capturing:
            return next((node for node in matched if can_be(node, wanted)), None)
        # A button of another form is not the one for the field that we have just had to find again.
        form = form_of(wanted.near) if wanted.near and self.trail.repaired and purpose in _SUBMITS else None
        if same := [
            node
            for node in matched
            if is_unchanged(node, wanted) and (not form or form_of(node) in (form, None))
        ]:
            return None if same[0].disabled and not heal else same[0]
        if not heal:
            return None
        if action.press and self.last_field and (field := self.stage.view.again(self.last_field)):
            return field
        matched = [node for node in await self.stage.screen.matches(action.target) if can_be(node, wanted)]
        pool = [node for node in (*candidates(self.stage.view, wanted), *matched) if node.visible]
        if form and any(form_of(node) is form for node in pool):
            pool = [node for node in pool if form_of(node) in (form, None)]
        pool = [node for node in pool if self.is_eligible(node, purpose)]
        if purpose is Purpose.OTHER and wanted.print and wanted.print.name:
            # A tab or a link is known by its words. Its place may have gone to a new neighbour.
            pool = [node for node in pool if is_unchanged(node, wanted)] or pool
        best = winner(pool, wanted, matched)
        # The control itself, out of sight, beats a look-alike in sight.
        return (
            None
            if best and not is_unchanged(best, wanted) and await self._out_of_sight(wanted, matched)
            else best
        )

    def guess(self, action: Action, purpose: Purpose) -> Node | None:
        """The harmless button that is most like the recorded one, though it does not say what it is for."""
        wanted = self.wanted(action, purpose)
        shown = [n for n in candidates(self.stage.view, wanted) if n.visible and n.key not in self.touched]
        usable = [n for n in shown if self.is_eligible(n, purpose) and is_harmless(n) and not declining(n)]
        # The password would go wherever the button sends it.
        return likeliest(usable, wanted) if action.click and purpose is not Purpose.SIGN_IN else None

    async def locate(self, action: Action, purpose: Purpose) -> Node | None:
        async def hidden() -> Node | None:
            wanted, matched = self.wanted(action, purpose), await self.stage.screen.matches(action.target)
            pool = [node for node in candidates(self.stage.view, wanted) if not node.visible]
            return await self._out_of_sight(wanted, matched) or winner(pool, wanted, matched)

        async def enough() -> bool:
            wanted, matched = self.wanted(action, purpose), await self.stage.screen.matches(action.target)
            is_hidden = (
                await hidden() if purpose in _DISPENSABLE else await self._out_of_sight(wanted, matched)
            )
            if purpose is Purpose.SEARCH and await self.is_next_in_sight():
                return True
            return await self.can_do_without(action, purpose) and not (
                is_hidden and purpose is not Purpose.APPLY
            )

        return await self.obstacles.seek(
            lambda heal: self.probe(action, purpose, heal), hidden=hidden, enough=enough
        )

    async def act(self, action: Action, node: Node, purpose: Purpose, *, added: bool = False) -> None:
        """Does the action on this node, and keeps it in the trail."""
        stage = self.stage
        if not action.click:
            node = await self.obstacles.uncover(node)
        if action.fill and "readonly" in node.attrs and purpose is Purpose.PLATE and find_keypad(stage.view):
            return await KeypadEntry(self, action, purpose).enter()
        named = await self.trail.name(action, node)
        if action.fill:
            await stage.hands.fill(node, self.text_for(action, node), secret=purpose is Purpose.PASSWORD)
            self.last_field = node
        elif action.press:
            self.obstacles.moment = stage.now()
            await stage.hands.press(node, self.job.fill(action.template))
        elif not (purpose is Purpose.OTHER and is_open(node)):
            await self.press(node)
        self.note_touched(node)
        self.trail.keep(named, node, was=None if added else action)
        return None

    def note_touched(self, node: Node) -> None:
        self.last_touched = node
        self.touched.add(node.key)

    async def press(self, node: Node, *, twice: bool = False) -> None:
        if not self.obstacles.may_press(node):
            prompt = prompt_around(node) or node
            self.stage.questions.decline(prompt.prose)
            raise Stop(Reason.QUESTION_DECLINED, f"The site asks something else: {prompt.prose[:200]}")
        self.obstacles.moment = self.stage.now()
        await self.obstacles.click(node, twice=twice)

    def text_for(self, action: Action, field: Node) -> str:
        return self.job.fill(action.template)

    async def can_do_without(self, action: Action, purpose: Purpose) -> bool:
        if purpose in _SUBMITS:
            return self.last_field is not None or (
                purpose is Purpose.SEARCH and await self.is_next_in_sight()
            )
        if purpose is Purpose.PLATE:
            return bool(find_keypad(self.stage.view))
        if action.fill:
            return (
                purpose in _DISPENSABLE
                and (purpose is not Purpose.QUANTITY or self.job.units == 1)
                and await self.is_next_in_sight()
            )
        return purpose is Purpose.OTHER and await self.is_next_in_sight()

    async def is_next_in_sight(self) -> bool:
        """So that an action which only led to the next is not missed when it goes."""
        following = next(((a, p) for a, p in self.left[1:] if not a.optional), None)
        return following is not None and await self.is_in_sight(*following)

    async def is_in_sight(self, action: Action, purpose: Purpose) -> bool:
        if action.keypad:
            return bool(find_keypad(self.stage.view))
        if action.showing:
            return any(node.visible for node in holders_of(self.stage.view, self.job.fill(action.showing)))
        return action.goto is not None or await self.probe(action, purpose, True) is not None

    async def do_without(self, action: Action, purpose: Purpose) -> None:
        if self.stage.capturing or not (
            await self.can_do_without(action, purpose) or self._only_led_on(action, purpose)
        ):
            raise self.missing(action)
        if purpose is Purpose.PLATE:
            await KeypadEntry(self, action, purpose).enter()
        elif purpose is Purpose.SIGN_IN or (purpose is Purpose.SEARCH and not await self.is_next_in_sight()):
            await self.press_enter(purpose)
        else:
            self.trail.note_repair(f"{action} is no longer needed")

    async def press_enter(self, purpose: Purpose) -> None:
        filled = next(each for each in reversed(self.trail.actions) if each.fill)
        # Typing may have drawn the field anew.
        if not (
            field := next((n for n in await self.trail.find(filled.target, filled.frame) if n.visible), None)
        ):
            raise self.missing(self.left[0][0])
        enter = Action.model_validate({"press": filled.target, "with": "Enter", "frame": filled.frame})
        await self.act(enter, field, purpose, added=True)

    async def submit(self, action: Action, purpose: Purpose) -> None:
        """A button can give way to Enter, and Enter to a button, while the old one stays and does nothing."""
        stage, before = self.stage, self.stage.now()
        await Walk.perform(self, action, purpose)
        if stage.capturing or not self.last_field or not await stage.did_nothing(before):
            return
        if stage.gate.exchanges[before.exchanges :]:
            return  # It did send something, which the gate held back.
        if purpose is Purpose.SEARCH and await self.is_next_in_sight():
            return  # The typing has searched.
        idle, click = self.trail.actions.pop(), Action(click=UNNAMED)
        if idle.click:
            await self.press_enter(purpose)
        elif button := await self.probe(click, purpose, True) or self.guess(action, purpose):
            await self.act(click, button, purpose, added=True)
        if not stage.calls_since(before) and not stage.said_since(before):
            self.trail.actions = [
                each for each in self.trail.actions if each.fill or each.keypad or each in self.script.actions
            ]
            self.trail.actions += [] if idle in self.trail.actions else [idle]

    def missing(self, action: Action) -> Stop:
        if objection := self.stage.gate.objection:
            self.job.note("held_back", str(objection))
        return self.stage.lost(f"In {self.step}, nothing on the page answers to {action}.", str(action))

    async def _perform_if_there(self, action: Action, purpose: Purpose) -> None:
        found = [node for node in await self.trail.find(action.target, action.frame) if node.drawn]
        if action.showing or action.keypad:
            if found:
                await Walk.perform(self, action.but(optional=False), purpose)
                self.trail.actions.pop()
            self.trail.keep(action, was=action)
            return
        wanted = self.wanted(action, purpose)
        for node in reversed(found):
            recorded_layer = wanted.print.layer if wanted.print else None
            prompt = prompt_around(node)
            same = prompt is None or self.job.generalize(prompt.prose)[:160] == recorded_layer
            fits = self.obstacles.is_closer(node) or (same and is_unchanged(node, wanted)) or not action.click
            if (fits or self.stage.capturing) and can_be(node, wanted) and self.obstacles.may_press(node):
                await self.act(action, node, purpose)
                return
        # A closer that an earlier repair added stays until a new session shows that its notice has gone.
        written = self.job.baseline.script(self.job.ticket.site, self.step).actions
        if action in written or self.step != "login":
            self.trail.keep(action, was=action)
            self.obstacles.unused.append(action)

    def _only_led_on(self, action: Action, purpose: Purpose) -> bool:
        """A link or a drop-down's head. What comes next can look for its own way there."""
        recorded = self.trail.prints.get(action.target)
        is_plain = recorded is not None and recorded.role not in ("radio", "checkbox") and not recorded.layer
        return (
            purpose is Purpose.OTHER and bool(action.click) and is_plain and not self.stage.gate.coupon_chosen
        )

    async def _out_of_sight(self, wanted: Wanted, matched: list[Node]) -> Node | None:
        return next((node for node in matched if not node.visible and is_unchanged(node, wanted)), None)
