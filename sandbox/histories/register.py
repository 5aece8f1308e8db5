"""A server-rendered table of every store's discounts. The check takes each body row; none is a row of words."""

from __future__ import annotations

from typing import Any

from sandbox.histories.base import FormPortal
from sandbox.portals import Request, Visit
from sandbox.trials.blind import blocks, breaks, replays

_PAGE_SIZE = 3


class RegisterPortal(FormPortal):
    TEMPLATE = "register.html"
    CHECK = {"car": "#carNo", "applied": "#dcList tbody tr", "ours": "{username}"}
    OWN_SWITCHES = (
        replays("restyled", "The table has new colours, classes and a wrapper."),
        replays("reworded", "The headings and the words for none are new."),
        replays("columns_reversed", "The columns come in the opposite order."),
        replays("amount_column", "A new column gives each discount's amount."),
        replays("cancel_columns", "New columns say that a row is not cancelled, and offer to cancel it."),
        breaks("table_renamed", "The table has a new id."),
        breaks("account_masked", "Accounts are masked, in the table and in the page's header."),
        breaks("store_names", "Rows show the store's name in place of its account."),
        breaks("grouped_by_store", "The account stands once, in a row above its discounts."),
        breaks("billing_names", "Rows give the coupon's name on the bill, not the one in the form."),
        breaks("paged", "Three rows to a page, oldest first, and other stores fill the first."),
        breaks("ours_apart", "The table keeps other stores' rows; ours are in a new one."),
        breaks("query_button", "The table says none until its query button is pressed."),
        breaks("this_login_only", "The table lists what this login gave; a link shows the rest."),
        breaks("id_reused", "The id went to a table of payments; discounts are in a new one below."),
        breaks("own_page", "The rows are on another page, and the table's one row links to it."),
        breaks("in_frame", "The table is in an iframe."),
        blocks("office_only", "The table stays empty, under a notice to ask the office.", "policy_changed"),
    )

    def steps(self) -> dict[str, Any]:
        steps = super().steps()
        steps["discount"].insert(0, {"fill": "#memo", "with": "{ticket_id}"})
        return steps

    def shown(self, car: Visit, request: Request) -> dict[str, object]:
        lines = self.lines(car, with_neighbours=self.on("paged"))
        if self.on("office_only") or (self.on("query_button") and not request.get("asked")):
            lines = []
        if self.on("this_login_only") and not request.get("all"):
            lines = [line for line in lines if line.this_login]
        apart = [line for line in lines if self.on("ours_apart") and line.account == self.username]
        lines = [line for line in lines if line not in apart]
        size = _PAGE_SIZE if self.on("paged") else len(lines) or 1
        pages = {str(n): lines[start : start + size] for n, start in enumerate(range(0, len(lines), size), 1)}
        return {"rows": pages.get(request.get("page") or "1", []), "pages": list(pages), "apart": apart}
