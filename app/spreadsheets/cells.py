"""A cell's value as the person meant it, or a `BadCell` where Excel has damaged it."""

import re
import unicodedata

from python_calamine import CellError

from app.spreadsheets.faults import BadCell, Problem
from domain.plate import plain

EXACT_BELOW = 1e15  # Excel keeps fifteen digits.
_DAMAGED = re.compile(
    r"""="(?P<formula>[^"]*)"|'(?P<marked>\d+)|(?P<exponent>\d(?:[.,]\d+)?[Ee]\+\d+)"""
    r"|(?P<error>#(?:N/A|REF!|VALUE!|NAME\?|DIV/0!|NUM!|NULL!|SPILL!|##+))"
)
_COUNT = re.compile(r"\+?(\d{1,5})(?:[.,]0{1,2})?(?:E\+00)?\s*(?:[매장개건]|ea|pcs)?", re.IGNORECASE)
_NOTHING = frozenset(("n/a", "na", "null", "none", "nan", "nat", "\\n"))
_NOTHING_OR_ZERO = frozenset(("-", "–", "—", "없음"))  # Excel's accounting format writes 0 as a dash.


def is_nothing(cell: object, *, may_be_zero: bool) -> bool:
    """How people and database exports fill an optional cell that has no value."""
    said = cell.strip().lower() if isinstance(cell, str) else ""
    return said in _NOTHING or (said in _NOTHING_OR_ZERO and not may_be_zero)


def as_text(cell: object) -> str:
    """Exactly as typed, for a password."""
    if isinstance(cell, str):
        return cell
    if isinstance(cell, CellError):
        raise BadCell(Problem.CELL_ERROR, cell.value)
    if isinstance(cell, bool) or not isinstance(cell, int | float):
        raise BadCell(Problem.NOT_A_NAME)
    if not abs(cell) < EXACT_BELOW:
        raise BadCell(Problem.LOST_DIGITS)
    if cell != int(cell):
        raise BadCell(Problem.NOT_A_NAME)
    return str(int(cell))


def as_name(cell: object) -> str:
    text = as_text(cell).strip()
    if not text.isascii():
        # Not `plain`: a name such as ㈜한빛 must still equal its key in the baseline.
        text = unicodedata.normalize("NFC", text.replace("\xa0", " ")).strip(" \u200b\ufeff")
    if not (found := _DAMAGED.fullmatch(text)):
        return text
    if found["exponent"]:
        raise BadCell(Problem.LOST_DIGITS)
    if found["error"]:
        raise BadCell(Problem.CELL_ERROR, text)
    return found["formula"] or found["marked"] or ""


def as_count(cell: object) -> int:
    found = _COUNT.fullmatch(plain(str(cell)).strip())
    if not found or not 1 <= int(found[1]) <= 10_000:
        raise BadCell(Problem.NOT_A_COUNT, cell)
    return int(found[1])
