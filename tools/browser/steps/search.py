"""Finds the ticket's car among those that the site lists, by its whole plate, and selects it."""

from baselines.actions import Action
from baselines.recorded import Script
from domain.visits import Visit, choose_visit
from tools.browser.hands import Stale
from tools.browser.obstacles import NotAtOnce
from tools.browser.screen import THOROUGH
from tools.browser.stage import Moment, Stage
from tools.browser.steps.car_opening import CarOpening
from tools.browser.steps.search_form import SearchForm, spelled_like
from tools.browser.steps.search_results import SearchResults
from tools.browser.trail import UNNAMED
from tools.browser.walk import Walk
from tools.matching.cars import CarRow, visit_on_page
from tools.matching.controls import fit
from tools.matching.dom import Node
from tools.matching.keypad import find_keypad
from tools.matching.layers import open_layers
from tools.matching.purpose import Purpose, chooses_car
from tools.matching.rows import ids_in, way_into


class SearchWalk(Walk):
    step = "search"

    def __init__(self, stage: Stage, script: Script, *, heals: bool = True) -> None:
        super().__init__(stage, script, heals=heals)
        self.form = SearchForm(self)
        self.other_plate_form = False  # Try the last four digits for the whole plate, or the reverse.
        self.sets_kind = False
        self._results = SearchResults(self)
        self._opening = CarOpening(self, self._results)
        self._typed: Moment | None = None
        self._visit: Visit | None = None

    async def run(self) -> Visit:
        stage = self.stage
        stage.listed_cars, stage.before_pick, stage.search_began = [], None, stage.now()
        await self.perform_all()
        if self._visit is None:
            # The baseline picks nothing, and a list may have come between since.
            pick = Action(pick=UNNAMED, showing="{plate}")
            await self.steadily(lambda: self._pick(pick))
        assert self._visit
        return self._visit

    async def run_again(self) -> Visit:
        """With no page load: from the pick if its list is still in sight, or else from the form."""
        listed = self.stage.view.all_again(self.stage.listed_cars)
        picks = [number for number, (action, _) in enumerate(self.left) if chooses_car(action)]
        if picks and listed and listed[0].visible:
            del self.left[: picks[0]]
        elif not await self.can_start_here():
            raise NotAtOnce
        return await self.run()

    async def first_control(self) -> Node | None:
        action, purpose = self._first
        if action is None or action.goto is not None or action.showing:
            return None
        if action.keypad:
            return next(iter(find_keypad(self.stage.view).values()), None)
        return await self.probe(action, purpose, not self.stage.shows_login())

    async def can_start_here(self) -> bool:
        """A field is typed over, where a keypad would add to the last number."""
        action, purpose = self._first
        if not (action and action.fill and self.script.recording.calls) or open_layers(self.stage.view):
            return False
        return await self.probe(action, purpose, False) is not None

    async def perform(self, action: Action, purpose: Purpose) -> None:
        if chooses_car(action):
            await self._submit_if_typing_did_nothing(action)
            await self._pick(action)
        elif purpose is Purpose.SEARCH and await self._typing_has_replaced(action):
            self.trail.note_repair(f"{action} is no longer needed")
        elif purpose is Purpose.SEARCH:
            await self.form.set_entry_date()
            self._results.submitted = self.stage.now()
            await self.submit(action, purpose)
        else:
            self._typed = self.stage.now() if purpose is Purpose.PLATE else self._typed
            await super().perform(action, purpose)

    async def probe(self, action: Action, purpose: Purpose, heal: bool) -> Node | None:
        found = await super().probe(action, purpose, heal)
        follows_pick = heal and action.click and not action.optional and self._visit
        return found or (self._opening.new_button() if follows_pick else None)

    async def act(self, action: Action, node: Node, purpose: Purpose, *, added: bool = False) -> None:
        self.stage.searches_by_day |= purpose is Purpose.DATE
        if purpose is not Purpose.PLATE or not action.fill:
            return await super().act(action, node, purpose, added=added)
        self.form.note_kind(node)
        if self.sets_kind:
            self.sets_kind = False
            await self.form.choose_plate_as_kind(node)
            raise Stale  # The choice may have drawn the field anew.
        whole = "plate" in action.values
        short = node.attr("maxlength") == "4" or node.type == "number"
        if (whole and short) or (self.other_plate_form and not short):
            action, added = action.but(with_="{plate_last4}" if whole else "{plate}"), True
        return await super().act(action, node, purpose, added=added)

    def text_for(self, action: Action, field: Node) -> str:
        spelled = spelled_like(field, self.job) if "entry_date" in action.values else ""
        return spelled or super().text_for(action, field)

    async def is_in_sight(self, action: Action, purpose: Purpose) -> bool:
        if chooses_car(action):
            return bool((results := await self._results.now(action, True)) and results.cars)
        return await super().is_in_sight(action, purpose)

    async def is_next_in_sight(self) -> bool:
        """After the pick, a click only led on to the coupons."""
        if self._visit and self.is_at_last_action:
            return self._results.offers_coupons()
        return await super().is_next_in_sight()

    async def choose(self, action: Action, cars: list[CarRow]) -> None:
        """Code compares the plates, whoever found the list."""
        stage, job = self.stage, self.job
        visits = [car.visit(job.now()) for car in (*cars, *self._results.passed_over)]
        index = choose_visit(visits, job.ticket.plate, job.ticket.entered_at)
        row, holder, rows = cars[index].row, cars[index].holder, [car.row for car in cars]
        fits = row in await self.picker.rows_of(action)
        target = (await self.picker.way_through(action, row, holder) if fits else None) or way_into(
            row, holder
        )
        for car in cars:
            stage.gate.car.note(ids_in(car.row), ours=car.row is row)
        before = stage.now()
        await self.picker.select(action, rows, row, target or row)
        stage.listed_cars, stage.before_pick, self._visit = rows, before.view, visits[index]
        if not stage.capturing:
            await self._opening.follow(action, cars[index], target or row, before)

    def land_on(self, car: Node) -> None:
        visit = visit_on_page(car, self.job.now())
        choose_visit([visit], self.job.ticket.plate, self.job.ticket.entered_at)
        self._visit = visit

    async def _typing_has_replaced(self, button: Action) -> bool:
        """The cars came as we typed, and what stands in the button's place does not say search."""
        if self.stage.capturing or not self._typed or not self.stage.calls_since(self._typed):
            return False
        found = await self.probe(button, Purpose.SEARCH, True)
        is_search = found and (fit(found, Purpose.SEARCH) or await self.probe(button, Purpose.SEARCH, False))
        if is_search or not button.click:
            return False
        await self.stage.screen.look(THOROUGH)
        return await self.is_next_in_sight()

    async def _submit_if_typing_did_nothing(self, pick: Action) -> None:
        """For a baseline whose field searched as it was typed in."""
        stage, typed, click = self.stage, self._typed, Action(click=UNNAMED)
        if (
            self._results.submitted
            or not typed
            or stage.capturing
            or await self.is_in_sight(pick, Purpose.OTHER)
        ):
            return
        if not await stage.did_nothing(typed) or await self.is_in_sight(pick, Purpose.OTHER):
            return
        if button := await self.probe(click, Purpose.SEARCH, True):
            await self.act(click, button, Purpose.SEARCH, added=True)
        else:
            await self.press_enter(Purpose.SEARCH)
        if await stage.did_nothing(typed):
            self.trail.actions.pop()

    async def _pick(self, action: Action) -> None:
        results = await self._results.find(action)
        if not results.landed_on:
            return await self.choose(action, results.cars)
        self.land_on(results.landed_on)
        if action.target != UNNAMED:
            self.trail.keep(action, was=action)
        return None

    @property
    def _first(self) -> tuple[Action | None, Purpose]:
        return next(((a, purpose) for a, purpose in self.left if not a.optional), (None, Purpose.OTHER))
