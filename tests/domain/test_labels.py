import pytest
from hypothesis import given
from hypothesis import strategies as st

from domain.labels import is_label, showing, token, whole

names = st.from_regex(r"[1-9][0-9]?(시간|분)(권|할인)?|종일권|방문객 할인|Day Pass", fullmatch=True)


@given(
    names, st.sampled_from(["{}", " {} ", "{}(12)", "{} (1,200)", "{} 잔여 3매", "{} [5/10]", "{} 12 left"])
)
def test_spacing_and_a_stock_count_do_not_matter(name, shown):
    assert is_label(shown.format(name), name)
    assert is_label(shown.format(name.replace(" ", "")), name)


@given(
    names,
    st.sampled_from(
        ["1{}", "{}(유료)", "{} (주말)", "야간 {}", "{}+", "{} 30분", "{}2", "1.{}", "{} (1000원)", "{} 50%"]
    ),
)
def test_a_longer_name_is_another_coupon(name, shown):
    assert not is_label(shown.format(name), name)


@given(names, names)
def test_two_names_match_only_if_they_are_the_same(one, other):
    assert is_label(one, other) == (one == other)


@given(st.text(min_size=1, max_size=30), st.text(max_size=60))
def test_any_text_is_safe_as_a_label(label, text):
    assert is_label(text, label) in (True, False)


@pytest.mark.parametrize(
    "name", ["1시간(유료)", "종일권 (주말)", "5,000원 할인", "1.5시간", "A+B", "[무료] 2시간"]
)
def test_a_name_with_punctuation_matches_itself(name):
    assert is_label(name, name)
    assert is_label(f"{name}(7)", name)


def test_a_qualifier_in_another_cell_is_noticed():
    assert showing(["1시간", "유료", "적용"], "1시간").marks == {"유료"}
    assert not showing(["1시간", "store0417", "2027-01-04 09:30"], "1시간").extras


@pytest.mark.parametrize("text", ["store04171", "store0417-b", "x.store0417", "store0417@mall"])
def test_an_account_is_not_found_inside_another(text):
    assert not token("store0417").search(text)


def test_a_duration_is_not_found_inside_a_longer_one():
    assert not whole("1시간").search("11시간")
