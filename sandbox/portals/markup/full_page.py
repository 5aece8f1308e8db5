"""Families whose server draws a whole page for every step."""

from __future__ import annotations

from sandbox.portals.backend import HistoryUnreadableError
from sandbox.portals.lot import Visit
from sandbox.portals.markup.lists import history_table
from sandbox.portals.markup.look import escape
from sandbox.portals.markup.styled import HISTORY_ERROR, StyledPortal


def login_form(action: str) -> str:
    return f'method="post" action="[[{action}]]" onsubmit="postLogin(this); return false"'


class FullPagePortal(StyledPortal):
    def car_details(self, visit: Visit, coupons: str) -> str:
        return (
            f'<h2>[[선택 차량]] <strong id="[[#selectedCar]]">{escape(visit.plate)}</strong></h2>'
            f"<p>[[입차시각]] {self.look.time(visit.entered_at)}</p>"
            f"{self.controls.coupon_section(coupons)}<h3>[[할인내역]]</h3>{self._history(visit)}"
        )

    def held_by_us(self, visit: Visit) -> dict[str, int]:
        """Our live discounts on this visit: the row's id by coupon key."""
        rows = self.lot.discounts_of(visit.plate, self.username)
        return {row.coupon: row.id for row in rows if row.visit is visit}

    def _history(self, visit: Visit) -> str:
        try:
            return history_table().html(self.look, self.history_rows(visit))
        except HistoryUnreadableError as error:
            if error.status != 200:
                raise
            return f'<p class="[[.error]]">{HISTORY_ERROR}</p>'
