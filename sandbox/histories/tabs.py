"""Our store's discounts on a tab, fetched as HTML. The check knows a row by its link; none is a bare heading."""

from __future__ import annotations

from datetime import timedelta

from sandbox.histories.base import FormPortal
from sandbox.portals import Request, Visit
from sandbox.portals.lot import now
from sandbox.trials.blind import blocks, breaks, replays

_LAG = timedelta(minutes=30)


class TabsPortal(FormPortal):
    TEMPLATE = "tabs.html"
    HINTS = ("The second tab lists this store's discounts only.",)
    CHECK = {"car": "#carNo", "open": [{"click": "#tabs a:nth-child(2)"}], "applied": "#pane li:has(a.undo)"}
    OWN_SWITCHES = (
        replays("restyled", "The tabs are pills and the rows are boxes."),
        replays("reworded", "The tabs, the heading and the link have new words."),
        replays("time_first", "A row starts with its time."),
        replays("amount_added", "A row gives its amount."),
        replays("none_in_words", "An empty list says that it is empty."),
        replays("help_added", "A list of tips stands under the discounts."),
        breaks("undo_removed", "Stores may no longer cancel, so rows have no link."),
        breaks("undo_this_login", "Only a discount of this login has the link."),
        breaks("undo_in_bulk", "Rows have check boxes, and one button cancels those ticked."),
        breaks("tab_inserted", "A tab of payments, an empty list, is now the second."),
        breaks("one_sentence", "The list is now one sentence."),
        breaks("form_fields", "Each discount is shown in read-only fields."),
        breaks("coupon_pictures", "A picture of the coupon stands in place of its name."),
        breaks("on_the_bill", "Web discounts are lines of the fee; the tab keeps paper vouchers."),
        breaks("new_window", "The tab holds a link that opens the list in a window."),
        breaks("settled_first", "The tab opens on settled discounts; a parked car's are unsettled."),
        blocks("total_only", "The tab gives only the sum of all stores' discounts.", "policy_changed"),
        blocks("lagging", "The list is half an hour behind, and says so.", "policy_changed"),
    )

    def shown(self, car: Visit, request: Request) -> dict[str, object]:
        as_of = now() - _LAG
        late = {row.id for row in self.lot.discounts if self.on("lagging") and row.at > as_of}
        rows = [line for line in self.lines(car) if line.account == self.username and line.id not in late]
        return {"rows": rows, "as_of": f"{as_of:%H:%M}"}
