"""Results as a workbook. It is xlsx because CSV has no way to tell Excel that text is text."""

import io
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any

from xlsxwriter import Workbook

Value = str | int | float | datetime | None


def write_workbook(title: str, columns: Sequence[tuple[str, int]], rows: Iterable[Sequence[Value]]) -> bytes:
    """`columns` are headers and widths. Times are written on their own clock, since Excel has no zones."""
    output = io.BytesIO()
    with Workbook(output, {"constant_memory": True, "remove_timezone": True}) as workbook:
        sheet = workbook.add_worksheet(title)
        heading = workbook.add_format({"bold": True, "bg_color": "#E8EEF4"})
        text = workbook.add_format({"num_format": "@"})
        moment = workbook.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"})
        plain = workbook.add_format()
        for column, (header, width) in enumerate(columns):
            sheet.set_column(column, column, width, text)  # What is typed below keeps its leading zeros.
            sheet.write_string(0, column, header, heading)
        number = 0
        for number, row in enumerate(rows, 1):
            for column, value in enumerate(row):
                if isinstance(value, str):
                    _write_text(sheet, number, column, value, text)
                elif isinstance(value, datetime):
                    sheet.write_datetime(number, column, value, moment)
                elif value is not None:
                    sheet.write_number(number, column, value, plain)
        sheet.freeze_panes(1, 1)
        sheet.autofilter(0, 0, number, len(columns) - 1)
    return output.getvalue()


def _write_text(sheet: Any, row: int, column: int, value: str, form: object) -> None:
    # The writer takes a string of this shape for its own rich-text markup, and would not escape it.
    looks_rich = value.startswith("<r>") and value.endswith("</r>")
    sheet.write_string(row, column, f"{value} " if looks_rich else value, form)
