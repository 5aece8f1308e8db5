"""All that an admin product may ask of its portal, in plain values that can cross a pipe."""

from __future__ import annotations

from typing import Any, NamedTuple

from sandbox.portals import Portal

Rows = list[dict[str, Any]]


class Tables(NamedTuple):
    """The lot as database rows. A product's database is only ever a copy of this."""

    cars: Rows
    coupons: Rows
    discounts: Rows


class Desk:
    def __init__(self, portal: Portal) -> None:
        self._portal = portal
        self.token = ""  # the session of the request that is being answered

    def tables(self) -> Tables:
        lot = self._portal.lot
        return Tables(
            [
                {
                    "id": v.id,
                    "plate": v.plate,
                    "entered_at": v.entered_at.replace(tzinfo=None),
                    "left": v.left,
                }
                for v in lot.visits
            ],
            [
                {"code": offer.code, "label": offer.label, "position": position}
                for position, offer in enumerate(self._portal.offers())
            ],
            [
                {"id": row.id, "car_id": row.visit.id, "label": row.label, "account": row.account}
                | {"memo": row.memo, "at": row.at.replace(tzinfo=None)}
                for row in lot.discounts
                if not row.cancelled
            ],
        )

    def sign_in(self, username: str, password: str) -> bool:
        login = self._portal.sign_in({"username": username, "password": password} == self._portal.account())
        self.token = login.token
        return login.state == "ok"

    def vet(self, car_id: int, code: str, memo: str) -> str:
        """Why this write is refused, or nothing. A refused write ends here, so it is logged here."""
        return self.apply(car_id, code, memo) if self._portal.refusal(car_id, code, memo) else ""

    def apply(self, car_id: int, code: str, memo: str) -> str:
        return str(self._portal.apply(car_id, code, memo) or "")

    def delete_discount(self, discount_id: int) -> None:
        for row in self._portal.lot.discounts:
            if row.id == discount_id:
                self._portal.lot.cancel(row)

    def delete_car(self, car_id: int) -> None:
        if visit := self._portal.lot.visit(car_id):
            self._portal.lot.delete_discounts(visit)
            visit.left = True
