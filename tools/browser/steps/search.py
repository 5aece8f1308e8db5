"""Finds the ticket's car among those that the site lists, by its whole plate, and selects it."""

import re
from dataclasses import dataclass
from datetime import date

from baselines.actions import Action
from domain import messages
from domain.errors import Stop
from domain.outcome import Reason
from domain.stamps import stamps_in
from domain.visits import Visit, choose_visit
from tools.browser.obstacles import NotAtOnce
from tools.browser.screen import THOROUGH
from tools.browser.stage import Moment
from tools.browser.trail import UNNAMED
from tools.browser.walk import Walk
from tools.matching.cars import (
    CarRow,
    car_rows,
    find_car_list,
    find_selected_car,
    plates_shown,
    visit_on_page,
)
from tools.matching.controls import fit
from tools.matching.coupons import find_offers
from tools.matching.dom import Node
from tools.matching.keypad import find_keypad
from tools.matching.layers import open_layers, prompt_around
from tools.matching.purpose import YES, Purpose, chooses_car
from tools.matching.rows import ids_in, innermost, is_marked_row, way_into

_DATE = re.compile(r"(?P<Y>20\d\d)(\D{0,2})(\d\d)(\D{0,2})(\d\d)(\D?)|(\d\d)([./-])(\d\d)[./-](20\d\d)")


@dataclass(frozen=True)
class Results:
    cars: list[CarRow]
    landed_on: Node | None = None  # The search went straight to one car's page.


class SearchWalk(Walk):
    step = "search"
    other_plate_form = False  # Try the last four digits for the whole plate, or the reverse.
    has_date_field = False
    _visit: Visit | None = None
    _submitted: Moment | None = None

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
        action, purpose = next(((a, p) for a, p in self.left if not a.optional), (None, Purpose.OTHER))
        if action is None or action.goto is not None or action.showing:
            return None
        if action.keypad:
            return next(iter(find_keypad(self.stage.view).values()), None)
        return await self.probe(action, purpose, not self.stage.shows_login())

    async def can_start_here(self) -> bool:
        """A field is typed over, where a keypad would add to the last number."""
        action, purpose = next(((a, p) for a, p in self.left if not a.optional), (None, Purpose.OTHER))
        if (
            action is None
            or not action.fill
            or not self.script.recording.calls
            or open_layers(self.stage.view)
        ):
            return False
        return await self.probe(action, purpose, False) is not None

    async def perform(self, action: Action, purpose: Purpose) -> None:
        if chooses_car(action):
            await self._pick(action)
        elif purpose is Purpose.SEARCH:
            await self.set_entry_date()
            self._submitted = self.stage.now()
            await self.submit(action, purpose)
        else:
            await super().perform(action, purpose)

    async def act(self, action: Action, node: Node, purpose: Purpose, *, added: bool = False) -> None:
        self.has_date_field |= purpose is Purpose.DATE
        if purpose is not Purpose.PLATE or not action.fill:
            return await super().act(action, node, purpose, added=added)
        whole = "plate" in action.values
        short = node.attr("maxlength") == "4" or node.type == "number"
        if (whole and short) or (self.other_plate_form and not short):
            action, added = action.but(with_="{plate_last4}" if whole else "{plate}"), True
        return await super().act(action, node, purpose, added=added)

    def text_for(self, action: Action, field: Node) -> str:
        if "entry_date" in action.values:
            return _spelled_like(field, self.job.entry_date) or super().text_for(action, field)
        return super().text_for(action, field)

    async def is_in_sight(self, action: Action, purpose: Purpose) -> bool:
        if chooses_car(action):
            return bool((results := await self._results(action, True)) and results.cars)
        return await super().is_in_sight(action, purpose)

    async def is_next_in_sight(self) -> bool:
        """After the pick, a click only led on to the coupons."""
        if self._visit and all(action.optional for action, _ in self.left[1:]):
            return self._offers_coupons()
        return await super().is_next_in_sight()

    async def set_entry_date(self) -> None:
        """A search by day starts on today, and the batch's steps seldom think of that."""
        if any("entry_date" in action.values for action in self.script.actions):
            return
        near = self.last_touched
        fields = [
            node
            for node in self.stage.view.fields
            if node.visible and near and node.pane.document == near.pane.document
        ]
        field = next(
            (
                n
                for n in fields
                if _spelled_like(n, self.job.entry_date)
                and (n.type == "date" or fit(n, Purpose.DATE) or _DATE.fullmatch(n.data))
            ),
            None,
        )
        if field is None or not field.data:
            return
        self.has_date_field = True
        shown = stamps_in(field.data, self.job.now())
        if shown and shown[0].start.date() > self.job.entry_date:
            await self.stage.hands.fill(field, _spelled_like(field, self.job.entry_date))

    async def choose(self, action: Action, cars: list[CarRow]) -> None:
        """Code compares the plates, whoever found the list."""
        stage, job = self.stage, self.job
        visits = [car.visit(job.now()) for car in cars]
        index = choose_visit(visits, job.ticket.plate, job.ticket.entered_at)
        row, holder = cars[index].row, cars[index].holder
        replayed = (
            await self.picker.way_through(action, row, holder)
            if row in await self.picker.rows_of(action)
            else None
        )
        target = replayed or way_into(row, holder) or row
        for car in cars:
            stage.gate.car.note(ids_in(car.row), ours=car.row is row)
        before, moment, rows = stage.view, stage.now(), [car.row for car in cars]
        await self.picker.select(action, rows, row, target)
        if not target.is_control and not stage.capturing and await self._did_nothing(moment):
            other = way_into(row, holder)
            if (
                other
                and other is not target
                and other.is_control
                and len(again := stage.view.all_again([row, other])) == 2
            ):
                self.trail.actions.pop()
                await self.picker.select(action, stage.view.all_again(rows), *again)
        await self._say_that_it_is_our_car(moment)
        stage.listed_cars, stage.before_pick, self._visit = [car.row for car in cars], before, visits[index]

    def land_on(self, car: Node) -> None:
        visit = visit_on_page(car, self.job.now())
        choose_visit([visit], self.job.ticket.plate, self.job.ticket.entered_at)
        self._visit = visit

    async def _say_that_it_is_our_car(self, since: Moment) -> None:
        stage = self.stage
        if self.left[1:] or stage.capturing or not any(map(messages.asks_which_car, stage.said_since(since))):
            return
        for node in stage.view.controls:
            prompt = prompt_around(node) if node.visible and YES.search(node.text) else None
            if prompt and stage.questions.is_about_our_car(prompt.prose):
                await self.act(Action(click=UNNAMED), node, Purpose.OTHER, added=True)
                return

    async def _did_nothing(self, since: Moment) -> bool:
        stage = self.stage
        if not stage.calls_since(since):
            await stage.screen.look(THOROUGH)
        return not stage.calls_since(since) and not stage.said_since(since)

    async def _pick(self, action: Action) -> None:
        async def hidden() -> Node | None:
            cars = find_car_list(self.stage.view, self.job.ticket.plate, self._before.view, hidden=True)
            return next((car.row for car in cars if car.plate == self.job.ticket.plate), None)

        async def probe(heal: bool) -> Results | None:
            results = await self._results(action, heal)
            return (
                None if results and not results.cars and not results.landed_on and await hidden() else results
            )

        async def nothing_hidden() -> bool:
            return (
                not await hidden()
                and not any(map(messages.QUESTION.search, self.stage.said_since(self._before)))
                and self._was_answered()
                and not open_layers(self.stage.view)
            )

        results = await self.obstacles.seek(probe, hidden=hidden, enough=nothing_hidden)
        if results and results.landed_on:
            self.land_on(results.landed_on)
            if action.target != UNNAMED:
                self.trail.keep(action, was=action)
        elif results and results.cars:
            await self.choose(action, results.cars)
        else:
            self._explain_no_cars(action, said_so=results is not None)

    async def _results(self, action: Action, heal: bool) -> Results | None:
        stage, plate = self.stage, self.job.ticket.plate
        rows = innermost(await self.picker.rows_of(action))
        cars = car_rows(rows) or []
        if any(car.plate == plate for car in cars):
            return Results(cars)
        check = stage.script("check")
        assert check.check
        shown = [
            n
            for n in await self.trail.find(check.check.car, check.check.frame)
            if n.visible and len(plates_shown(n)) == 1
        ]
        if (
            shown
            and not cars
            and not self._before.view.showed(shown[0])
            and plates_shown(shown[0]) == [plate]
        ):
            return Results([], shown[0])
        if not heal and not (stage.capturing and (cars or shown)):
            return None
        found = [] if stage.capturing else find_car_list(stage.view, plate, self._before.view)
        if cars and not any(car.plate == plate for car in found):
            return Results(cars)
        is_car_page = len(found) == 1 and not is_marked_row(found[0].row) and self._offers_coupons(new=True)
        stale = (
            bool(found)
            and self._before.view.showed(found[0].row)
            and all(car.plate != plate for car in found)
        )
        if found and not is_car_page and not stale and not (shown and len(found) == 1):
            return Results(found)
        recorded = check.recording.controls.get(check.check.car)
        car = (
            shown[0]
            if shown
            else find_selected_car(stage.view, [], self._before.view, recorded, self.job.generalize)
        )
        if car and (shown or self._offers_coupons() or plates_shown(car) != [plate]):
            return Results([], car)
        if car and not car.is_field:
            return Results([CarRow(car.closest("tr", "li") or car, plate)])
        said = [*stage.said_since(self._before), *(row.text for row in rows)]
        return Results([]) if any(map(messages.NOTHING_HERE.search, said)) else None

    def _explain_no_cars(self, action: Action, *, said_so: bool) -> None:
        stage = self.stage
        stage.raise_if_explained(self._before)
        said = stage.said_since(self._before)
        stage.raise_if_car_left(self._before)
        broken = any(each.reply and each.reply.status >= 400 for each in stage.calls_since(self._before))
        if not said_so:
            stage.raise_if_broken_page(self._before)
        if (error := next(filter(messages.ERROR.search, said), None)) and not said_so:
            raise Stop(Reason.SITE_DOWN, f"The search failed: {error[:160]}")
        unread = any(
            self.job.ticket.plate in each.reply.text
            for each in stage.calls_since(self._before)
            if each.reply and "plate_last4" in self._searched_by
        )
        if (
            (said_so or (self._was_answered() and not unread) or said)
            and not broken
            and not (unread and not said_so)
        ):
            raise Stop(Reason.CAR_NOT_FOUND, "The site does not list this car.")
        raise stage.gate.objection or self.missing(action)

    @property
    def _searched_by(self) -> set[str]:
        return {value for action in self.trail.actions for value in action.values}

    @property
    def _before(self) -> Moment:
        return self._submitted or self.stage.search_began

    def _was_answered(self) -> bool:
        return any(each.reply and each.reply.status < 400 for each in self.stage.calls_since(self._before))

    def _offers_coupons(self, *, new: bool = False) -> bool:
        labels = [self.job.coupon.label, *self.job.other_labels[:3]]
        offers = [
            offer
            for label in labels
            for offer in find_offers(self.stage.view, label, self.job.other_labels, [])
        ]
        return any(not (new and self._before.view.showed(offer.row)) for offer in offers)


def _spelled_like(field: Node, day: date) -> str:
    """The day in the form that the field holds now. Empty if it holds no date."""
    if field.type == "date":
        return day.isoformat()
    if not (found := _DATE.match(field.data)):
        return ""
    if found["Y"]:
        return f"{day:%Y}{found[2]}{day:%m}{found[4]}{day:%d}{found[6]}".strip()
    today = date.today()  # noqa: DTZ011
    day_first = int(found[7]) > 12 or (int(found[9]) == today.month != int(found[7]))
    return day.strftime(found[8].join(("%d", "%m", "%Y") if day_first else ("%m", "%d", "%Y")))
