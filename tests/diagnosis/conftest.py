from contextlib import ExitStack

import pytest

from sandbox.benchmarks.product import Workspace
from sandbox.standins.github import GitHub
from tests.diagnosis.vendor import Vendor


@pytest.fixture
def vendor(monkeypatch):
    monkeypatch.setattr("tools.api.caller.RETRY_SECONDS", (0.01, 0.01, 0.01))
    # A loaded machine must not turn a PR's address into a folder's.
    monkeypatch.setattr("app.proposals.courier.LINK_SECONDS", 60)
    with Workspace() as workspace, ExitStack() as stack:
        vendor = Vendor(workspace, stack, monkeypatch)
        yield vendor
        assert [harm for portal in vendor.portals.values() for harm in portal.lot.harms] == []


@pytest.fixture
def github():
    with GitHub() as github:
        yield github
        assert github.violations == []
