"""A click on a car's row may no longer open it. This finds the press that does."""

from baselines.actions import Action
from domain import messages
from tools.browser.stage import Moment
from tools.browser.steps.search_results import SearchResults
from tools.browser.trail import UNNAMED
from tools.browser.walk import Walk
from tools.matching.cars import CarRow
from tools.matching.dom import Node
from tools.matching.fingerprint import name_of
from tools.matching.layers import declining, prompt_around
from tools.matching.purpose import OPENS_ROW, SAYS, YES, Purpose, says_only
from tools.matching.rows import innermost, is_harmless, menu_entry, way_into

_BESIDE_THE_LIST = 30  # In nodes.


class CarOpening:
    def __init__(self, walk: Walk, results: SearchResults) -> None:
        self._walk, self._stage, self._trail, self._results = walk, walk.stage, walk.trail, results

    async def follow(self, pick: Action, car: CarRow, pressed: Node, before: Moment) -> None:
        stage, label = self._stage, pressed.closest("label")
        is_last = self._walk.is_at_last_action
        if is_last and not stage.calls_since(before):
            await self._choose_in_menu(before)
        only_marks = pressed.is_choice or bool(label and any(node.is_choice for node in label.subtree()))
        leads_on = not is_last if only_marks else pressed.is_control
        if not leads_on and await stage.did_nothing(before):
            await self._insist(pick, car, None if only_marks else pressed, before)
        if is_last and any(map(messages.asks_which_car, stage.said_since(before))):
            await self._say_that_it_is_ours()

    def new_button(self) -> Node | None:
        """The one button beside the list that came with it, or that the pick has enabled."""
        earlier = self._results.before.view
        return _only(
            [
                n
                for n in self._buttons()
                if not ((was := earlier.again(n)) and was.visible and not was.disabled)
            ]
        )

    async def _insist(self, pick: Action, car: CarRow, pressed: Node | None, before: Moment) -> None:
        stage, view = self._stage, self._stage.view
        own = way_into(car.row, car.holder)
        if pressed and own and own is not pressed and own.is_control and view.again(own):
            return await self._pick_again(pick, car.row, own)
        if (
            not self._walk.is_at_last_action
            or stage.script("check").actions
            or self._results.offers_coupons()
        ):
            return None
        if button := self.new_button():
            return await self._press(button)
        if pressed and view.again(car.row) and not pick.twice:
            kept = self._trail.actions[-1]
            await self._pick_again(pick.but(twice=True), car.row, car.row)
            if not await stage.did_nothing(before):
                return self._trail.note_repair(f"{pick} needs a double click")
            self._trail.actions[-1] = kept
        if button := _only([node for node in self._buttons() if says_only(name_of(node), OPENS_ROW)]):
            with stage.gate.only_reads():
                await self._press(button)
        return None

    async def _pick_again(self, pick: Action, row: Node, target: Node) -> None:
        view = self._stage.view
        self._trail.actions.pop()
        await self._walk.picker.select(
            pick, view.all_again(self._stage.listed_cars), *view.all_again([row, target])
        )

    async def _choose_in_menu(self, before: Moment) -> None:
        new = [node for node in self._stage.view.controls if node.visible and not before.view.showed(node)]
        if (entry := menu_entry(new)) and not self._results.offers_coupons():
            await self._press(entry)

    async def _say_that_it_is_ours(self) -> None:
        for node in self._stage.view.controls:
            prompt = prompt_around(node) if node.visible and YES.search(node.text) else None
            if prompt and self._stage.questions.is_about_our_car(prompt.prose):
                await self._press(node)
                return

    async def _press(self, button: Node) -> None:
        await self._walk.act(Action(click=UNNAMED), button, Purpose.OTHER, added=True)

    def _buttons(self) -> list[Node]:
        """Harmless ones just above or below the list, while no car is open."""
        view = self._stage.view
        if not (rows := view.all_again(self._stage.listed_cars)) or self._results.offers_coupons():
            return []
        first, last = rows[0], rows[-1]
        beside = [
            node
            for node in view.controls
            if node.pane is first.pane
            and (
                0 < first.index - node.index < _BESIDE_THE_LIST
                or 0 <= node.index - last.end < _BESIDE_THE_LIST
            )
        ]
        return [node for node in innermost(beside) if node.key not in self._walk.touched and _may_open(node)]


def _may_open(button: Node) -> bool:
    name = name_of(button)
    is_other = name.isdecimal() or SAYS[Purpose.SEARCH].search(name) or button.closest("th", "thead")
    usable = button.visible and not (button.disabled or button.is_choice or declining(button))
    return usable and not is_other and is_harmless(button)


def _only(buttons: list[Node]) -> Node | None:
    return buttons[0] if len(buttons) == 1 else None
