"""Tickets and their results as a workbook, which can be uploaded again as it is."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Any

from app.console.words import Words
from app.spreadsheets.export import Value, write_workbook

_COLUMNS = {
    "ticket_id": ("Ticket ID", "주차권번호", 20),
    "vendor": ("Vendor", "장비사", 14),
    "site": ("Site", "현장", 20),
    "plate": ("Plate", "차량번호", 15),
    "coupon": ("Coupon", "할인권", 14),
    "quantity": ("Quantity", "수량", 10),
    "outcome": ("Outcome", "처리 결과", 16),
    "applied_quantity": ("Applied", "등록됨", 10),
    "title": ("Why", "사유", 34),
    "do": ("What to do", "할 일", 50),
    "received_at": ("Received", "접수 시각", 20),
    "concluded_at": ("Last result", "최근 처리", 20),
    "reason_code": ("Reason code", "사유 코드", 20),
    "reason": ("Details", "상세 내용", 60),
    "proposal": ("Proposed fix", "수정안", 40),
}


def export_results(records: Iterable[Mapping[str, Any]], t: Words) -> bytes:
    """A record has the fields of a ticket and of its result."""
    columns = [(t(english, korean), width) for english, korean, width in _COLUMNS.values()]
    return write_workbook(t("Tickets", "주차권"), columns, (_row(record, t) for record in records))


def _row(record: Mapping[str, Any], t: Words) -> list[Value]:
    worded = {part: t.reason(record["reason_code"], part) for part in ("title", "do")}
    worded["outcome"] = t.term("outcome", record["outcome"] or "queued")
    values = (worded[name] if name in worded else record.get(name) for name in _COLUMNS)
    return [value.astimezone(t.zone) if isinstance(value, datetime) else value for value in values]
