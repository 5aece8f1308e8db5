"""One vendor with practice portals as its sites, driven in this process."""

import itertools
import json
import shutil
from pathlib import Path

from app.batch_recovery import recover_all
from app.capture import capture
from app.patrol import patrol_all
from app.settings import Settings, load
from app.store.database import Database
from app.store.incidents import list_incidents
from app.workshop import open_workshop
from domain.ticket import Ticket
from sandbox.benchmarks.product import TEST_CAR, ticket
from sandbox.portals import GridPortal
from sandbox.portals.api_baselines import api_baseline

REPO = "seller/baselines"
FILE = "baselines/vendors/acme.json"
_CAPTURED = {}


class Vendor:
    def __init__(self, workspace, stack, monkeypatch):
        self.workspace = workspace
        self.portals = {}
        self._stack = stack
        self._monkeypatch = monkeypatch
        self._numbers = itertools.count(1001)
        self.set(workspace.env | {"PARKMEND_READ_PAUSE_SECONDS": "0.1"})

    def set(self, env):
        for name, value in env.items():
            if name.startswith("PARKMEND_"):
                self._monkeypatch.setenv(name, value)

    async def open(self, *sites, path="api", family=GridPortal):
        """`path` is `api`, `browser`, or `both` for an API baseline with browser steps. Gives the first portal."""
        for site in sites or ["tower"]:
            portal = self.portals[site] = self._stack.enter_context(family())
            portal.lot.park("22나9070")
            portal.lot.park(TEST_CAR)
            if len(self.portals) > 1:
                self.workspace.add("acme", site, portal)
            else:
                await self._capture(site, portal, path)
        return next(iter(self.portals.values()))

    async def _capture(self, site, portal, path):
        key = (site, type(portal), path)
        written = (
            None if path == "browser" else api_baseline(portal, "acme", site, with_browser=path == "both")
        )
        self.workspace.add("acme", site, portal, _CAPTURED.get(key, written))
        if key not in _CAPTURED:
            await capture(load(Settings), vendor="acme", site=site, plate=TEST_CAR, coupon="day-pass")
            _CAPTURED[key] = self.workspace.baseline("acme")
            portal.lot.writes.clear()

    @property
    def file(self):
        return self.workspace.baseline_file("acme")

    def edit(self, **entries):
        self.file.write_text(
            json.dumps(self.workspace.baseline("acme") | entries, ensure_ascii=False, indent=2)
        )

    def name_parked_cars(self):
        sites = self.workspace.baseline("acme")["sites"]
        self.edit(sites={name: site | {"parked_plate": TEST_CAR} for name, site in sites.items()})

    def publish(self, github, **files):
        self.set(github.env(REPO))
        return github.repo(REPO, {FILE: self.file.read_text(), **files})

    def switch(self, *names):
        for portal in self.portals.values():
            portal.switch(*names)

    def ticket(self, site="tower", **more):
        """For a car that is parked for it."""
        number = next(self._numbers)
        self.portals[site].lot.park(f"123가{number}")
        return Ticket(**ticket(f"T-{number}", "acme", site, f"123가{number}", **more))

    async def recover(self, *tickets):
        results = {}
        tickets = tickets or [self.ticket()]
        await recover_all(load(Settings), tickets, lambda result: results.update({result.ticket_id: result}))
        return [results[each.ticket_id] for each in tickets]

    async def one(self, site="tower", **more):
        return (await self.recover(self.ticket(site, **more)))[0]

    async def patrol(self, *only):
        async with open_workshop(load(Settings)) as workshop:
            return {record.agent_id.split("/")[1]: record for record in await patrol_all(workshop, only)}

    async def sweep(self):
        async with open_workshop(load(Settings)) as workshop:
            await workshop.proposals.send_due()

    def adopt(self, folder):
        shutil.copy(Path(folder) / "acme.json", self.file)

    def lose_records(self):
        shutil.rmtree(self.workspace.home)

    def read(self, query):
        database = Database(load(Settings))
        try:
            with database.engine.connect() as connection:
                return query(connection)
        finally:
            database.close()

    @property
    def incidents(self):
        return self.read(list_incidents)

    @property
    def folders(self):
        return sorted(self.workspace.home.glob("proposals/*"))
