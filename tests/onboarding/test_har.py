import asyncio
import json

import pytest

from app.onboarding.har.drafting import draft_from_har
from sandbox.demo.practice import practice_portal
from tests.onboarding.conftest import NAMES, assert_holds_nothing_private
from tests.onboarding.har_sample import TOKEN, har, rest_calls
from tests.onboarding.person import browser_context, open_portal
from tools.redaction import disguises


def save_har(portal, path):
    async def browse():
        async with browser_context(record_har_path=path) as context:
            await (await open_portal(context, portal)).apply_one_discount()

    asyncio.run(browse())
    return path


@pytest.mark.parametrize("family", ["token", "grid", "keypad"])
def test_a_har_file_recovers_a_ticket_with_no_edit(user, family):
    with practice_portal(family) as portal:
        said = user.must("baseline", "import", save_har(portal, user.folder / "one.har"), *NAMES)
        text = (user.file.read_text() + said).replace(portal.cookie_name, "")
        assert_holds_nothing_private(text, portal)
        assert not any(secret in text for secret in (*disguises(portal.password), *portal._sessions))
        assert user.baseline["systemType"] == "api"
        user.proves_it_on(portal)


def test_a_portal_that_answers_in_html_is_sent_to_the_recorder(user):
    with practice_portal("classic") as portal:
        code, said = user.run("baseline", "import", save_har(portal, user.folder / "one.har"), *NAMES)
    assert code == 2
    assert "parkmend baseline record" in said


def test_small_ids_that_collide_go_to_the_list_that_their_names_fit():
    api = draft_from_har(har(rest_calls()), None).api
    assert api["discount"][-1] == {
        "post": "/v1/cars/{car_id}/discounts",
        "json": {"couponId": "{coupon_id:number}", "qty": "{quantity:number}", "note": "{ticket_id}"},
        "writes": True,
    }
    assert api["check"][0]["history"]["cancelled"] == {"json": "cancelYn", "is": "Y"}


def test_values_are_traced_to_the_replies_that_gave_them():
    api = draft_from_har(har(rest_calls()), None).api
    assert api["login"][0] == {
        "get": "/",
        "keep": {"csrf": {"css": 'meta[name="csrf"]', "attribute": "content"}},
    }
    assert api["login"][1]["keep"] == {"token": {"json": "data.token"}}
    assert api["headers"]["Authorization"] == "Bearer {token}"


def test_a_key_of_unknown_origin_is_left_to_the_account():
    api = draft_from_har(har(rest_calls()), None).api
    assert api["headers"]["X-Api-Key"] == "{x_api_key}"
    assert not any(secret in json.dumps(api) for secret in (TOKEN, "opensesame", "hunter22", "shop7"))


def test_a_token_that_the_browser_left_out_is_assumed_and_noted():
    calls = rest_calls()
    for call in calls:
        call["request"]["headers"] = [h for h in call["request"]["headers"] if h["name"] != "Authorization"]
    draft = draft_from_har(har(calls), None)
    assert draft.api["headers"]["Authorization"] == "Bearer {token}"
    assert any("Bearer" in note for note in draft.notes)
