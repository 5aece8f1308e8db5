"""`site` runs a test on both paths, and on the families that its `families` mark names.

A browser is slow, so that path gets one of the families, chosen by the test's name. With EVERY_FAMILY=1 in the
environment it gets them all.
"""

import os
import zlib

import pytest

from sandbox.portals import FAMILIES
from sandbox.portals.api_baselines import API_CALLS
from tests.api.site import open_site

# One that answers in JSON and one that draws pages.
USUAL_FAMILIES = ("grid", "classic")


def pytest_configure(config):
    config.addinivalue_line("markers", "families(*names): the practice portals to run on; none means all")
    config.addinivalue_line("markers", "api_only: makes no sense on the browser path")


def pytest_generate_tests(metafunc):
    if "site" in metafunc.fixturenames:
        mark = metafunc.definition.get_closest_marker("families")
        families = (mark.args or tuple(FAMILIES)) if mark else USUAL_FAMILIES
        cases = [("api", family) for family in families if FAMILIES[family] in API_CALLS]
        if not metafunc.definition.get_closest_marker("api_only"):
            one = families[zlib.crc32(metafunc.definition.name.encode()) % len(families)]
            cases += [
                ("browser", family) for family in (families if os.environ.get("EVERY_FAMILY") else [one])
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
