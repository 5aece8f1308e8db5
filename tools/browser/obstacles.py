"""Gets past what stands between a step and its control: notices, nags and spinners."""

import re
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from time import monotonic
from typing import TypeVar

from baselines.actions import Action
from domain import messages
from domain.errors import Stop
from domain.outcome import Reason
from tools.browser.hands import Covered, Stale
from tools.browser.screen import PATIENT, THOROUGH
from tools.browser.stage import Stage
from tools.browser.trail import UNNAMED, Trail
from tools.browser.unfolding import Unfolding
from tools.matching.controls import text_likeness
from tools.matching.dom import Node
from tools.matching.history import LOADING
from tools.matching.layers import (
    asks,
    closers,
    declining,
    is_backdrop,
    layer_of_cover,
    open_layers,
    prompt_around,
)
from tools.matching.purpose import BACK

Found = TypeVar("Found")
# Looks for something on the present view. It is told whether it may heal.
Probe = Callable[[bool], Awaitable[Found | None]]
_MAX_OBSTACLES = 14
_SPINNER_SECONDS = 12
_LAST_CHANCE_SECONDS = 0.8
_NAG = messages.words(
    rf"{messages.PASSWORD_CHANGE.pattern}|{messages.TERMS.pattern}|공지|안내|알림|이벤트|설문|notice|announce|what's new|survey"
)


class NotAtOnce(Exception):
    """A walk that may not heal did not find something where it should be."""


class Obstacles:
    def __init__(self, stage: Stage, trail: Trail, *, heals: bool) -> None:
        self._stage = stage
        self._trail = trail
        self.tried: set[tuple[str, int]] = set()
        self.off_limits: list[Node] = []  # Rows in which a press would choose, and not open.
        self.moment = stage.now()  # Of the last action.
        self._heals = heals
        self.unused: list[Action] = []  # Optional actions that found nothing to press.

    async def seek(
        self,
        probe: Probe[Found],
        *,
        hidden: Callable[[], Awaitable[Node | None]] | None = None,
        topic: re.Pattern[str] | None = None,
        enough: Callable[[], Awaitable[bool]] | None = None,
    ) -> Found | None:
        """With `hidden`, tabs and menus are tried too. `enough` says that the step can go on without it."""
        stage = self._stage
        if (found := await probe(False)) is not None:
            return found
        self.require_healing()
        await stage.screen.look(THOROUGH)
        unfolding = Unfolding(self, stage, self._trail)
        waited = False
        last_chance = monotonic() + 60
        while monotonic() < last_chance + _LAST_CHANCE_SECONDS:
            if (found := await probe(not stage.capturing)) is not None:
                unfolding.keep_what_worked()
                return found
            stage.raise_if_explained(self.moment)
            if not waited:
                waited = True
                if await self._wait_for_timers() | await self._wait_for_spinner():
                    continue
            if enough and not stage.capturing and await enough():
                unfolding.keep_what_worked()
                return None
            if await self.clear_screen():
                continue
            if hidden and not stage.capturing and await unfolding.open_one(await hidden(), topic):
                continue
            last_chance = min(last_chance, monotonic())
            if not await stage.screen.changed(_LAST_CHANCE_SECONDS):
                break
            await stage.screen.look(THOROUGH)
        stage.raise_if_broken_page(self.moment)
        return None

    def require_healing(self) -> None:
        if not self._heals:
            raise NotAtOnce

    async def click(self, node: Node, *, twice: bool = False) -> None:
        """Raises `Stale` if clearing the way took the node with it."""
        await self._past_covers(node, partial(self._stage.hands.click, twice=twice))

    async def uncover(self, node: Node) -> Node:
        """A field under a notice could be filled, but a person could not, and nor could the batch go on."""
        if any(not layer.holds(node) for layer in open_layers(self._stage.view)):
            await self._past_covers(node, self._stage.hands.reach)
        return self._again(node)

    async def clear_screen(self) -> bool:
        """Closes one notice, be it a layer or a page of its own."""
        view = self._stage.view
        for layer in reversed(open_layers(view)):
            if not self._stage.is_workplace(layer) and await self._close(layer):
                return True
        if await self._press_known_closer(None):
            return True
        for pane in view.panes:
            page = pane.nodes[0] if pane.nodes and pane.visible and not pane.window else None
            few = sum(node.visible and node.pane is pane for node in view.controls) <= 12
            if (
                page
                and few
                and _NAG.search(page.prose)
                and not self._stage.shows_login()
                and await self._close(page)
            ):
                return True
        return False

    def may_press(self, node: Node) -> bool:
        prompt = prompt_around(node)
        if prompt is None or declining(node):
            return True
        if self._stage.is_workplace(prompt):
            # It names every coupon, so only what it asks counts.
            return not any(
                asks(line) and self._stage.questions.is_grave(line) for line in prompt.phrases(controls=False)
            )
        return not self._stage.questions.is_grave(prompt.prose)

    async def _past_covers(self, node: Node, act: Callable[[Node], Awaitable[object]]) -> None:
        stage, deadline = self._stage, monotonic() + _SPINNER_SECONDS
        escaped = False
        while monotonic() < deadline:
            try:
                await act(node := self._again(node))
                return
            except Covered as covered:
                layer = layer_of_cover(covered.cover, node, stage.view)
                # A screen saver, unlike a spinner, stays until it is touched.
                stays = monotonic() > deadline - _SPINNER_SECONDS + _LAST_CHANCE_SECONDS
                veil = next(filter(is_backdrop, covered.cover.ancestors()), None)
                if (
                    not layer
                    and stays
                    and veil
                    and veil.key not in self.tried
                    and not LOADING.search(veil.text)
                ):
                    layer = veil
            if layer:
                self.require_healing()
            if layer and await self._close(layer):
                continue
            if layer and escaped and not await stage.screen.changed(_LAST_CHANCE_SECONDS):
                raise self._blocked_by(layer)
            if layer and not escaped:
                escaped = True
                await stage.hands.escape(layer)
            elif not layer:
                await stage.screen.changed(0.1)
            await stage.screen.look()
            stage.raise_if_explained(self.moment)
        raise Stop(Reason.SITE_DOWN, "A layer covers the page, and does not go.")

    async def _close(self, layer: Node) -> bool:
        stage, text = self._stage, layer.prose
        if len(self.tried) > _MAX_OBSTACLES:
            return False
        if messages.TAKE_OVER.search(text) and (messages.QUESTION.search(text) or stage.gate.step == "login"):
            raise Stop(Reason.ACCOUNT_IN_USE, f"The site asks to take over another login: {text[:160]}")
        if await self._press_known_closer(layer):
            return True
        for closer in closers(layer, stage.view):
            if closer.key in self.tried or (layer.parent is None and BACK.search(closer.text)):
                continue
            action = await self._trail.name(Action(click=UNNAMED, optional=True), closer)
            if await self._press_once(closer):
                if messages.TERMS.search(text) and stage.shows_login() and stage.password_sent:
                    raise self._blocked_by(layer)  # Saying no has logged us out.
                self._keep_closer(action, closer, text)
                return True
        return False

    async def _press_known_closer(self, layer: Node | None) -> bool:
        """A notice that comes late, or comes again, is no change."""
        for action in dict.fromkeys([*self.unused, *self._stage.known_closers()]):
            for node in await self._trail.find(action.target, action.frame):
                inside = (
                    layer is None or layer.holds(node) or bool(node.pane.host and layer.holds(node.pane.host))
                )
                safe = inside and node.visible and node.key not in self.tried and self.is_closer(node)
                if safe and await self._press_once(node):
                    self.unused = [each for each in self.unused if each != action]
                    return True
        return False

    def is_closer(self, node: Node) -> bool:
        prompt = prompt_around(node)
        return bool(declining(node)) or (
            node in closers(prompt or node, self._stage.view) and (prompt is not None or not node.is_control)
        )

    async def _press_once(self, node: Node) -> bool:
        self.tried.add(node.key)
        with suppress(Stale):
            await self.click(node)
            # It may be fading, and one button can close several notices in turn.
            again = self._stage.view.again(node)
            if again and again.visible and await self._stage.screen.changed(0.05):
                await self._stage.screen.look(THOROUGH)
            again, prompt = self._stage.view.again(node), prompt_around(node)
            after = again and prompt_around(again)
            if prompt and after and after.visible and after.prose != prompt.prose:
                self.tried.discard(node.key)
        return True

    def _keep_closer(self, action: Action, closer: Node, text: str) -> None:
        trail, said = self._trail, self._stage.job.generalize(text)[:160]
        for old in self.unused:
            recorded = trail.prints.get(old.target)
            if old in trail.actions and recorded and text_likeness(recorded.layer, said) > 0.7:
                trail.actions.remove(old)
                self.unused.remove(old)
                trail.keep(action, closer, was=old)
                return
        if not self._stage.gate.write or self._stage.gate.step != "discount":
            trail.keep(action, closer)

    async def _wait_for_timers(self) -> bool:
        screen = self._stage.screen
        if any(delay <= PATIENT for delay in screen.timers.values()) and not open_layers(screen.view):
            await screen.look(PATIENT)
            return True
        return False

    async def _wait_for_spinner(self) -> bool:
        screen, deadline, waited = self._stage.screen, monotonic() + _SPINNER_SECONDS / 2, False
        while (
            any(len(line) < 30 and LOADING.search(line) for line in screen.view.lines)
            and monotonic() < deadline
        ):
            await screen.changed(deadline - monotonic())
            await screen.look(THOROUGH)
            waited = True
        return waited

    def _again(self, node: Node) -> Node:
        if (again := self._stage.view.again(node)) is None or again.text != node.text or not again.visible:
            raise Stale
        return again

    def _blocked_by(self, layer: Node) -> Stop:
        said = self._stage.job.generalize(layer.prose)[:120]
        if messages.CHALLENGE.search(said):
            return Stop(Reason.LOGIN_CHALLENGE, "The site asks for a code that only a person has.")
        return self._stage.lost(
            f"A layer blocks the work, and has no harmless way to close it: {said}",
            said,
            what="layer blocks the work",
        )
