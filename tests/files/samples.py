import csv
import io
from datetime import datetime

from xlsxwriter import Workbook

from app.ticket_files import parse_tickets
from domain.ticket import Ticket

ENGLISH = ["ticket_id", "vendor", "site", "plate", "coupon", "quantity", "entered_at"]
KOREAN = ["주차권번호", "장비사", "현장", "차량번호", "할인권", "수량", "입차시각"]
ROWS = [
    ["00123", "acme", "강남타워", "123가4567", "종일권", 1, "2027-01-02 09:30"],
    ["T-2", "acme", "똠방각하, 별관", "서울12바3456", "1h", 2, "2027-01-13 14:05"],
]
CLEAN = [Ticket(**dict(zip(ENGLISH, row, strict=True))) for row in ROWS]
MORNING = datetime.fromisoformat("2027-01-02 09:30")


def as_csv(rows, separator=",", encoding="utf-8", ending="\r\n"):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator=ending).writerows(rows)
    return text.getvalue().encode(encoding)


def as_xlsx(*sheets, finish=None):
    output = io.BytesIO()
    with Workbook(output, {"default_date_format": "yyyy-mm-dd hh:mm"}) as workbook:
        for rows in sheets:
            sheet = workbook.add_worksheet()
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
        if finish:
            finish(workbook, sheet)
    return output.getvalue()


def with_cell(column, value):
    """One ticket's table, with this cell changed."""
    return [ENGLISH, [value if name == column else cell for name, cell in zip(ENGLISH, ROWS[0], strict=True)]]


def read(data, sheet=None):
    return parse_tickets(data, "tickets", sheet).tickets
