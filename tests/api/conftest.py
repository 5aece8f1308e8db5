"""`site` runs a test on both paths, and on the families that its `families` mark names.

A browser is slow. Those of its cases that `ALWAYS_IN_A_BROWSER` does not name run in `make test-all`.
"""

import pytest

from sandbox.portals import FAMILIES
from sandbox.portals.api_baselines import API_CALLS
from tests.api.site import open_site
from tests.marks import thorough

# One that answers in JSON and one that draws pages.
USUAL_FAMILIES = ("grid", "classic")
ALWAYS_IN_A_BROWSER = {
    "a_car_that_only_shares_the_last_four_digits_gets_nothing": "jump",
    "two_tickets_for_one_car_are_two_discounts": "grid",
    "a_quantity_is_applied_whole": "token",
    "other_stores_cancelled_rows_and_look_alikes_are_not_ours": "classic",
    "a_coupon_that_is_gone_goes_to_a_person_and_its_look_alike_is_left": "grid",
    "one_rejected_password_stops_the_account": "grid",
    "another_devices_session_is_not_taken_over": "classic",
    "a_stored_write_is_proven_by_a_read_whatever_became_of_its_reply": "classic",
    "a_success_message_with_nothing_stored_is_not_applied_and_blocks_the_car": "grid",
    "an_unreadable_history_is_not_an_empty_one": "grid",
    "a_process_killed_right_after_the_write_sends_nothing_when_run_again": "jump",
    "the_password_and_the_session_are_in_no_file_and_no_output": "token",
}


def pytest_configure(config):
    config.addinivalue_line("markers", "families(*names): the practice portals to run on; none means all")
    config.addinivalue_line("markers", "api_only: makes no sense on the browser path")


def pytest_generate_tests(metafunc):
    if "site" in metafunc.fixturenames:
        mark = metafunc.definition.get_closest_marker("families")
        families = (mark.args or tuple(FAMILIES)) if mark else USUAL_FAMILIES
        cases = [("api", family) for family in families if FAMILIES[family] in API_CALLS]
        if not metafunc.definition.get_closest_marker("api_only"):
            always = ALWAYS_IN_A_BROWSER.get(metafunc.definition.name.removeprefix("test_"))
            cases += [
                ("browser", each) if each == always else thorough(("browser", each)) for each in families
            ]
        metafunc.parametrize("site", cases, indirect=True, ids="-".join)


@pytest.fixture(autouse=True)
def short_retries(monkeypatch):
    monkeypatch.setattr("tools.api.caller.RETRY_SECONDS", (0.01, 0.01, 0.01))


@pytest.fixture(scope="session")
def captured():
    return {}


@pytest.fixture
async def site(request, captured):
    """A fresh portal, with a baseline that was captured on another one."""
    if request.param not in captured:
        with open_site(*request.param) as healthy:
            captured[request.param] = await healthy.capture()
    with open_site(*request.param, captured[request.param]) as site:
        yield site
        assert site.lot.harms == []
