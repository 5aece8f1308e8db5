import json
import unicodedata

import pytest

from app.spreadsheets.faults import BadFile
from app.ticket_files import parse_tickets, read_ticket_file
from tests.files.samples import CLEAN, ENGLISH, KOREAN, MORNING, ROWS, as_csv, as_xlsx, read, with_cell

OBJECTS = [dict(zip(ENGLISH, row, strict=True)) for row in ROWS]
LINES = "\n".join(json.dumps(each, ensure_ascii=False) for each in OBJECTS)
REPORT = [
    ["[1월] 미등록 주차권"],
    [],
    KOREAN,
    ROWS[0],
    [],
    [""] * 7,
    KOREAN,
    ROWS[1],
    ["합계", "", "", "", "", 3],
]
SAVED = {
    "json": json.dumps(OBJECTS, indent=2).encode(),
    "json with a mark": json.dumps(OBJECTS, ensure_ascii=False).encode("utf-8-sig"),
    "json lines": LINES.encode(),
    "json lines from Windows": f"\n{LINES}\n\n".replace("\n", "\r\n").encode("utf-16"),
    "csv": as_csv([ENGLISH, *ROWS]),
    "csv with a mark": as_csv([KOREAN, *ROWS], encoding="utf-8-sig"),
    "cp949": as_csv([KOREAN, *ROWS], encoding="cp949"),
    "cp949 with English headers": as_csv([ENGLISH, *ROWS], encoding="cp949"),
    "Excel's unicode text": as_csv([KOREAN, *ROWS], "\t", "utf-16"),
    "tsv": as_csv([ENGLISH, *ROWS], "\t"),
    "semicolons": as_csv([["sep=;"], ENGLISH, *ROWS], ";"),
    "bars": as_csv([ENGLISH, *ROWS], "|", ending="\r"),
    "loose headers": as_csv([[f" {name.replace('_', ' ').upper()} " for name in ENGLISH], *ROWS]),
    "other columns": as_csv([["담당자", *KOREAN[::-1]], *(["김", *row[::-1]] for row in ROWS)]),
    "from a Mac": unicodedata.normalize("NFD", as_csv([KOREAN, *ROWS]).decode()).encode(),
    "report as csv": as_csv(REPORT, encoding="cp949"),
    "report as xlsx": as_xlsx([["안내"]], REPORT),
}


def refusal(data):
    with pytest.raises(BadFile) as raised:
        read(data)
    assert "\n" not in str(raised.value)
    return str(raised.value)


@pytest.mark.parametrize("form", SAVED)
def test_every_way_of_saving_gives_the_same_tickets(form):
    assert read(SAVED[form]) == CLEAN


@pytest.mark.parametrize("indent", [None, 2])
def test_one_object_is_one_ticket(indent):
    assert read(json.dumps(OBJECTS[0], indent=indent).encode()) == CLEAN[:1]


@pytest.mark.parametrize(
    "cell",
    [
        "2027-01-02T09:30:00",
        "2027/1/2 9:30",
        "2027. 1. 2. 오전 9:30:00",
        "2027년 1월 2일 (토) 9시 30분",
        "2027-01-02 9:30 AM",
        "Jan 2, 2027 9:30am",
        "202701020930",
        "46389.395833333",
        MORNING,
    ],
)
def test_ordinary_spellings_of_a_time_are_read(cell):
    assert read(as_xlsx(with_cell("entered_at", cell)))[0].entered_at == MORNING


@pytest.mark.parametrize(
    ("column", "cell", "cause"),
    [
        ("entered_at", "01/02/2027 09:30", "ambiguous"),
        ("entered_at", "09:30", "not a date"),
        ("entered_at", "1월 2일 14:" + "9" * 30, "not a date"),
        ("ticket_id", "2.02701E+17", "lost digits"),
        ("ticket_id", 202701020000000123, "lost digits"),
        ("site", "#N/A", "#N/A"),
        ("quantity", 1.5, "whole number"),
        ("quantity", "1,000", "whole number"),
        ("quantity", 0, "whole number"),
        ("quantity", " - ", "whole number"),
        ("plate", "미확인", "not a number plate"),
        ("coupon", "", "missing"),
    ],
)
@pytest.mark.parametrize("save", [as_csv, as_xlsx])
def test_a_cell_that_cannot_be_trusted_is_named(save, column, cell, cause):
    if save is as_csv and isinstance(cell, int) and cell > 1e15:
        assert read(save(with_cell(column, cell)))[0].ticket_id == str(cell)
        return
    message = refusal(save(with_cell(column, cell)))
    assert f"row 2: {column}: " in message
    assert cause in message


def test_an_id_is_read_as_excel_shows_it():
    def pad(workbook, sheet):
        sheet.write_number(1, 0, 123, workbook.add_format({"num_format": "00000"}))

    assert read(as_xlsx([KOREAN, *ROWS], finish=pad)) == CLEAN
    assert read(as_csv(with_cell("ticket_id", '="00123"'))) == CLEAN[:1]
    assert read(as_xlsx(with_cell("ticket_id", 123)))[0].ticket_id == "123"


def test_a_merged_cell_stands_for_each_of_its_rows():
    data = as_xlsx([KOREAN, *ROWS], finish=lambda _, sheet: sheet.merge_range(1, 1, 2, 1, "acme"))
    assert read(data) == CLEAN


def test_every_bad_row_is_named_by_its_number_in_excel():
    rows = [[f"T-{number}", *ROWS[0][1:]] for number in range(3, 60)]
    rows[4][3], rows[30][3], rows[50][5] = "", "", "two"
    message = refusal(as_csv([["제목"], KOREAN, *rows]))
    assert "rows 7, 33: plate" in message
    assert "row 53: quantity" in message


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "is empty"),
        (b'[{"ticket_id": ', "not JSON"),
        (b"[" * 100_000, "nested too deeply"),
        (f"{LINES}\n{{broken".encode(), "line 3"),
        (json.dumps(OBJECTS[0] | {"quantiy": 2}).encode(), "quantiy: unknown field"),
        (as_csv([ENGLISH[:4], ROWS[0][:4]]), "coupon (할인권)"),
        (as_csv([[*ENGLISH[:5], "quantiy"], ROWS[0][:6]]), '"quantiy" looks like it'),
        (as_csv([[*KOREAN[:5], "구매수량"], ROWS[0][:6]]), '"구매수량" looks like it'),
        (as_csv([[*ENGLISH, "차량번호"], [*ROWS[0], "11가1111"]]), "two columns"),
        (as_csv([ENGLISH, ROWS[0], ["00123", *ROWS[1][1:]]]), "row 2 gives it with other values"),
        (as_csv([ENGLISH]) + 'T-1,"acme,a,12가3456,c\nT-2,acme,a,12가3456,c'.encode(), "quotation mark"),
        (as_csv([ENGLISH[:5], [*ROWS[0][:5], "야간"]]), "more cells than the header"),
        (as_xlsx([KOREAN, ROWS[0]], [KOREAN, ROWS[1]]), "several sheets"),
        (
            as_xlsx([KOREAN, *ROWS], finish=lambda _, sheet: sheet.set_row(2, options={"hidden": True})),
            "row 3: hidden",
        ),
        (as_xlsx([KOREAN, *ROWS])[:-40], "damaged"),
        (as_xlsx([KOREAN, *ROWS], finish=lambda _, sheet: sheet.write(1_000_000, 16_000, 1)), "too far"),
        (b"\x89PNG\r\n\x1a\n\xff\xfe\xff", "not a workbook"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_gets_one_line_that_names_the_cause(data, cause):
    assert cause in refusal(data)


def test_a_sheet_can_be_chosen():
    assert read(as_xlsx([KOREAN, ROWS[0]], [KOREAN, ROWS[1]]), "Sheet2") == CLEAN[1:]


def test_columns_that_were_passed_over_are_reported():
    assert parse_tickets(SAVED["other columns"], "tickets").ignored_columns == ["담당자"]


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(BadFile, match=r"absent\.csv: No such file"):
        read_ticket_file(str(tmp_path / "absent.csv"))
