"""A wrong API baseline is turned away with its place and its fix, and the manual's examples are right."""

import json
import re
from pathlib import Path

import pytest

from baselines.api import ApiCall
from baselines.files import parse_baseline
from domain.errors import BadInput
from tests.api.site import PLATE, SITE, VENDOR, open_site

MANUAL = (Path(__file__).parents[2] / "docs" / "api-baselines.md").read_text(encoding="utf-8")
WHOLE, *RECIPES = re.findall(r"```json\n(.*?)```", MANUAL, re.DOTALL)


async def test_the_manuals_baseline_applies_a_ticket():
    with open_site("api", "grid", json.loads(WHOLE)) as site:
        recorded = (await site.capture())["recorded_api"]
        site.lot.park(PLATE)
        assert (await site.recover()).outcome == "applied"
        assert site.given() == ["day-pass"]
        assert site.workspace.baseline(VENDOR)["sites"][SITE]["coupons"] == {"day-pass": "종일권"}
    [write] = recorded["discount"]["calls"]
    assert (write["path"], write["writes"], write["coupon_field"]) == ("/discount/save", True, "discountType")
    assert not re.search("9070|store0417|7031|capture-", json.dumps(recorded))


@pytest.mark.parametrize("recipe", RECIPES, ids=range(len(RECIPES)))
def test_the_manuals_recipes_are_valid_calls(recipe):
    assert all(ApiCall.model_validate(call).method for call in json.loads(recipe))


@pytest.mark.parametrize(
    ("place", "value", "complaint"),
    [
        ("charset", "klingon", "api.charset: unknown charset"),
        ("headers", {"X-Key": "{password}"}, "{password} belongs in login alone"),
        ("headers", {"X-Key": "a\r\nb: c"}, "api.headers.X-Key"),
        ("login.0.expect", None, "login[0]: nothing shows that it worked"),
        ("login.0.form.userPwd", "{password:rot13}", "api.login[0]: {password:rot13}: unknown transform"),
        ("login.0.get", "/login", "api.login[0]: a call takes one of"),
        ("login.0.rules.0", {"means": "rejected"}, "api.login[0].rules[0]: would always hold"),
        ("search.0.form.id", "{car_id}", "search[0]: {car_id} is used before a call keeps it"),
        ("search.0.form.pw", "{password}", "search[0]: {password} belongs in login alone"),
        ("search.0.cars.json", "items[", "api.search[0].cars.json: not a JMESPath"),
        ("search.0.cars.plate", {"css": "td >> text=1"}, "cars.plate.css: not a CSS selector"),
        ("search.0.cars.plate", {"match": "("}, "cars.plate.match: not a regular expression"),
        ("search.0.cars.keep.plate", {"json": "id"}, '"plate" is a value of the ticket'),
        ("search.0.cars", None, 'search needs "cars" exactly once'),
        ("search.1.writes", True, "discount must end with the one call"),
        ("check.0.history", {"css": "tr", "label": {}}, 'api.check[0].history: "empty" is missing'),
        ("check.0.histroy", {}, "api.check[0].histroy: unknown field"),
        ("discount.1.writes", False, "discount must end with the one call"),
        ("discount.1.form.discountType", "104", "no call sends the coupon"),
        ("discount.1.expect", {"is": True}, "the reply to the write proves nothing"),
    ],
)
def test_a_fault_is_named_with_its_place(place, value, complaint):
    baseline = json.loads(WHOLE)
    *parents, last = (int(part) if part.isdigit() else part for part in place.split("."))
    holder = baseline["api"]
    for parent in parents:
        holder = holder[parent]
    holder[last] = value
    with pytest.raises(BadInput, match=f"^acme.json: .*{re.escape(complaint)}"):
        parse_baseline(json.dumps(baseline), "acme.json")
