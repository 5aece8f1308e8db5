"""The check agent's tool. A wrong empty list would double a discount, and the coupons on offer would fake one,
so the model's pointer never counts without code's own evidence."""

from agents.guards.counsel import Tool
from agents.guided.pressing import Refused
from agents.guided.task import StepReply, Task, stuck
from domain.history import Row
from tools.browser.screen import PATIENT
from tools.browser.steps.history_list import Listing
from tools.browser.steps.reading import ReadingWalk
from tools.browser.steps.selected_car import SelectedCar
from tools.matching.cars import find_car_list, plate_holders, plates_shown
from tools.matching.coupons import find_offers
from tools.matching.dom import Node
from tools.matching.rows import holders_of

_MAX_CAR_NODES = 16


class CheckTask(Task[ReadingWalk]):
    kind = ReadingWalk
    _rows: list[Row] | None = None
    _named_before = False

    @property
    def tools(self) -> list[Tool]:
        return [self.read_list]

    async def begin(self) -> None:
        await self.walk.confirm_car_if_shown()
        # The page that `check.open` leads to need not name the car again.
        self._named_before = bool(
            self.walk.left and await SelectedCar(self.stage, self.walk.trail).probe(False)
        )
        await self.walk.perform_all()
        await self.stage.screen.look(PATIENT)
        await self.walk.confirm_car_if_shown()

    async def read_list(self, car_ref: str, list_ref: str) -> str:
        """Give the element that names the selected car, and the whole list of the discounts given to it."""
        car = None if self._named_before else await self.node(car_ref)
        if car:
            self._refuse_unless_selected(car)
        listing = await self._listing_at(await self.node(list_ref))
        if car:
            await self.walk.name_car(car)
        self._rows, self.done = await self.walk.take(listing), True
        return "Read."

    async def finish(self, reply: StepReply | None) -> list[Row]:
        if self._rows is None:
            raise stuck(reply)
        return self._rows

    def _refuse_unless_selected(self, car: Node) -> None:
        stage, ours = self.stage, self.job.ticket.plate
        typed = car.is_field and not ("readonly" in car.attrs or car.disabled)
        if plates_shown(car) != [ours] or typed or car.end - car.index > _MAX_CAR_NODES:
            raise Refused("That does not show the ticket's plate alone.")
        results = [again for row in stage.listed_cars if (again := stage.view.again(row))]
        if not results and len(again_listed := find_car_list(stage.view, ours, stage.view)) > 1:
            results = [each.row for each in again_listed]

        def came_with_the_car(node: Node) -> bool:
            stood_there = (
                stage.before_pick is not None and stage.before_pick.showed(node) and not node.is_field
            )
            return (
                node.visible
                and not stood_there
                and not any(row.holds(node) or node.holds(row) for row in results)
            )

        if not came_with_the_car(car):
            raise Refused("That plate is a search result, or stood there before the car was chosen.")
        if any(
            plate != ours and came_with_the_car(node) for node, plate in plate_holders(stage.view).items()
        ):
            raise Refused("The page names another car too, so it is not certain which one is selected.")

    async def _listing_at(self, place: Node) -> Listing:
        """The rows are those that code finds on the whole page. The pointer has to agree with them."""
        walk, view, label = self.walk, self.stage.view, self.walk.sought.label
        listing = await walk.history.probe(True)
        box = (
            place.closest("table", "ul", "ol") if place.tag in ("tbody", "tr", "td", "li") else None
        ) or place
        if listing is None or not all(
            box.holds(each) or self._heads(each, box) for each in listing.rows or [listing.place]
        ):
            raise Refused("Nothing shows that this is the whole list of the discounts given to this car.")
        offers = [offer.row for offer in find_offers(view, label, self.job.other_labels, listing.rows)]
        if any(box.holds(offer) for offer in offers):
            raise Refused("That holds the coupons on offer.")
        mentions = [node for node in holders_of(view, label) if node.visible and not box.holds(node)]
        if not all(any(offer.holds(node) for offer in offers) for node in mentions):
            raise Refused("The page mentions the coupon outside that list, so the list may not be whole.")
        return listing

    @staticmethod
    def _heads(anchor: Node, box: Node) -> bool:
        """A grid can keep its header in a table of its own, just before the rows."""
        return (
            anchor.tag == box.tag == "table"
            and anchor.parent is box.parent
            and 0 <= box.index - anchor.end < 3
        )
