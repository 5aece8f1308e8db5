import pytest

from domain.givers import may_be_account


@pytest.mark.parametrize(
    "text", ["SHOP77@tower", "P12_shop77", "shop77님", "sh***77", "shop…", "본인", "우리 매장이", "MY"]
)
def test_our_account_is_known_in_another_spelling(text):
    assert may_be_account(text, "shop77")


@pytest.mark.parametrize(
    "text", ["shop778", "shop77-b", "myshop77", "ca***77", "******", "하나약국", "나래분식", "meet"]
)
def test_another_stores_is_not_taken_for_it(text):
    assert not may_be_account(text, "shop77")
