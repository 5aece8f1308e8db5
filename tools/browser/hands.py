"""Presses and types as a person would, and looks at what came of it."""

from contextlib import suppress
from itertools import takewhile

from playwright.async_api import Error as PlaywrightError

from tools.browser.screen import Screen
from tools.matching.dom import Node


class Stale(Exception):
    """The element went or moved before anything reached it. Look again."""


class Covered(Exception):
    def __init__(self, cover: Node) -> None:
        self.cover = cover


class Hands:
    def __init__(self, screen: Screen) -> None:
        self._screen = screen

    async def reach(self, node: Node, *, press: bool = False) -> tuple[float, float] | None:
        """The point at which the mouse would hit the node. None where only its label or wrapper takes it."""
        point, holder = await self._screen.tell(node, "aim", press=press), node
        while point and "x" in point and (host := holder.pane.host):
            point, holder = await self._screen.tell(host, "through", x=point["x"], y=point["y"]), host
        if point is None:
            raise Stale
        if "x" in point:
            return point["x"], point["y"]
        cover = holder.pane.by_id.get(point["cover"])
        label = cover and cover.closest("label")
        is_backdrop = cover is not None and cover.tag in ("html", "body")
        if (point["passive"] and not (is_backdrop and node.drawn and min(node.box[2:]) > 4)) or (
            label and node.is_choice
        ):
            return None
        if cover is None:
            raise Stale
        raise Covered(cover)

    async def click(self, node: Node, *, twice: bool = False) -> None:
        if point := await self.reach(node, press=True):
            # A click that closes its own window is reported as a failure, though it landed.
            with suppress(PlaywrightError):
                await self._screen.frame_of(node).page.mouse.click(*point, click_count=1 + twice)
        else:
            await self._screen.tell(node, "activate")
        await self._screen.look()
        if self._screen.missed:
            raise Stale

    async def fill(self, node: Node, text: str, *, secret: bool = False) -> None:
        screen = self._screen
        if len(text) > 1 and len(boxes := _letter_boxes(node)) == len(text):
            for box, letter in zip(boxes, text, strict=True):
                await self.fill(box, letter, secret=secret)
            return
        arrivals, details = screen.session.wire.arrivals, screen.standing_of(node)
        done = await screen.tell(node, "fill", text=text, secret=secret, **details)
        if done == "same" and arrivals == screen.session.wire.arrivals and not screen.session.wire.busy:
            node.data = "*" if secret else text
        else:
            # Typing that loads another page takes its answer with it.
            await self._then_look(done or arrivals != screen.session.wire.arrivals)

    async def choose(self, option: Node) -> None:
        # A change that navigates takes the answer with it, so the look decides whether it was made.
        await self._screen.tell(option, "choose")
        await self._screen.look()

    async def press(self, node: Node, key: str) -> None:
        if focused := await self._screen.tell(node, "focus"):
            with suppress(PlaywrightError):
                await self._screen.frame_of(node).page.keyboard.press(key)
        await self._then_look(focused)

    async def escape(self, near: Node) -> None:
        await self._screen.frame_of(near).page.keyboard.press("Escape")
        await self._screen.look()

    async def _then_look(self, done: bool | None) -> None:
        await self._screen.look()
        if not done:
            raise Stale


def _letter_boxes(first: Node) -> list[Node]:
    """A field can be drawn as one box for each digit."""
    fields = (node for node in first.pane.nodes[first.index :] if node.is_field and node.visible)
    return list(takewhile(lambda node: node.attr("maxlength") == "1", fields))
