"""From a file's name to its bytes, its text or its sheets."""

import csv
import io
import sys
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from charset_normalizer import from_bytes

from app.spreadsheets.faults import BadFile, Fault, Problem
from app.spreadsheets.tables import HEADER_WITHIN, Columns, Sheet

MAX_BYTES = 100_000_000
SEPARATORS = ",\t;|"
_WORKBOOK_MARKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def read_bytes(name: str) -> bytes:
    """`-` is standard input."""
    try:
        with sys.stdin.buffer if name == "-" else Path(name).open("rb") as file:
            return file.read(MAX_BYTES + 1)
    except OSError as error:
        raise BadFile.whole(name, Problem.UNREADABLE, error.strerror) from None


def open_content(data: bytes, source: str) -> str | list[Sheet]:
    """A workbook's sheets, or else the text. The content decides, since names mislead and a pipe has none."""
    if len(data) > MAX_BYTES:
        raise BadFile.whole(source, Problem.TOO_LARGE, f"{MAX_BYTES // 1_000_000} MB")
    if data.startswith(_WORKBOOK_MARKS):
        from app.spreadsheets.workbooks import read_workbook

        return read_workbook(data, source)
    text = decoded(data)
    if text is None:
        raise BadFile.whole(source, Problem.NOT_TEXT)
    if not text.strip():
        raise BadFile.whole(source, Problem.EMPTY)
    return text


def decoded(data: bytes) -> str | None:
    """Korean editors save CP949, and Excel and PowerShell UTF-16. None if it is neither, nor UTF-8."""
    found = from_bytes(data, cp_isolation=["utf_8", "cp949", "utf_16"], threshold=10).best()
    return None if found is None else str(found)


def sheets_of(content: str | list[Sheet], source: str, columns: Columns) -> list[Sheet]:
    """Text is one sheet, split at the separator that shows the most known headers."""
    if not isinstance(content, str):
        return content
    top = content[:200_000]

    def headers_shown(separator: str) -> int:
        try:
            rows = islice(csv.reader(io.StringIO(top, newline=""), delimiter=separator), HEADER_WITHIN)
            return max(map(columns.count_in, rows), default=0)
        except csv.Error:
            return 0

    separator = max(SEPARATORS, key=headers_shown)
    return [Sheet("", _rows(content, separator, source), delimited=True)] if headers_shown(separator) else []


def _rows(text: str, separator: str, source: str) -> Iterator[list[str]]:
    # Strict, because an open quotation mark would swallow the tickets below it.
    reader = csv.reader(
        io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=True
    )
    count = 0
    try:
        for row in reader:
            count += 1
            yield row
    except csv.Error as error:
        fault = Fault(Problem.INVALID, str(error)) if "limit" in str(error) else Fault(Problem.BAD_QUOTES)
        raise BadFile(source, [(count + 1, fault)]) from None
