"""Reads xlsx, once it is seen to unpack to a sensible size."""

import io
import re
import zlib
from collections.abc import Iterator
from xml.etree import ElementTree
from zipfile import BadZipFile, ZipFile

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from app.spreadsheets.faults import BadFile, Problem
from app.spreadsheets.tables import Sheet

MAX_UNPACKED_BYTES = 300_000_000
MAX_CELLS = 20_000_000
_COLUMN = re.compile(rb"""\sr\s*=\s*["']([A-Za-z]+)\d""")
_LONG_ROW = re.compile(rb"""\sr\s*=\s*["'][A-Za-z]*(\d{4,12})""")
_HIDDEN_ROW = re.compile(rb'<(?:\w+:)?row(?=[^<>]{0,500}\shidden="(?:1|true)")[^<>]{0,500}\sr="(\d+)"')
# A number format that only pads and decorates, such as 000000 or "T-"0000.
_PADDING = re.compile(r'((?:"[^"]*"|\\.)*)(00[0\\-]*)')


def read_workbook(data: bytes, source: str) -> list[Sheet]:
    try:
        with ZipFile(io.BytesIO(data)) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise BadFile.whole(source, Problem.TOO_LARGE, f"{MAX_UNPACKED_BYTES // 10**6} MB unpacked")
            # Reading each part also proves its stated size, by its checksum.
            if sum(_area(_part(archive, name)) for name in archive.namelist()) > MAX_CELLS:
                raise BadFile.whole(source, Problem.TOO_WIDE)
            return list(_sheets(CalamineWorkbook.from_filelike(io.BytesIO(data)), archive))
    except (
        BadZipFile,
        CalamineError,
        ElementTree.ParseError,
        EOFError,
        LookupError,
        RuntimeError,
        ValueError,
        zlib.error,
    ):
        raise BadFile.whole(source, Problem.NOT_A_WORKBOOK) from None


def _part(archive: ZipFile, name: str) -> bytes:
    with archive.open(name) as part:
        return part.read(archive.getinfo(name).file_size + 1)


def _area(part: bytes) -> int:
    """The reader keeps the whole rectangle in memory, so one cell in a far corner would cost gigabytes."""
    if b"sheetData" not in part:
        return 0
    width = max((_column_number(letters[:8].decode()) for letters in set(_COLUMN.findall(part))), default=0)
    return width * max(map(int, set(_LONG_ROW.findall(part))), default=1000)


def _column_number(letters: str) -> int:
    return sum((ord(letter) - 64) * 26**power for power, letter in enumerate(reversed(letters.upper())))


def _sheets(workbook: CalamineWorkbook, archive: ZipFile) -> Iterator[Sheet]:
    paths, paddings = _sheet_paths(archive), _paddings(archive)
    for about in workbook.sheets_metadata:
        if about.typ != SheetTypeEnum.WorkSheet:
            continue
        sheet = workbook.get_sheet_by_name(about.name, load_merged_cells=True)
        rows: list[list[object]] = [list(row) for row in sheet.to_python(False, preserve_errors=True)]
        part = _part(archive, paths[about.name])
        if paddings:
            _show_padded(rows, part, paddings)
        # A value merged down several rows stands for each of them. Merges never overlap, which bounds the work.
        budget = MAX_CELLS
        for (top, left), (bottom, _) in sheet.merged_cell_ranges:
            if top < len(rows) and left < len(rows[top]) and (budget := budget - (bottom - top)) > 0:
                for row in rows[top + 1 : bottom + 1]:
                    row[left] = rows[top][left]
        hidden = about.visible != SheetVisibleEnum.Visible
        yield Sheet(
            about.name, rows, hidden=hidden, hidden_rows=frozenset(map(int, _HIDDEN_ROW.findall(part)))
        )


def _sheet_paths(archive: ZipFile) -> dict[str, str]:
    links = ElementTree.fromstring(_part(archive, "xl/_rels/workbook.xml.rels"))
    targets = {link.attrib["Id"]: "xl/" + link.attrib["Target"].removeprefix("/xl/") for link in links}
    return {
        sheet.attrib["name"]: targets[value]
        for sheet in ElementTree.fromstring(_part(archive, "xl/workbook.xml")).iterfind(".//{*}sheet")
        for key, value in sheet.attrib.items()
        if key.endswith("}id")
    }


def _paddings(archive: ZipFile) -> dict[str, tuple[str, str]]:
    """By style number, the prefix and the mask of each format that shows a number with leading zeros."""
    if "xl/styles.xml" not in archive.namelist():
        return {}
    styles = ElementTree.fromstring(_part(archive, "xl/styles.xml"))
    formats = {
        form.get("numFmtId"): (re.sub(r'["\\]', "", found[1]), found[2].replace("\\", ""))
        for form in styles.iterfind("{*}numFmts/{*}numFmt")
        if (found := _PADDING.fullmatch(form.get("formatCode", "")[:255]))
    }
    used = (style.get("numFmtId") for style in styles.iterfind("{*}cellXfs/{*}xf"))
    return {str(index): formats[number] for index, number in enumerate(used) if number in formats}


def _show_padded(rows: list[list[object]], part: bytes, paddings: dict[str, tuple[str, str]]) -> None:
    """The person saw 000123, and the reader gives 123: another ticket id."""
    for tag in re.finditer(rb'<(?:\w+:)?c\s[^<>]*?\bs="(\d+)"[^<>]*', part):
        padding = paddings.get(tag[1].decode())
        if not padding or not (place := re.search(rb'\br="([A-Z]+)(\d+)"', tag[0])):
            continue
        row, column = int(place[2]) - 1, _column_number(place[1].decode()) - 1
        value = rows[row][column] if row < len(rows) and column < len(rows[row]) else None
        if isinstance(value, int | float) and 0 <= value < 1e15 and value == int(value):
            prefix, mask = padding
            digits = list(str(int(value)).zfill(mask.count("0")))
            shown = [digits.pop() if mark == "0" else mark for mark in reversed(mask)]
            rows[row][column] = prefix + "".join([*digits, *reversed(shown)])
