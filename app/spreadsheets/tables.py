"""Finds the table in a sheet: its header, under any title, and the rows that hold something."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice

from rapidfuzz.distance import OSA

from app.spreadsheets.faults import BadFile, Fault, Problem
from domain.plate import plain

HEADER_WITHIN = 50
MAX_ROWS = 500_000
_TOTAL = re.compile(r"(총?\s*합\s*계|총\s*계|소\s*계|계|(grand |sub)?totals?|sum)\s*:?", re.IGNORECASE)
_REMARK = re.compile(r"※|[#*]\s|총\s*[\d,]+\s*건$")

Cells = Sequence[object]


@dataclass(frozen=True)
class Sheet:
    name: str
    rows: Iterable[Cells]
    delimited: bool = False  # In text, a stray separator moves the cells after it.
    hidden: bool = False
    hidden_rows: frozenset[int] = frozenset()


def header_key(cell: object) -> str:
    """Case, spacing, punctuation and a note in brackets do not matter."""
    return re.sub(r"\([^()]*\)|[\W_]", "", plain(str(cell)[:200]).casefold())


class Columns:
    """The headers that each field goes by. Its own name and the first other one win over the rest."""

    def __init__(self, names: Mapping[str, Sequence[str]], *, required: Sequence[str]) -> None:
        self.names = names
        self.required = required
        self._known = {
            header_key(header): (name, rank > 1)
            for name, others in names.items()
            for rank, header in reversed(list(enumerate((name, *others))))
        }

    def find(self, cell: object) -> tuple[str, bool] | None:
        """The field, and whether the header is a lesser name of it."""
        return self._known.get(header_key(cell))

    def count_in(self, row: Cells) -> int:
        return len({found[0] for cell in row[:1000] if (found := self.find(cell))})

    def resembled(self, header: str, absent: Iterable[str]) -> str | None:
        # Hangul is compared letter by letter, not by syllable.
        typed = unicodedata.normalize("NFD", header_key(header))
        for name in absent:
            for known in (name, *self.names[name][:1]):
                meant = unicodedata.normalize("NFD", header_key(known))
                slips = 2 if len(meant) >= 8 and meant.isascii() and not typed.endswith("by") else 1
                if len(meant) > 3 and OSA.distance(typed, meant) <= slips:
                    return name
        return None


@dataclass
class Table:
    sheet: Sheet
    header_row: int
    header: list[str]
    body: Iterator[Cells]
    places: dict[str, int] = field(default_factory=dict)
    ignored: list[str] = field(default_factory=list)
    faults: list[tuple[int, Fault]] = field(default_factory=list)

    def records(self) -> Iterator[tuple[int, dict[str, object]]]:
        """Each row's number, as Excel shows it, and its cells that are not blank."""
        places, width = list(self.places.items()), len(self.header)
        titles = {name: self.header[place] for name, place in places}
        count = 0
        for number, row in enumerate(self.body, self.header_row + 1):
            size = len(row)
            record = {name: row[at] for name, at in places if at < size and str(row[at]).strip()}
            if not record or record == titles or (len(record) < 4 and _is_footer(row, record)):
                continue
            if (count := count + 1) > MAX_ROWS:
                self.faults[:] = [(0, Fault(Problem.TOO_MANY_ROWS, f"{MAX_ROWS:,}"))]
                return
            if self.sheet.delimited and size > width and any(str(cell).strip() for cell in row[width:]):
                self.faults.append((number, Fault(Problem.SHIFTED)))
            elif number in self.sheet.hidden_rows:
                # Whoever filtered the list may mean only the rows that they see, or all of them.
                self.faults.append((number, Fault(Problem.HIDDEN)))
            else:
                yield number, record


def find_tables(sheets: Iterable[Sheet], columns: Columns, source: str) -> list[Table]:
    """One for each sheet that has the required columns; at least one."""
    candidates = [table for sheet in sheets if (table := _likeliest_table(sheet, columns))]
    if tables := [table for table in candidates if table.places.keys() >= set(columns.required)]:
        return tables
    best = max((table.places for table in candidates), key=len, default={})
    lacking = [f"{name} ({columns.names[name][0]})" for name in columns.required if name not in best]
    raise BadFile.whole(source, Problem.NO_COLUMN, ", ".join(lacking))


def _likeliest_table(sheet: Sheet, columns: Columns) -> Table | None:
    rows = iter(sheet.rows)
    best = None
    for number, row in enumerate(islice(rows, HEADER_WITHIN), 1):
        if columns.count_in(row) < 2:
            continue
        table = Table(sheet, number, [str(cell) for cell in row], rows)
        _place_columns(table, columns)
        if table.places.keys() >= set(columns.required):
            return table
        best = table if best is None or len(table.places) > len(best.places) else best
    return best


def _place_columns(table: Table, columns: Columns) -> None:
    found = sorted((known, at) for at, cell in enumerate(table.header) if (known := columns.find(cell)))
    for known, at in found:
        name = known[0]
        first = table.places.setdefault(name, at)
        if first != at and columns.find(table.header[first]) == known:
            both = f"{table.header[first]}, {table.header[at]}"
            table.faults.append((table.header_row, Fault(Problem.TWO_COLUMNS, both, name)))
    used = set(table.places.values())
    absent = [name for name in columns.names if name not in table.places]
    table.ignored = [cell.strip() for at, cell in enumerate(table.header) if at not in used and cell.strip()]
    for header in table.ignored[:1000]:
        if meant := columns.resembled(header, absent):
            table.faults.append((table.header_row, Fault(Problem.MISSPELT, header, meant)))


def _is_footer(row: Cells, record: Mapping[str, object]) -> bool:
    """A line of totals, or a remark under the table."""
    first, *rest = (text for cell in row if (text := str(cell).strip()))
    if _TOTAL.fullmatch(first):
        return all(re.fullmatch(r"[\d,.]+\s*\w?", text) for text in rest)
    return len(record) == 1 and _REMARK.match(first) is not None
