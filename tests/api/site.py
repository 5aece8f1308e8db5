"""A practice portal and a parkmend that is set up for it, on either path."""

import json
import os
from contextlib import contextmanager
from dataclasses import dataclass

from app.batch_recovery import recover_all
from app.capture import capture
from app.settings import Settings
from domain.ticket import Ticket
from sandbox.benchmarks.product import TEST_CAR, Workspace, ticket
from sandbox.portals import FAMILIES, Portal
from sandbox.portals.api_baselines import api_baseline

PLATE = "123가4567"
VENDOR, SITE = "acme", "tower"


@dataclass
class Site:
    path: str
    family: str
    portal: Portal
    workspace: Workspace

    @property
    def lot(self):
        return self.portal.lot

    @property
    def settings(self):
        return Settings(
            _env_file=None,
            home=self.workspace.home,
            baselines=self.workspace.baselines,
            accounts=self.workspace.accounts_file,
            browser=os.environ.get("PARKMEND_BROWSER"),
            read_pause_seconds=0.06,
        )

    def ticket(self, ticket_id="T-1", plate=PLATE, **more):
        return ticket(ticket_id, VENDOR, SITE, plate, **more)

    async def recover(self, **fields):
        [result] = await self.recover_all([self.ticket(**fields)])
        return result

    async def recover_all(self, tickets, report=lambda result: None):
        """What `parkmend recover` does, in this process."""
        results = {}

        def note(result):
            results[result.ticket_id] = result
            report(result)

        await recover_all(self.settings, [Ticket(**each) for each in tickets], note)
        return [results[each["ticket_id"]] for each in tickets]

    async def capture(self):
        # With two matches, even a portal that jumps to a single one shows its list.
        self.lot.park("22나9070")
        self.lot.park(TEST_CAR)
        await capture(self.settings, vendor=VENDOR, site=SITE, plate=TEST_CAR, coupon=Portal.COUPON)
        return self.workspace.baseline(VENDOR)

    def edit(self, change):
        """Changes the baseline's `api` in place."""
        baseline = self.workspace.baseline(VENDOR)
        change(baseline["api"])
        self.workspace.baseline_file(VENDOR).write_text(json.dumps(baseline), encoding="utf-8")

    def given(self, plate=PLATE):
        """The coupons that our account has on this car, by the portal's own record."""
        return [row.coupon for row in self.lot.discounts_of(plate, self.portal.username)]


@contextmanager
def open_site(path, family, baseline=None):
    with Workspace({"PARKMEND_READ_PAUSE_SECONDS": "0.06"}) as workspace, FAMILIES[family]() as portal:
        written = api_baseline(portal, VENDOR, SITE) if path == "api" else portal.baseline(VENDOR, SITE)
        workspace.add(VENDOR, SITE, portal, baseline or written)
        yield Site(path, family, portal, workspace)
