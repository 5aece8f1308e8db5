from contextlib import suppress
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from domain.errors import Stop
from domain.outcome import Reason
from domain.stamps import Stamp
from domain.visits import Visit, choose_visit

PLATE = "123가4567"
NOON = datetime(2027, 1, 4, 12, tzinfo=UTC)


def visit(hours=0.0, plate=PLATE, left=False):
    return Visit(plate, Stamp(NOON + timedelta(hours=hours), timedelta(minutes=1), dated=True), left)


visits = st.lists(
    st.builds(visit, st.integers(-30, 5), st.sampled_from([PLATE, "23가4567", "99나4567"]), st.booleans()),
    max_size=5,
)


def chosen(listed, entered_at):
    try:
        return listed[choose_visit(listed, PLATE, entered_at)]
    except Stop as stop:
        return stop.reason


@given(visits, st.sampled_from([None, NOON]))
def test_only_a_parked_car_with_the_whole_plate_is_chosen(listed, entered_at):
    with suppress(Stop):
        choice = listed[choose_visit(listed, PLATE, entered_at)]
        assert (choice.plate, choice.left) == (PLATE, False)


@given(visits, st.sampled_from([None, NOON]), st.data())
def test_the_order_of_the_list_does_not_matter(listed, entered_at, data):
    assert chosen(data.draw(st.permutations(listed)), entered_at) == chosen(listed, entered_at)


@pytest.mark.parametrize(
    ("listed", "entered_at", "expected"),
    [
        ([], None, Reason.CAR_NOT_FOUND),
        ([visit(plate="23가4567")], None, Reason.NEAR_PLATE),
        ([visit(-5), visit()], None, Reason.UNCLEAR_VISIT),
        ([visit(-5), visit(0.1)], NOON, visit(0.1)),
        ([visit(-5, left=True), visit()], None, visit()),
        ([visit(left=True), visit(2)], NOON, Reason.CAR_LEFT),
        ([visit(-24)], NOON, Reason.UNCLEAR_VISIT),
    ],
)
def test_which_visit_a_ticket_means(listed, entered_at, expected):
    assert chosen(listed, entered_at) == expected
