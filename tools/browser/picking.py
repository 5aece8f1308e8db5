"""Chooses a row of a list, be it a car, a coupon or a lot."""

from typing import TYPE_CHECKING

from baselines.actions import Action
from domain.labels import showing
from tools.browser.trail import print_key
from tools.matching.dom import Node
from tools.matching.fingerprint import hint_words, name_of
from tools.matching.openers import widget_of
from tools.matching.rows import holders_of, rows_around, way_by_selector, way_into

if TYPE_CHECKING:
    from tools.browser.walk import Walk


class Picker:
    def __init__(self, walk: "Walk") -> None:
        self._walk, self._stage, self._trail = walk, walk.stage, walk.trail

    async def rows_of(self, action: Action) -> list[Node]:
        found = await self._trail.find(action.target, action.frame)
        if action.select:
            # A drop-down that a script has always drawn over is still the one to set.
            recorded = self._trail.prints.get(action.target)
            may_be_hidden = self._stage.capturing or not (recorded and recorded.clickable)
            usable = [node for node in found if node.visible or (may_be_hidden and widget_of(node))]
            return [option for node in usable for option in node.subtree() if option.tag == "option"]
        return [node for node in found if node.drawn]

    async def way_through(self, action: Action, row: Node, holder: Node) -> Node | None:
        """What to press in a row that the action's selector still matches."""
        recorded, matched = self._trail.prints.get(print_key(action)), await self.targets_in(action, row)
        generalize = self._stage.job.generalize
        if self._stage.capturing or action.select:
            return next(iter(matched), None)
        if not action.then and recorded and recorded.clickable and not (row.clickable or row.disabled):
            return way_into(row, holder) or row

        def was_named(node: Node) -> bool | None:
            if recorded is None:
                return None
            name = generalize(name_of(node))
            return name == recorded.name and bool(
                name or generalize(" ".join(hint_words(node)[:8])) == recorded.hints
            )

        return way_by_selector(row, holder, matched, was_named)

    async def select(self, action: Action, rows: list[Node], row: Node, target: Node) -> None:
        walk = self._walk
        named = await self._trail.name_pick(action, rows, row, target)
        if select := row.closest("select"):
            select = await walk.obstacles.uncover(select) if select.visible else select
            walk.obstacles.moment = self._stage.now()
            await self._stage.hands.choose(row)
        else:
            await walk.press(target, twice=action.twice)
        walk.note_touched(select or target)
        self._trail.keep(named, select or target, was=action, row=row)

    async def choose_by_name(self, action: Action) -> None:
        """A choice by a fixed name, such as the lot."""
        if not (found := await self._walk.obstacles.seek(lambda heal: self._named(action, heal))):
            raise self._walk.missing(action)
        row, target = found
        await self.select(action, [row], row, target)

    async def _named(self, action: Action, heal: bool) -> tuple[Node, Node] | None:
        value = self._stage.job.fill(action.template)

        def is_exact(row: Node) -> bool:
            shown = showing(row.phrases(), value)
            return shown is not None and not shown.attached

        exact = list(filter(is_exact, await self.rows_of(action)))
        if len(exact) == 1 and (targets := await self.targets_in(action, exact[0])):
            return exact[0], targets[0]
        if not heal:
            return None
        holders = [n for n in holders_of(self._stage.view, value) if n.in_sight]
        rows = rows_around(dict.fromkeys(holders, value), lambda node: node.tag == "option" or node.clickable)
        usable = [
            (row, target)
            for holder, row in rows.items()
            if is_exact(row) and (target := row if row.tag == "option" else way_into(row, holder))
        ]
        return usable[0] if len(usable) == 1 else None

    async def targets_in(self, action: Action, row: Node) -> list[Node]:
        inner = await self._trail.find(action.target, action.frame, action.then) if action.then else [row]
        return [node for node in inner if row.holds(node) and (node.visible or node.tag == "option")]
