"""Ticket files as people save them: JSON, JSON Lines, CSV, TSV and xlsx."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from pydantic import ValidationError

from app.spreadsheets.cells import as_count, as_name, is_nothing
from app.spreadsheets.dates import as_moment
from app.spreadsheets.faults import BadCell, BadFile, Fault, Problem
from app.spreadsheets.files import open_content, read_bytes, sheets_of
from app.spreadsheets.tables import MAX_ROWS, Columns, Sheet, Table, find_tables
from baselines.files import parse_json
from domain.errors import BadInput
from domain.ticket import Ticket

COLUMNS = Columns(
    {
        "ticket_id": ("주차권번호", "주차권 ID", "티켓번호", "ticket", "ticket no", "ticket number"),
        "vendor": ("장비사", "장비사명", "장비업체", "벤더"),
        "site": ("현장", "현장명", "주차장", "주차장명"),
        "plate": ("차량번호", "차번호", "차번", "license plate", "plate number", "plate no", "car number"),
        "coupon": ("할인권", "할인권명", "쿠폰"),
        "quantity": ("수량", "매수", "개수", "qty"),
        "entered_at": ("입차시각", "입차시간", "입차일시", "입차일", "입차일자", "entry time"),
        "sold_at": ("판매시각", "판매시간", "판매일시", "판매일", "판매일자"),
        "deadline": ("처리기한", "기한", "마감", "마감시각", "마감시간", "마감일시"),
        "error": ("오류", "오류내용", "오류메시지", "에러", "error message"),
        "expected_total": ("예상총수량", "예상합계"),
    },
    required=("ticket_id", "vendor", "site", "plate", "coupon"),
)
_TIMES = ("entered_at", "sold_at", "deadline")
_COUNTS = ("quantity", "expected_total")
_READERS: dict[str, Callable[[object], object]] = {
    **dict.fromkeys(COLUMNS.required, as_name),
    **dict.fromkeys(_TIMES, as_moment),
    **dict.fromkeys(_COUNTS, as_count),
    "error": lambda cell: str(cell).strip(),
}
# Ignoring such a column would give every car one coupon, and end its ticket.
_ABOUT_QUANTITY = re.compile(r"quantit|qty|수량|매수", re.IGNORECASE)
_JSON_START = re.compile(r'\s*(\{|\[\s*([\[\]{"\d]|$))')

Faults = list[tuple[int, Fault]]


@dataclass(frozen=True)
class TicketFile:
    tickets: list[Ticket]
    ignored_columns: list[str] = field(default_factory=list)


def read_ticket_file(name: str, sheet: str | None = None) -> TicketFile:
    return parse_tickets(read_bytes(name), "standard input" if name == "-" else name, sheet)


def parse_tickets(data: bytes, source: str, sheet: str | None = None) -> TicketFile:
    """All the tickets, or a `BadFile` that names every bad row."""
    content = open_content(data, source)
    if isinstance(content, str) and _is_json(content):
        faults: Faults = []
        unit, records = _json_records(content, source, faults)
        return TicketFile(_validated(((at, _with_times(each)) for at, each in records), faults, source, unit))
    table = _ticket_table(sheets_of(content, source, COLUMNS), source, sheet)
    return TicketFile(_validated(_sheet_records(table), table.faults, source, "row"), table.ignored)


def _is_json(text: str) -> bool:
    # A title can begin with a bracket too: [1월] 미등록 목록.
    return _JSON_START.match(text) is not None and not re.match(r"\s*\[\d[^\],{]*\]\s*\S", text)


def _json_records(text: str, source: str, faults: Faults) -> tuple[str, Iterable[tuple[int, object]]]:
    lines = [(number, line) for number, line in enumerate(re.split(r"\r\n?|\n", text), 1) if line.strip()]
    if len(lines) > MAX_ROWS * 15:
        raise BadFile.whole(source, Problem.TOO_MANY_ROWS, f"{MAX_ROWS:,}")
    whole_objects = (line.lstrip().startswith("{") and line.rstrip().endswith("}") for _, line in lines[:2])
    if len(lines) > 1 and lines[0][1].lstrip().startswith("{") and any(whole_objects):
        return "line", _json_lines(lines, faults)
    try:
        document = parse_json(text, "")
    except BadInput as error:
        raise BadFile.whole(source, Problem.UNREADABLE, str(error).removeprefix(": ")) from None
    return "ticket", enumerate(document if isinstance(document, list) else [document], 1)


def _json_lines(lines: list[tuple[int, str]], faults: Faults) -> Iterator[tuple[int, object]]:
    for number, line in lines:
        try:
            yield number, parse_json(line, "")
        except BadInput as error:
            faults.append((number, Fault(Problem.INVALID, re.sub("^: (line 1, )?", "", str(error)))))


def _with_times(record: object) -> object:
    """A time that cannot be read is left for validation to name."""
    if isinstance(record, dict):
        for name in _TIMES:
            if isinstance(record.get(name), str):
                with suppress(BadCell):
                    record[name] = as_moment(record[name])
    return record


def _ticket_table(sheets: list[Sheet], source: str, name: str | None) -> Table:
    chosen = [sheet for sheet in sheets if (sheet.name == name if name else not sheet.hidden)]
    if name and not chosen:
        raise BadFile.whole(source, Problem.NO_SHEET, name)
    table, *others = tables = find_tables(chosen, COLUMNS, source)
    if others:
        raise BadFile.whole(source, Problem.SEVERAL_SHEETS, ", ".join(each.sheet.name for each in tables))
    if "quantity" not in table.places:
        for header in filter(_ABOUT_QUANTITY.search, table.ignored):
            table.faults.append((table.header_row, Fault(Problem.MISSPELT, header, "quantity")))
    return table


def _sheet_records(table: Table) -> Iterator[tuple[int, object]]:
    for number, cells in table.records():
        record = {}
        for name, cell in cells.items():
            try:
                if name in COLUMNS.required or not is_nothing(cell, may_be_zero=name == "quantity"):
                    record[name] = _READERS[name](cell)
            except BadCell as bad:
                table.faults.append((number, Fault(bad.problem, bad.value, name)))
        yield number, record


def _validated(records: Iterable[tuple[int, object]], faults: Faults, source: str, unit: str) -> list[Ticket]:
    """Reading `records` adds to `faults`."""
    tickets = []
    first_seen: dict[str, tuple[int, Ticket]] = {}
    for count, (number, record) in enumerate(records):
        if count >= MAX_ROWS:
            raise BadFile.whole(source, Problem.TOO_MANY_ROWS, f"{MAX_ROWS:,}")
        try:
            ticket = Ticket.model_validate(record)
        except ValidationError as error:
            named = {fault.column for row, fault in faults[-len(_READERS) :] if row == number}
            faults += [(number, fault) for fault in _faults_of(error) if fault.column not in named]
            continue
        earlier, same_id = first_seen.setdefault(ticket.ticket_id, (number, ticket))
        if same_id is not ticket and _purchase(same_id) != _purchase(ticket):
            faults.append((number, Fault(Problem.DIFFERS, f"{unit} {earlier}", "ticket_id")))
        tickets.append(ticket)
    if faults:
        raise BadFile(source, faults, unit)
    return tickets


def _purchase(ticket: Ticket) -> tuple[object, ...]:
    return ticket.vendor, ticket.site, ticket.plate, ticket.coupon, ticket.quantity


def _faults_of(error: ValidationError) -> Iterator[Fault]:
    for each in error.errors(include_url=False):
        column = str(each["loc"][0]) if each["loc"] else ""
        if not column:
            yield Fault(Problem.NOT_A_TICKET)
        elif each["type"] == "extra_forbidden":
            yield Fault(Problem.UNKNOWN_FIELD, column=column)
        elif each["type"] in ("missing", "string_too_short"):
            yield Fault(Problem.MISSING, column=column)
        elif column == "plate":
            yield Fault(Problem.NOT_A_PLATE, column=column)
        elif column in (*_COUNTS, *_TIMES):
            yield Fault(
                Problem.NOT_A_TIME if column in _TIMES else Problem.NOT_A_COUNT, str(each["input"]), column
            )
        else:
            yield Fault(Problem.INVALID, each["msg"].removeprefix("Value error, "), column)
