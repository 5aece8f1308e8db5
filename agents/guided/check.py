"""The check agent's tool. A wrong empty list would double a discount, and the coupons on offer would fake one,
so the model's pointer never counts without code's own evidence."""

from agents.guards.counsel import Tool
from agents.guided.pressing import Refused
from agents.guided.task import StepReply, Task, stuck
from domain.history import Row
from tools.browser.screen import PATIENT
from tools.browser.steps.reading import Listing, ReadingWalk
from tools.matching.cars import find_car_list, plate_holders, plates_shown
from tools.matching.coupons import find_offers
from tools.matching.dom import Node
from tools.matching.history import LOADING, find_empty_list, find_rows, is_one_each
from tools.matching.rows import holders_of, innermost

_MAX_CAR_NODES = 16


class CheckTask(Task[ReadingWalk]):
    kind = ReadingWalk
    _rows: list[Row] | None = None

    @property
    def tools(self) -> list[Tool]:
        return [self.read_list]

    async def begin(self) -> None:
        await self.walk.confirm_car_if_shown()
        await self.walk.perform_all()
        await self.stage.screen.look(PATIENT)

    async def read_list(self, car_ref: str, list_ref: str) -> str:
        """Give the element that names the selected car, and the whole list of the discounts given to it."""
        car, place = await self.node(car_ref), await self.node(list_ref)
        self._refuse_unless_selected(car)
        listing = await self._listing_at(place)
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
        walk, view = self.walk, self.stage.view
        sought, check = walk.sought, walk.check
        rows = next(iter(find_rows(view, sought)), [])
        matched = innermost(
            [node for node in await walk.trail.find(check.applied, check.frame) if node.drawn]
        )
        anchors = rows or [find_empty_list(view, walk.trail.prints.get(check.applied), self.job.generalize)]
        table = place.closest("table", "ul", "ol") if place.tag in ("tbody", "tr", "td", "li") else None
        box = table or place
        if not all(anchor and (box.holds(anchor) or self._heads(anchor, box)) for anchor in anchors):
            raise Refused("Nothing shows that this is the whole list of the discounts given to this car.")
        if len(box.text) < 40 and LOADING.search(box.text):
            raise Refused("That list is still loading.")
        offers = [offer.row for offer in find_offers(view, sought.label, self.job.other_labels, rows)]
        if any(box.holds(offer) for offer in offers):
            raise Refused("That holds the coupons on offer.")
        if not all(
            any(row.holds(node) for row in (*rows, *offers)) for node in holders_of(view, sought.label)
        ):
            raise Refused("The page mentions the coupon outside that list, so the list may not be whole.")
        inside = all(map(box.holds, matched)) and is_one_each(matched, sought.label)
        if inside and (set(rows) <= set(matched) if rows else matched):
            return Listing(matched, matched[0], True)
        return Listing(rows, anchors[0] or box, False)

    @staticmethod
    def _heads(anchor: Node, box: Node) -> bool:
        """A grid can keep its header in a table of its own, just before the rows."""
        return (
            anchor.tag == box.tag == "table"
            and anchor.parent is box.parent
            and 0 <= box.index - anchor.end < 3
        )
