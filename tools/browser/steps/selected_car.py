"""Where the page says which car is selected. Nothing is read or sent until that is the ticket's."""

from domain.errors import Stop
from domain.outcome import Reason
from domain.plate import mask
from tools.browser.stage import Stage
from tools.browser.trail import CheckTrail
from tools.matching.cars import find_car_list, find_selected_car, plates_shown
from tools.matching.dom import Node
from tools.matching.fingerprint import list_print, setting_words


class SelectedCar:
    def __init__(self, stage: Stage, trail: CheckTrail) -> None:
        self._stage = stage
        self._trail = trail

    async def by_selector(self) -> Node | None:
        found = await self._trail.find(self._trail.check.car, self._trail.check.frame)
        return next((node for node in found if node.visible and plates_shown(node)), None)

    async def probe(self, heal: bool) -> Node | None:
        """Only ever our car."""
        stage, ours = self._stage, [self._stage.job.ticket.plate]
        car = await self.by_selector()
        if car and plates_shown(car) == ours:
            return car
        listed = stage.view.all_again(stage.listed_cars) or self._results_drawn_anew()
        if not heal or (car and self._names_another(car, listed)):
            return None
        recorded = self._trail.prints.get(self._trail.check.car)
        car = find_selected_car(stage.view, listed, stage.before_pick, recorded, stage.job.generalize)
        return car if car and plates_shown(car) == ours else None

    async def hidden(self) -> Node | None:
        matched = await self._stage.screen.matches(self._trail.check.car)
        return next((node for node in matched if plates_shown(node)), None)

    async def refuse_another(self) -> None:
        if (other := await self.by_selector()) and not await self.probe(True):
            raise Stop(
                Reason.UNCLEAR_VISIT, f"The site selected another car: {mask(plates_shown(other)[0])}."
            )

    async def name(self, car: Node) -> None:
        trail = self._trail
        frame = await trail.frame_for(car, trail.check.frame)
        for selector in dict.fromkeys((trail.written_check.car, trail.check.car)):
            matched = [node for node in await trail.find(selector, frame) if node.visible]
            if matched and matched[0].holds(car) and plates_shown(matched[0]) == plates_shown(car):
                break
        else:
            selector = self._stage.selectors.of(car)
        trail.rename("car", selector, frame)
        if self._stage.capturing or selector not in trail.prints:
            trail.prints[selector] = list_print(car, self._stage.job.generalize)

    def _names_another(self, car: Node, listed: list[Node]) -> bool:
        """As against a selector that has come to match a search result, or something older."""
        before = self._stage.before_pick
        is_aside = any(row.holds(car) for row in listed) or (before is not None and before.showed(car))
        return len(plates_shown(car)) == 1 and not is_aside

    def _results_drawn_anew(self) -> list[Node]:
        """A page that was loaded anew can show the results again, above the selected car."""
        stage = self._stage
        if not stage.listed_cars:
            return []
        rows = [car.row for car in find_car_list(stage.view, stage.job.ticket.plate, stage.view)]
        old, new = (
            [(row.tag, plates_shown(row), setting_words(row)[-1:]) for row in each]
            for each in (stage.listed_cars, rows)
        )
        return rows if old == new else []
