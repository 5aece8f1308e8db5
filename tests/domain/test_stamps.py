from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from domain.stamps import stamps_in, without_stamps

SEOUL = ZoneInfo("Asia/Seoul")
NOW = datetime(2027, 1, 4, 0, 20, tzinfo=SEOUL)
FORMS = [
    "%Y-%m-%d %H:%M:%S",
    "%Y-%m-%dT%H:%M:%S",
    "%Y-%m-%dT%H:%M:%S.123+09:00",
    "%Y-%m-%dT%H:%M:%S+0900",
    "%Y.%m.%d %H:%M",
    "%Y. %m. %d. %H:%M",
    "%Y/%m/%d (월) %H:%M",
    "%Y년 %m월 %d일 %H시 %M분",
    "%Y%m%d%H%M%S",
    "%Y%m%d %H:%M",
    "%y-%m-%d %H:%M",
    "%m-%d %H:%M",
    "%m/%d %H:%M:%S",
    "%m월 %d일 %H:%M",
    "%b. %d, %Y, %I:%M %p",
    "%d %b %Y %H:%M",
]


def ago(days):
    return st.integers(0, days * 86_400 - 3700).map(lambda seconds: NOW - timedelta(seconds=seconds))


@pytest.mark.parametrize("form", FORMS)
@given(moment=ago(300))
def test_a_printed_time_is_read_back(form, moment):
    text = f"70311 123가4567 {moment.strftime(form)} 정상"
    [stamp] = stamps_in(text, NOW)
    assert stamp.start <= moment < stamp.end <= moment + timedelta(minutes=1)
    assert without_stamps(text).split() == ["70311", "123가4567", "정상"]


@given(ago(1))
def test_a_time_of_day_is_the_latest_such_time(moment):
    [stamp] = stamps_in(f"{moment:%H:%M:%S}", NOW)
    assert (stamp.start, stamp.dated) == (moment, False)


@pytest.mark.parametrize(
    ("text", "clock"),
    [
        ("2027-01-03 오후 1:05:00", "13:05"),
        ("2027. 1. 3. 오전 12:05:00", "00:05"),
        ("2027-01-03T04:05:00Z", "13:05"),
        ("2027-01-03T04:05:00.000+0000", "13:05"),
        ("2027-01-03", ""),
    ],
)
def test_the_clock_is_the_sites_whatever_the_form(text, clock):
    assert [stamp.clock for stamp in stamps_in(text, NOW)] == [clock]


def test_a_stay_is_two_times_and_no_offset():
    assert [stamp.clock for stamp in stamps_in("2027-01-03 09:30-11:00", NOW)] == ["09:30", "11:00"]


@given(st.text("0123456789-./: T년월일시분초Z+apm", max_size=30))
def test_no_text_breaks_the_reading(text):
    assert all(stamp.start < stamp.end for stamp in stamps_in(text, NOW))
