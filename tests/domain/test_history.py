from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from domain.history import Credit, Row, added_rows, claim_rows, names_another, names_ticket
from domain.outcome import Reason
from domain.stamps import Stamp
from domain.ticket import Ticket

NOW = datetime(2027, 1, 4, 12, tzinfo=UTC)


def row(memo="", minutes_ago=0):
    stamp = Stamp(NOW - timedelta(minutes=minutes_ago or 0), timedelta(seconds=1), dated=True)
    return Row(f"종일권 store0417 {memo}", None if minutes_ago is None else stamp)


def claim(rows, credits=(), **fields):
    ticket = Ticket(ticket_id="T-1", vendor="v", site="s", plate="123가4567", coupon="c", **fields)
    return claim_rows(ticket, rows, credits, visit="09:00", now=NOW)


minutes = st.none() | st.integers(0, 3)
rows = st.lists(st.builds(row, st.sampled_from(["", "", "T-1", "T-2", "T-10"]), minutes), max_size=6)
plain_rows = st.lists(st.builds(row, st.just(""), minutes), max_size=6)


@given(rows, st.integers(1, 4), st.none() | st.integers(1, 6))
def test_what_is_counted_and_what_is_owed_make_the_quantity(listed, quantity, total):
    found = claim(listed, quantity=quantity, expected_total=total)
    if found.reason is Reason.UNCLEAR_HISTORY:
        assert found.owed == 0
    else:
        assert len(found.rows) + found.owed == quantity
    assert not any(names_another(each, "T-1") for each in found.rows)
    assert total is None or not found.owed or len(listed) + found.owed <= total


@given(plain_rows, st.data())
def test_a_row_is_credited_to_one_ticket(listed, data):
    taken = data.draw(st.permutations(listed))[: data.draw(st.integers(0, 6))]
    credits = [Credit(f"X{n}", "09:00", each.key, NOW) for n, each in enumerate(taken)]
    assert len(claim(listed, credits, quantity=10).rows) == len(listed) - len(taken)


@given(plain_rows, plain_rows, st.data())
def test_as_many_rows_are_new_as_the_list_grew_by(before, new, data):
    after = data.draw(st.permutations(before + new))
    added = added_rows(after, [each.key for each in before])
    assert sorted(each.key for each in added) == sorted(each.key for each in new)


def test_a_credit_of_an_earlier_visit_takes_no_row():
    assert claim([row()], [Credit("X", "07:00", row().key, NOW)]).owed == 0


def test_a_row_from_before_the_sale_is_not_the_tickets():
    assert claim([row(minutes_ago=10)], sold_at=NOW - timedelta(minutes=5)).owed == 1


@given(st.from_regex(r"[A-Za-z]{1,4}[-_]?[A-Za-z0-9][A-Za-z0-9._:#-]{2,12}[a-z0-9]", fullmatch=True))
def test_our_own_memo_is_never_another_tickets(ticket_id):
    assert names_ticket(row(ticket_id), ticket_id)
    assert not names_another(row(ticket_id), ticket_id)


@pytest.mark.parametrize(
    ("memo", "ticket_id", "another"),
    [
        ("T-10", "T-1", True),
        ("T-1", "T-10", True),
        ("ORD1002", "ORD1001", True),
        ("VIP", "T-1", False),
        ("P-2", "P-1001", False),
        ("P-mart", "P-1001", False),
    ],
)
def test_a_memo_of_the_same_make_is_another_tickets(memo, ticket_id, another):
    assert names_another(row(memo), ticket_id) is another


def test_a_short_number_in_a_row_is_no_memo():
    assert not names_ticket(row("1000"), "1000")
