"""What a search brought: a list of cars, one car's page, or nothing, and then why."""

import re
from contextlib import suppress
from dataclasses import dataclass

from baselines.actions import Action
from domain import messages
from domain.errors import Stop
from domain.outcome import Reason
from tools.browser.hands import Stale
from tools.browser.screen import THOROUGH
from tools.browser.stage import Moment
from tools.browser.walk import Walk
from tools.matching.cars import CarRow, car_rows, find_car_list, find_selected_car, plates_shown
from tools.matching.coupons import find_offers
from tools.matching.dom import Node
from tools.matching.layers import open_layers
from tools.matching.openers import next_page_of
from tools.matching.rows import innermost, is_marked_row

_MAX_PAGES = 20


@dataclass(frozen=True)
class Results:
    cars: list[CarRow]
    landed_on: Node | None = None  # The search went straight to one car's page.


class SearchResults:
    def __init__(self, walk: Walk) -> None:
        self._walk, self._stage, self._job = walk, walk.stage, walk.job
        self._plate = walk.job.ticket.plate
        self.submitted: Moment | None = None
        self.passed_over: list[CarRow] = []  # On the pages before the one that is open.

    async def find(self, action: Action) -> Results:
        """Raises if no car is listed."""

        async def probe(heal: bool) -> Results | None:
            results = await self.now(action, heal)
            is_empty = results and not results.cars and not results.landed_on
            return None if is_empty and await self._hidden() else results

        results = await self._walk.obstacles.seek(probe, hidden=self._hidden, enough=self._is_plainly_empty)
        if not results or not (results.cars or results.landed_on):
            raise self._why_no_cars(action, said_so=results is not None)
        for _ in range(_MAX_PAGES):
            if not (turned := await self._turn_page(action, results.cars)):
                break
            self.passed_over += results.cars
            results = turned
        return results

    async def now(self, action: Action, heal: bool) -> Results | None:
        stage, plate, before = self._stage, self._plate, self.before.view
        rows = innermost(await self._walk.picker.rows_of(action))
        cars = car_rows(rows) or []
        if self._lists_ours(cars):
            return Results(cars)
        check = stage.script("check")
        assert check.check
        matched = await self._walk.trail.find(check.check.car, check.check.frame)
        shown = next((node for node in matched if node.visible and len(plates_shown(node)) == 1), None)
        if shown and not cars and not before.showed(shown) and plates_shown(shown) == [plate]:
            return Results([], shown)
        if not heal and not (stage.capturing and (cars or shown)):
            return None
        found = [] if stage.capturing else find_car_list(stage.view, plate, before)
        if cars and not self._lists_ours(found):
            return Results(cars)
        is_car_page = len(found) == 1 and (
            shown or (not is_marked_row(found[0].row) and self.offers_coupons(new=True))
        )
        if found and not is_car_page and (self._lists_ours(found) or not before.showed(found[0].row)):
            return Results(found)
        recorded = check.recording.controls.get(check.check.car)
        car = shown or find_selected_car(stage.view, [], before, recorded, self._job.generalize)
        if car and (shown or self.offers_coupons() or plates_shown(car) != [plate]):
            return Results([], car)
        if car and not car.is_field:
            return Results([CarRow(car.closest("tr", "li") or car, plate)])
        said = [*stage.said_since(self.before), *(row.text for row in rows)]
        return Results([]) if any(map(messages.NOTHING_HERE.search, said)) else None

    def offers_coupons(self, *, new: bool = False) -> bool:
        job, view = self._job, self._stage.view
        labels = [job.coupon.label, *job.other_labels[:3]]
        offers = [offer for label in labels for offer in find_offers(view, label, job.other_labels, [])]
        return any(not (new and self.before.view.showed(offer.row)) for offer in offers)

    async def _turn_page(self, action: Action, cars: list[CarRow]) -> Results | None:
        """Which page holds the car depends on the day's cars, so this is no repair and is not recorded."""
        stage, digits = self._stage, self._plate[-4:]
        if not cars or self._lists_ours(cars) or not all(car.plate.endswith(digits) for car in cars):
            return None
        if (onward := next_page_of(stage.view, cars[-1].row)) is None:
            return None
        with stage.gate.only_reads(), suppress(Stale):
            await self._walk.obstacles.click(onward)
            await stage.screen.look(THOROUGH)
        results = await self.now(action, not stage.capturing)
        known = {car.row.text for car in (*self.passed_over, *cars)}
        return results if results and any(car.row.text not in known for car in results.cars) else None

    async def _hidden(self) -> Node | None:
        cars = find_car_list(self._stage.view, self._plate, self.before.view, hidden=True)
        return next((car.row for car in cars if car.plate == self._plate), None)

    async def _is_plainly_empty(self) -> bool:
        return (
            not await self._hidden()
            and not any(map(messages.QUESTION.search, self._stage.said_since(self.before)))
            and self._was_answered
            and not open_layers(self._stage.view)
        )

    def _why_no_cars(self, action: Action, *, said_so: bool) -> Stop:
        stage, before = self._stage, self.before
        stage.raise_if_explained(before)
        stage.raise_if_car_left(before)
        said, replies = stage.said_since(before), [e.reply for e in stage.calls_since(before) if e.reply]
        if not said_so:
            stage.raise_if_broken_page(before)
            if error := next(filter(messages.ERROR.search, said), None):
                return Stop(Reason.SITE_DOWN, f"The search failed: {error[:160]}")
            if any(re.search(rf"[*○●◯•xX#]{{1,3}}[가-힣]? ?{self._plate[-4:]}", line) for line in said):
                return stage.lost("The site hides a part of each plate.", "whole plates")
        by_digits = any("plate_last4" in each.values for each in self._walk.trail.actions)
        is_unread = by_digits and any(self._plate in reply.text for reply in replies)
        is_unlisted = said_so or (not is_unread and (said or self._was_answered))
        if is_unlisted and all(reply.status < 400 for reply in replies):
            return Stop(Reason.CAR_NOT_FOUND, "The site does not list this car.")
        return stage.gate.objection or self._walk.missing(action)

    def _lists_ours(self, cars: list[CarRow]) -> bool:
        return any(car.plate == self._plate for car in cars)

    @property
    def before(self) -> Moment:
        return self.submitted or self._stage.search_began

    @property
    def _was_answered(self) -> bool:
        return any(each.reply and each.reply.status < 400 for each in self._stage.calls_since(self.before))
