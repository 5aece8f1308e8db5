"""`site` runs a test on every path in PATHS, and on the families that its `families` mark names."""

import pytest

from sandbox.portals import FAMILIES
from sandbox.portals.api_baselines import API_CALLS
from tests.api.site import open_site

PATHS = ("api",)
# One that answers in JSON and one that draws pages.
USUAL_FAMILIES = ("grid", "classic")


def pytest_configure(config):
    config.addinivalue_line("markers", "families(*names): the practice portals to run on; none means all")
    config.addinivalue_line("markers", "api_only: makes no sense on the browser path")


def pytest_generate_tests(metafunc):
    if "site" in metafunc.fixturenames:
        mark = metafunc.definition.get_closest_marker("families")
        families = (mark.args or tuple(FAMILIES)) if mark else USUAL_FAMILIES
        paths = ("api",) if metafunc.definition.get_closest_marker("api_only") else PATHS
        cases = [(p, f) for p in paths for f in families if p != "api" or FAMILIES[f] in API_CALLS]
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
