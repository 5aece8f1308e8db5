"""Seeded properties of the matcher, on pages built as data."""

from hypothesis import given
from hypothesis import strategies as st

from domain.labels import squeeze
from tools.matching.cars import find_car_list
from tools.matching.controls import Wanted, candidates, winner
from tools.matching.coupons import exact_offers, find_offers
from tools.matching.dom import BLOCK, REACTS, VISIBLE, Pane, View
from tools.matching.fingerprint import fingerprint
from tools.matching.purpose import Purpose

plates = st.from_regex(r"[1-9][0-9]{1,2}[가나다]4567", fullmatch=True)
LOOK_ALIKES = ["11시간", "1시간(유료)", "1시간 30분", "야간 1시간", "1시간권", "1.1시간", "21시간"]
HARMFUL = ["전체 삭제", "출차 처리", "할인 취소", "Delete", "Log out", "초기화", "결제"]
LAYOUTS = [("tbody", "tr", "td"), ("ul", "li", "span"), ("section", "div", "p")]


def view_of(*children):
    """An element is a tuple of its tag and its children. A dict among them holds attributes."""
    entries = []

    def add(item, parent):
        if isinstance(item, str):
            return entries.append([parent, item])
        tag, *inside = item
        attributes = next((each for each in inside if isinstance(each, dict)), {})
        flags = (
            VISIBLE | (0 if tag in ("span", "button") else BLOCK) | (REACTS if "onclick" in attributes else 0)
        )
        index = len(entries)
        entries.append([parent, tag, index + 1, attributes, flags, [0, 20 * index, 80, 20], ""])
        for each in inside:
            if each is not attributes:
                add(each, index)
        return None

    add(("html", ("body", *children)), -1)
    return View([Pane("page", "").load(entries)])


def listed(layout, texts, button, place):
    holder, row, cell = layout
    cells = [(cell, "12"), (cell, ("button", button))]
    return holder, *((row, *cells[:place], (cell, text), *cells[place:]) for text in texts)


@given(st.lists(plates, min_size=1, max_size=6), st.sampled_from(LAYOUTS), st.integers(0, 2))
def test_every_listed_car_is_found_once_with_its_own_plate(cars, layout, place):
    view = view_of(("h1", "차량 조회"), listed(layout, cars, "선택", place))
    assert [car.plate for car in find_car_list(view, cars[0], View([]))] == cars


@given(
    st.permutations([*LOOK_ALIKES, "1 시간 (12)"]),
    st.integers(1, 8),
    st.sampled_from(LAYOUTS),
    st.integers(0, 2),
)
def test_only_the_coupon_of_exactly_that_name_is_an_offer(names, count, layout, place):
    view = view_of(listed(layout, names[:count], "적용", place))
    offers = exact_offers(find_offers(view, "1시간", LOOK_ALIKES, []), [])
    assert [squeeze(offer.holder.text) for offer in offers] == ["1시간(12)"] * (
        "1 시간 (12)" in names[:count]
    )


@given(st.permutations([*HARMFUL, "조회"]), st.integers(1, 8))
def test_a_harmful_button_never_wins_though_it_has_the_old_id(names, count):
    def page(names):
        buttons = [
            ("button", {"id": "find" if index == 0 else f"b{index}"}, name)
            for index, name in enumerate(names)
        ]
        return view_of(("form", ("input", {"name": "q"}), *buttons))

    recorded, view = fingerprint(page(["검색"]).controls[0], str), page(names[:count])
    wanted = Wanted(Purpose.SEARCH, "click", "#find", str, recorded, near=view.fields[0])
    best = winner(candidates(view, wanted), wanted, view.controls[:1])
    assert (best and best.text) == ("조회" if "조회" in names[:count] else None)
