"""Whatever the bytes, a reader gives tickets or a `BadFile`; whatever the tickets, it gives them back."""

import io
from contextlib import suppress
from zipfile import ZipFile

from hypothesis import given
from hypothesis import strategies as st

from app.spreadsheets.faults import BadFile
from tests.files.samples import ENGLISH, KOREAN, ROWS, as_csv, as_xlsx, read, with_cell
from tests.files.test_ticket_files import SAVED

PIECES = st.sampled_from([*'"\n\r,;\t{}[]<>\0-:/.', "9" * 30, "\\ud800", "1e999", "NaN", ' r="ZZ99"', "오후"])
EDITS = st.lists(
    st.tuples(st.floats(0, 1), st.integers(0, 8), st.binary(max_size=4) | PIECES.map(str.encode)), max_size=4
)
WORKBOOK = ZipFile(io.BytesIO(as_xlsx([KOREAN, *ROWS])))
WORDS = st.text(st.sampled_from('가힣똠강남aZ09 ,;|"-'), min_size=1, max_size=12).map(
    lambda word: f"x{word}x"
)


def edited(data, edits):
    for place, dropped, added in edits:
        at = int(place * len(data))
        data = data[:at] + added + data[at + dropped :]
    return data


def read_or_refuse(data):
    with suppress(BadFile):
        for ticket in read(data):
            assert ticket.model_dump_json()


@given(st.sampled_from(list(SAVED)), EDITS)
def test_a_damaged_file_is_read_or_refused(form, edits):
    read_or_refuse(edited(SAVED[form], edits))


@given(st.sampled_from([name for name in WORKBOOK.namelist() if name.startswith("xl/")]), EDITS)
def test_a_workbook_with_a_damaged_part_is_read_or_refused(part, edits):
    output = io.BytesIO()
    with ZipFile(output, "w") as archive:
        for name in WORKBOOK.namelist():
            archive.writestr(name, edited(WORKBOOK.read(name), edits if name == part else []))
    read_or_refuse(output.getvalue())


@given(st.sampled_from(ENGLISH), st.text() | st.text("0123456789 -/.:+TZ년월일시분오후PM", max_size=30))
def test_any_cell_is_read_or_refused(column, cell):
    read_or_refuse(as_csv(with_cell(column, cell)))


@given(
    st.lists(WORDS, min_size=1, max_size=4),
    st.sampled_from(",;\t|"),
    st.sampled_from(["utf-8", "utf-8-sig", "cp949", "utf-16"]),
    st.sampled_from([ENGLISH, KOREAN]),
)
def test_names_come_back_as_they_were_saved(sites, separator, encoding, header):
    rows = [[f"T-{number}", "acme", site, *ROWS[0][3:]] for number, site in enumerate(sites)]
    assert [ticket.site for ticket in read(as_csv([header, *rows], separator, encoding))] == sites
