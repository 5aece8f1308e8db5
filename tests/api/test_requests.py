"""Values go into requests, and come out of replies, as the baseline says."""

import base64
import hashlib
import json
from urllib.parse import parse_qs, unquote, urlsplit

import pytest
from hypothesis import given
from hypothesis import strategies as st

from baselines.api import ApiCall
from baselines.api_reading import Condition, Source
from baselines.files import parse_baseline
from domain.account import Account
from domain.ticket import Ticket
from tests.api.test_format import WHOLE
from tools.api.reading import Page, find, holds
from tools.api.requests import Values, build
from tools.calls import Reply
from tools.job import Job

BASELINE = parse_baseline(WHOLE, "the manual")
DIGEST = hashlib.sha256(b"hunter22")


def values(charset="utf-8", **known):
    ticket = Ticket(
        ticket_id="T-1",
        vendor="acme",
        site="tower",
        plate="123가4567",
        coupon="day-pass",
        entered_at="2027-01-03T23:59",
    )
    account = Account("acme/tower", {"username": "store", "password": "hunter22"})
    return Values(Job(ticket, BASELINE, account, BASELINE.coupons_of("tower")["day-pass"]), known, charset)


@pytest.mark.parametrize(
    ("template", "expected"),
    [
        ("{password:sha256,upper}", DIGEST.hexdigest().upper()),
        ("{password:sha256,base64}", base64.b64encode(DIGEST.hexdigest().encode()).decode()),
        ("{password:sha256,bytes,base64}", base64.b64encode(DIGEST.digest()).decode()),
        ("{plate:url}", "123%EA%B0%804567"),
        ("{entry_date:%Y%m%d} {entry_date}", "20270103 2027-01-03"),
    ],
)
def test_transforms_run_from_left_to_right(template, expected):
    assert values().fill(template) == expected


def test_a_form_is_sent_in_the_sites_charset():
    call, _ = build(ApiCall(post="/a", form={"no": "{plate}"}), values("cp949"), {})
    assert call.body == b"no=123%B0%A14567"


@given(
    st.text(st.characters(codec="utf-8"), min_size=3)
    | st.sampled_from(["{password}", "a&b=c", "../x", "a\r\nb: c"])
)
def test_a_value_from_the_site_stays_one_value(value):
    written = {
        "post": "/cars/{id}",
        "query": {"q": "{id}"},
        "json": {"a": ["{id}"]},
        "headers": {"X": "{id}"},
    }
    call, headers = build(ApiCall.model_validate(written), values(id=value), {})
    address = urlsplit(call.url)
    assert [unquote(part) for part in address.path.split("/")] == ["", "cars", value]
    assert parse_qs(address.query) == {"q": [value]}
    assert json.loads(call.body) == {"a": [value]}
    assert headers["x"].isascii() and headers["x"].isprintable()


def test_what_is_made_of_the_password_is_redacted_too():
    known = values(nonce="n1")
    call, _ = build(
        ApiCall(post="/", let={"salted": "{password}{nonce}"}, form={"pw": "{salted:md5}"}), known, {}
    )
    assert call.body.decode() == "pw=" + hashlib.md5(b"hunter22n1").hexdigest()
    assert known.job.redact(call.body.decode()) == "pw=[secret]"


def test_a_shared_header_waits_for_its_value():
    shared = {"Authorization": "Bearer {token}"}
    assert build(ApiCall(get="/"), values(), shared)[1] == {}
    assert build(ApiCall(get="/"), values(token="abc"), shared)[1] == {"authorization": "Bearer abc"}


PAGE = Page(
    Reply(
        200,
        "<input name=chk value=F00><p>1<b>1시간</b><br>끝</p><a onclick=\"go('7')\" disabled></a><script>key='k9'</script>",
        {"x-said": "%C7%D1%B5%B5"},
    ),
    cookies={"XSRF": "a%3Db"},
    charset="cp949",
)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ({"css": "input[name=chk]"}, "F00"),
        ({"css": "p"}, "11시간 끝"),
        ({"css": "a", "attribute": "onclick", "match": r"go\('(\d)"}, "7"),
        ({"match": r"key='(\w+)"}, "k9"),
        ({"header": "X-Said", "decode": True}, "한도"),
        ({"cookie": "XSRF", "decode": True}, "a=b"),
        ({"css": "table"}, None),
        ({"json": "a != 'b'"}, None),
    ],
)
def test_a_source_finds_its_value(source, expected):
    assert find(Source.model_validate(source), PAGE) == expected


@pytest.mark.parametrize(
    ("condition", "body", "expected"),
    [
        ({"is": False}, "false\n", True),
        ({"is": False}, "true", False),
        ({"json": "code", "is": 0}, '{"code": 0}', True),
        ({"json": "error"}, '{"error": false}', False),
        ({"json": "length(rows) > `0`"}, "{}", False),
        ({"status": 500, "json": "error"}, '{"error": true}', False),
        ({"css": "a", "attribute": "disabled"}, PAGE.text, True),
    ],
)
def test_a_condition_holds_when_all_that_it_names_is_so(condition, body, expected):
    assert holds(Condition.model_validate(condition), Page(Reply(200, body))) is expected
