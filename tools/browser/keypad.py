"""Enters a value on an on-screen keypad. A keypad may have become a field, or a field a keypad."""

from functools import partial
from typing import TYPE_CHECKING

from baselines.actions import Action
from tools.browser.hands import Stale
from tools.browser.trail import UNNAMED
from tools.matching.dom import Node
from tools.matching.keypad import find_keypad, keys_of
from tools.matching.purpose import Purpose

if TYPE_CHECKING:
    from tools.browser.walk import Walk


class KeypadEntry:
    def __init__(self, walk: "Walk", action: Action, purpose: Purpose) -> None:
        self._walk, self._stage, self._action, self._purpose = walk, walk.stage, action, purpose
        # Digits cannot spell a whole plate.
        self._value = "{plate_last4}" if action.fill and purpose is Purpose.PLATE else action.template
        self._text = walk.job.fill(self._value)

    async def enter(self) -> None:
        walk, action = self._walk, self._action
        if keys := await walk.obstacles.seek(self._keys, hidden=self._hidden, enough=self._has_field):
            await self._press_all(keys)
        elif field := await self._field():
            await walk.act(self._as("fill", action.target, action.frame), field, self._purpose)
        else:
            raise walk.missing(action)

    async def _press_all(self, keys: dict[str, Node]) -> None:
        stage, trail, action = self._stage, self._walk.trail, self._action
        first = keys[self._text[0]]
        if self._purpose is Purpose.PASSWORD and not stage.gate.hosts.is_own(first.pane.url):
            raise stage.moved_to(first.pane.url)
        frame = await trail.frame_for(first, action.frame)
        fits = action.keypad and set(keys.values()) <= set(await trail.find(action.target, frame))
        selector = action.target if fits else stage.selectors.of_rows(list(keys.values()))
        for letter in self._text:
            await self._walk.steadily(partial(self._press, letter))
        trail.keep(self._as("keypad", selector, frame), was=action)

    async def _press(self, letter: str) -> None:
        """Some keypads shuffle after each key."""
        if not (keys := await self._keys(True)):
            raise Stale
        await self._walk.obstacles.click(keys[letter])
        self._walk.last_touched = keys[letter]

    async def _keys(self, heal: bool) -> dict[str, Node] | None:
        matched = await self._walk.trail.find(self._action.target, self._action.frame)
        keys = keys_of(node for node in matched if node.drawn)
        if heal and not set(self._text) <= keys.keys():
            keys = find_keypad(self._stage.view)
        return keys if set(self._text) <= keys.keys() else None

    async def _hidden(self) -> Node | None:
        return next(iter(find_keypad(self._stage.view, hidden=True).values()), None)

    async def _field(self) -> Node | None:
        found = await self._walk.probe(self._as("fill", UNNAMED, None), self._purpose, True)
        return found if self._action.keypad and found and "readonly" not in found.attrs else None

    async def _has_field(self) -> bool:
        return await self._field() is not None

    def _as(self, verb: str, selector: str, frame: str | None) -> Action:
        return Action.model_validate({verb: selector, "with": self._value, "frame": frame})
