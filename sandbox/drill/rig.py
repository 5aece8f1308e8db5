"""The whole product in this process, in a folder of its own, so that many runs share one start."""

import asyncio
import copy
import itertools
import os
from collections.abc import AsyncIterator, Iterable, Iterator, Mapping
from contextlib import asynccontextmanager, chdir, contextmanager
from dataclasses import dataclass, field
from typing import Any
from unittest.mock import patch

from app.batch_recovery import LEFT_TO_US
from app.capture import capture
from app.intake import arrivals_of
from app.model_access import ModelAccess
from app.model_settings import DEFAULT_FALLBACK, DEFAULT_MODEL, ModelSettings
from app.recovery import attempt
from app.settings import Settings, load
from app.store.tickets import add_tickets
from app.workshop import Workshop, open_workshop
from domain.events import Event
from domain.outcome import Result
from domain.ticket import Ticket
from sandbox.benchmarks.cases import DECOY, PLATE, Verdict
from sandbox.benchmarks.product import TEST_CAR, Json, Workspace
from sandbox.portals import Portal
from sandbox.standins.model import ModelServer, Script
from tools.job import Job

SITE = "lot"
_KEYS = ("GOOGLE_", "GEMINI_", "OPENAI_", "LANGSMITH_", "LANGCHAIN_")


@dataclass
class Run:
    result: Result
    portal: Portal
    events: list[Event] = field(default_factory=list)
    spans: list[tuple[str, dict[str, object]]] = field(default_factory=list)

    @property
    def record(self) -> Verdict:
        """What the portal's own record says."""
        return Verdict.of(self.portal.lot, self.portal.COUPON, str(self.result.outcome))

    @property
    def actions(self) -> list[str]:
        return [event.action for event in self.events]


def stand_in_settings(server: ModelServer, **more: Any) -> ModelSettings:
    chosen = {"model": DEFAULT_MODEL, "fallback_model": DEFAULT_FALLBACK, "model_base_url": server.url}
    return ModelSettings(**{**chosen, "model_day_usd": 1000, **more})


class Rig:
    def __init__(self, workspace: Workspace, workshop: Workshop) -> None:
        self.workspace = workspace
        self.workshop = workshop
        self._captured: dict[type[Portal], Json] = {}
        self._numbers = itertools.count(1)
        self._capturing = asyncio.Lock()

    async def _capture(self, family: type[Portal]) -> None:
        vendor = f"healthy-{next(self._numbers)}"
        with family() as portal:
            for plate in ("22나9070", TEST_CAR):
                portal.lot.park(plate)
            self.workspace.add(vendor, SITE, portal)
            await capture(
                self.workshop.settings, vendor=vendor, site=SITE, plate=TEST_CAR, coupon=portal.COUPON
            )
        self._captured[family] = self.workspace.baseline(vendor)

    @asynccontextmanager
    async def site(
        self, family: type[Portal], changes: Iterable[str] = (), vendor: str | None = None, site: str = SITE
    ) -> AsyncIterator[tuple[str, Portal]]:
        """A vendor of its own, unless one is named, with the car parked after a decoy."""
        async with self._capturing:
            if family not in self._captured:
                await self._capture(family)
        baseline = self.workspace.baseline(vendor) if vendor else self._captured[family]
        vendor = vendor or f"vendor-{next(self._numbers)}"
        with family(changes=changes) as portal:
            for plate in (DECOY, PLATE):
                portal.lot.park(plate)
            self.workspace.add(vendor, site, portal, baseline)
            self.workshop.catalog.refresh()
            yield vendor, portal

    def workshop_with(self, chosen: ModelSettings, strategy: str = "ladder") -> Workshop:
        """It shares the database and the browsers."""
        workshop = copy.copy(self.workshop)
        settings = workshop.settings.model_copy(update={"strategy": strategy})
        workshop.models = ModelAccess(settings, workshop.database, workshop.browsers, chosen)
        return workshop

    def ticket(self, vendor: str, plate: str = PLATE, site: str = SITE, **more: Any) -> Ticket:
        given = {"ticket_id": f"T-{next(self._numbers)}", "coupon": Portal.COUPON, **more}
        return Ticket(vendor=vendor, site=site, plate=plate, **given)

    async def recover(self, workshop: Workshop, ticket: Ticket, portal: Portal) -> Run:
        workshop, jobs, spans = copy.copy(workshop), list[Job](), []

        @contextmanager
        def traced(kind: str, name: str) -> Iterator[dict[str, object]]:
            tags: dict[str, object] = {}
            spans.append((kind, tags))
            yield tags

        workshop.span, workshop.on_walked = traced, jobs.append
        await workshop.database.write(add_tickets, arrivals_of(workshop.catalog, [ticket]), wait=LEFT_TO_US)
        result = await attempt(workshop, ticket)
        return Run(result, portal, [event for job in jobs for event in job.events], spans)

    async def run(
        self,
        family: type[Portal],
        script: Script,
        changes: Iterable[str] = (),
        strategy: str = "model",
        **more: Any,
    ) -> tuple[Run, ModelServer]:
        """One ticket, on a site and with a stand-in of its own. `more` are the model's settings."""
        with ModelServer(script) as server:
            async with self.site(family, changes) as (vendor, portal):
                workshop = self.workshop_with(stand_in_settings(server, **more), strategy)
                return await self.recover(workshop, self.ticket(vendor), portal), server


@asynccontextmanager
async def open_rig(env: Mapping[str, str] | None = None) -> AsyncIterator[Rig]:
    """The user's own settings and keys are out of reach while it is open."""
    browser = load(Settings).browser
    given = {"PARKMEND_READ_PAUSE_SECONDS": "0.3", **({"PARKMEND_BROWSER": str(browser)} if browser else {})}
    with Workspace({**given, **(env or {})}) as workspace:
        kept = {name: value for name, value in workspace.env.items() if not name.startswith(_KEYS)}
        with patch.dict(os.environ, kept, clear=True), chdir(workspace.root):
            async with open_workshop(load(Settings)) as workshop:
                await workshop.browsers.start()
                yield Rig(workspace, workshop)
