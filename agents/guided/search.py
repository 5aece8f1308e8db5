"""The search agent's tools. Code types the plate and compares it."""

from contextlib import suppress

from agents.guards.counsel import Tool
from agents.guided.pressing import Refused, control_at, refuse_if_about_a_row, refuse_if_harmful
from agents.guided.task import Astray, StepReply, Task, stuck, typing
from baselines.actions import Action
from domain.errors import Lost
from domain.visits import Visit
from tools.browser.screen import THOROUGH
from tools.browser.steps.search import SearchWalk
from tools.browser.trail import UNNAMED
from tools.calls import Call
from tools.matching.cars import CarRow, car_rows, find_car_list, plate_holders
from tools.matching.dom import Node
from tools.matching.keypad import find_keypad
from tools.matching.purpose import Purpose, chooses_car
from tools.matching.rows import innermost, is_marked_row, lists_of, rows_around, way_into


class PointedSearch(SearchWalk):
    @property
    def visit(self) -> Visit | None:
        return self._visit


class SearchTask(Task[PointedSearch]):
    kind = PointedSearch
    _searched = False

    @property
    def tools(self) -> list[Tool]:
        return [self.click, self.search, self.choose_car]

    async def begin(self) -> None:
        stage, self._searched = self.stage, False
        stage.listed_cars, stage.before_pick, stage.search_began = [], None, stage.now()

    async def search(self, field_ref: str, button_ref: str) -> str:
        """Types the plate into the field and presses the button. Leave `button_ref` empty to press Enter."""
        stage, walk = self.stage, self.walk
        if self._searched:
            raise Refused("The search has been made.")
        field = await self.node(field_ref)
        button = control_at(await self.node(button_ref)) if button_ref else None
        keys = find_keypad(stage.view)
        by_keypad = bool(keys) and ("readonly" in field.attrs or field in keys.values())
        if not by_keypad:
            await self.field(field_ref)
        if button:
            refuse_if_harmful(walk, button)
            refuse_if_about_a_row(walk, button)

        began = stage.search_began = stage.now()
        with self.means.sentry.expecting(self._carries_plate):
            await self._type_plate(None if by_keypad else field)
            action = await self.due(lambda _, purpose: purpose is Purpose.SEARCH, Action(click=UNNAMED))
            await walk.form.set_entry_date()
            if button:
                await walk.act(
                    action if action.click else Action(click=UNNAMED), self.again(button), Purpose.SEARCH
                )
            elif not by_keypad:
                await walk.press_enter(Purpose.SEARCH)
            await stage.screen.look(THOROUGH)
        stage.raise_if_explained(began)
        asked = any(self._carries_plate(each.call) for each in stage.calls_since(began))
        if not asked and not any(not began.view.showed(node) for node in self._our_plates()):
            stage.gate.objection = None
            raise Astray("That did not search for the plate.")
        self._searched = True
        await self.carry_on()
        if not (self.means.every_step and len(self._listed()) > 1):
            with suppress(Lost):
                await walk.steadily(lambda: walk.perform(self._pick, Purpose.OTHER))
                await self._move_on()
        return "The car is selected." if walk.visit else "Searched."

    async def choose_car(self, ref: str) -> str:
        """Selects the car: give its row in the results, or the control in that row that opens it."""
        walk, node = self.walk, await self.node(ref)
        if not self._searched or walk.visit:
            raise Refused("A car is chosen once, after the search.")
        known = car_rows(innermost(await walk.picker.rows_of(self._pick))) or []
        cars = (
            known if any(car.row.holds(node) for car in known) else self._listed() or self._list_around(node)
        )
        car = next((car for car in cars if car.row.holds(node) or node is car.row.closest("select")), None)
        if car is None or car.plate != self.job.ticket.plate:
            raise Refused("That is not the ticket's car among the results.")
        action = await self._naming(node, car, cars)
        with self.means.sentry.expecting(lambda _: action == self._pick):
            await walk.choose(action, cars)
        await self._move_on()
        return "The car is selected."

    async def finish(self, reply: StepReply | None) -> Visit:
        if self.walk.visit is None:
            raise stuck(reply)
        return self.walk.visit

    @property
    def _pick(self) -> Action:
        picks = (action for action in self.walk.script.actions if chooses_car(action))
        return next(picks, Action(pick=UNNAMED, showing="{plate}"))

    async def _naming(self, node: Node, car: CarRow, cars: list[CarRow]) -> Action:
        """The model's word for what opens a row counts only where code sees no way into it."""
        if way_into(car.row, car.holder) or node is car.row or not node.is_button:
            return self._pick
        refuse_if_harmful(self.walk, node)
        return await self.walk.trail.name_pick(self._pick, [each.row for each in cars], car.row, node)

    async def _type_plate(self, field: Node | None) -> None:
        action = await self.due(lambda _, purpose: purpose is Purpose.PLATE, typing("{plate_last4}"))
        if field:
            await self.walk.act(
                action if action.fill else typing(action.template), self.again(field), Purpose.PLATE
            )
        else:
            keypad = Action.model_validate({"keypad": UNNAMED, "with": "{plate_last4}"})
            await self.walk.perform(action if action.keypad else keypad, Purpose.PLATE)

    async def _move_on(self) -> None:
        await self.due(lambda action, _: chooses_car(action), self._pick)
        await self.carry_on()
        self.done = not self.walk.left

    def _carries_plate(self, call: Call) -> bool:
        digits = self.job.ticket.plate[-4:]
        return any(value.endswith(digits) for values in call.values.values() for value in values)

    def _our_plates(self) -> list[Node]:
        holders = plate_holders(self.stage.view)
        return [node for node, plate in holders.items() if plate == self.job.ticket.plate and node.visible]

    def _listed(self) -> list[CarRow]:
        cars = find_car_list(self.stage.view, self.job.ticket.plate, self.stage.search_began.view)
        return cars if any(car.plate == self.job.ticket.plate for car in cars) else []

    def _list_around(self, node: Node) -> list[CarRow]:
        """Every row of the list is compared, so that a second visit of the car cannot be passed over."""
        before = self.stage.search_began.view
        holders = {
            n: plate
            for n, plate in plate_holders(self.stage.view).items()
            if n.visible and not before.showed(n)
        }
        rows = rows_around(holders, lambda each: is_marked_row(each) or each.holds(node))
        lists = [rows for rows in lists_of(rows.values()) if any(row.holds(node) for row in rows)]
        return car_rows(lists[0]) or [] if lists else []
