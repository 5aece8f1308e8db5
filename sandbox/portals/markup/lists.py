"""Lists of cars, coupons and discounts, drawn by the server or filled in by the page from one template."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from sandbox.portals.lot import Coupon, Discount, Visit
from sandbox.portals.markup.look import Look, escape

Row = Mapping[str, Any]
Column = tuple[str, str]  # a heading from WORDS, and a cell with {placeholders}

HISTORY_COLUMNS = (
    ("할인권", "{label}"),
    ("등록자", "{account}"),
    ("등록시각", "{issuedAt}"),
    ("메모", "{memo}"),
    ("상태", "{status}"),
)


def car_row(look: Look, visit: Visit) -> dict[str, Any]:
    return {"id": visit.id, "plate": visit.plate, "enteredAt": look.time(visit.entered_at)}


def coupon_row(coupon: Coupon) -> dict[str, Any]:
    return {"code": coupon.code, "label": coupon.label, "stock": coupon.stock}


def history_row(look: Look, discount: Discount) -> dict[str, Any]:
    return {
        "id": discount.id,
        "label": discount.label,
        "account": discount.account,
        "issuedAt": look.time(discount.at),
        "memo": discount.memo,
        "status": "취소됨" if discount.cancelled else "정상",
        "state": "cancelled" if discount.cancelled else "live",
    }


def repeat(name: str, item: str, rows: Sequence[Row] | None, empty: str = "") -> tuple[str, str]:
    """The content of the element `name`, and the script that goes after it.

    With no rows, the content is left for the page's `fillRows`, and the script gives it the template.
    """
    if rows is None:
        template = json.dumps({"item": item, "empty": empty}, ensure_ascii=False)
        return "", f"<script>TEMPLATES['[[#{name}]]'] = {template}</script>"
    return "".join(_filled(item, row) for row in rows) or empty, ""


def items(tag: str, name: str, item: str, rows: Sequence[Row] | None = None, empty: str = "") -> str:
    content, script = repeat(name, item, rows, empty)
    return f'<{tag} id="[[#{name}]]" class="[[.{name}]]">{content}</{tag}>{script}'


def _filled(item: str, row: Row) -> str:
    return re.sub(r"\{(\w+)\}", lambda placeholder: escape(row[placeholder[1]]), item)


@dataclass(frozen=True)
class Table:
    """A table that follows `columns_moved` and `table_to_cards`."""

    name: str
    columns: tuple[Column, ...]
    empty: str = "검색 결과가 없습니다"
    row_attributes: str = ""
    separate_header: bool = False

    def html(self, look: Look, rows: Sequence[Row] | None = None) -> str:
        columns = self.columns[::-1] if look.on("columns_moved") else self.columns
        if look.on("table_to_cards"):
            facts = "".join(
                f"<p><small>[[{title}]]</small> <span>{cell}</span></p>" for title, cell in columns
            )
            card = f"<article {self.row_attributes}>{facts}</article>"
            return items("div", self.name, card, rows, f"<p>[[{self.empty}]]</p>")
        cells = "".join(f"<td>{cell}</td>" for _, cell in columns)
        nothing = f'<tr><td colspan="{len(columns)}">[[{self.empty}]]</td></tr>'
        content, script = repeat(self.name, f"<tr {self.row_attributes}>{cells}</tr>", rows, nothing)
        head = "<thead><tr>" + "".join(f"<th>[[{title}]]</th>" for title, _ in columns) + "</tr></thead>"
        above, inside = (
            (f'<table class="[[.list]]">{head}</table>', "") if self.separate_header else ("", head)
        )
        table = f'<table id="[[#{self.name}]]" class="[[.list]]">{inside}<tbody>{content}</tbody></table>'
        return above + table + script


def history_table(name: str = "history", *more: Column, separate_header: bool = False) -> Table:
    return Table(name, (*HISTORY_COLUMNS, *more), "할인 내역이 없습니다", 'class="{state}"', separate_header)
