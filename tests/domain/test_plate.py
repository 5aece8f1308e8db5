import pytest
from hypothesis import given
from hypothesis import strategies as st

from domain.plate import is_near, is_plate, mask, normalize, plates_in, replace_plates
from domain.ticket import Ticket
from tests.domain.strategies import ordinary_plates, plates, spellings


@given(plates, st.data())
def test_every_spelling_is_the_same_plate(plate, data):
    spelled = data.draw(spellings(plate))
    assert Ticket(ticket_id="T", vendor="v", site="s", coupon="c", plate=spelled).plate == plate
    assert is_plate(plate)


@given(st.text())
def test_normalizing_twice_changes_nothing(text):
    assert normalize(normalize(text)) == normalize(text)


@given(
    plates,
    st.sampled_from(["{} (일반)", "차량번호: {}", "70311 {} 2027-01-04 09:30", "[{}]", "3\x1f{}\x1f12"]),
)
def test_a_plate_is_read_whole_among_other_text(plate, row):
    assert plates_in(row.format(plate)) == [plate]


@given(ordinary_plates, st.sampled_from("123456789"))
def test_a_plate_is_never_found_inside_a_longer_one(plate, digit):
    assert plate not in plates_in(digit + plate)
    assert plate not in plates_in(plate + digit)
    assert plate not in plates_in("서울" + plate)


@pytest.mark.parametrize("text", ["30분 1000원", "2027년 1월 4일 0930", "3매 5000원", "책임 1234", "4567"])
def test_amounts_and_dates_are_no_plates(text):
    assert plates_in(text) == []


@pytest.mark.parametrize(
    ("other", "near"),
    [("23가4567", True), ("723가4567", True), ("123나4567", True), ("99나4567", False), ("123가4568", False)],
)
def test_a_near_plate_is_one_slip_of_a_camera_away(other, near):
    assert is_near("123가4567", other) is near


@given(plates, plates)
def test_nearness_is_mutual_and_no_plate_is_near_itself(one, other):
    assert is_near(one, other) == is_near(other, one)
    assert not is_near(one, one)


@given(plates, plates)
def test_masking_leaves_only_the_plate_to_keep(ours, other):
    masked = replace_plates(f"{ours}, {other}", keep=ours)
    assert set(plates_in(masked)) == {ours}
    assert other[-4:] not in mask(other)
