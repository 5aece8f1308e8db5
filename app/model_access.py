"""The model's part in an attempt. Its libraries take seconds to import, so they wait until a model is needed."""

import asyncio
import importlib
import uuid
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from functools import cached_property, partial
from typing import TYPE_CHECKING

from agents.consultant import Consultant
from agents.model_consultant import ModelConsultant
from app.model_settings import ModelSettings
from app.settings import Settings, load
from app.store.database import UNAVAILABLE, Database
from app.store.leases import RENEW_EVERY
from app.store.model_repairs import (
    StoredPurse,
    end_repair_turn,
    is_being_repaired,
    keep_repair,
    renew_repair_turn,
    take_repair_turn,
)
from app.store.overlays import load_overlays
from domain.diagnosis import Kind
from domain.errors import BadInput, Requeue
from tools.browser.pool import BrowserPool
from tools.job import Job, Mode
from tools.portal import Portal, Way

if TYPE_CHECKING:
    from agents.guards.counsel import Counsel
    from agents.guards.models import Model
    from agents.guided.portal import GuidedPortal


class ModelAccess:
    def __init__(
        self,
        settings: Settings,
        database: Database,
        browsers: BrowserPool,
        chosen: ModelSettings | None = None,
    ) -> None:
        chosen = chosen or load(ModelSettings)
        self._endpoints, self._limits = chosen.endpoints(), chosen.limits()
        self._evaluating = settings.strategy == "model"
        if self._evaluating and not self._endpoints:
            raise BadInput("PARKMEND_STRATEGY: model needs a model; set GOOGLE_API_KEY or PARKMEND_MODEL")
        self._database = database
        self._browsers = browsers
        self._purse = StoredPurse(database)
        self._importing = asyncio.Lock()
        self._awaiting: dict[str, set[str]] = {}  # By vendor, the tickets that met another's repair.

    def browser_ways(self, job: Job) -> list[Way]:
        if not self._endpoints or job.mode is not Mode.RECOVER:
            return [self._browsers.open]
        return [self._guided] if self._evaluating else [self._unguided, self._guided]

    def consultant(self, job: Job) -> Consultant | None:
        return ModelConsultant(partial(self._counsel, job)) if self._endpoints else None

    @asynccontextmanager
    async def _unguided(self, job: Job) -> AsyncIterator[Portal]:
        """A ticket that waits for a repair does not knock at the site again until that has ended."""
        vendor = job.ticket.vendor
        if job.ticket.ticket_id in self._awaiting.get(vendor, ()):
            if await self._database.read(is_being_repaired, vendor):
                raise Requeue
            self._awaiting.pop(vendor, None)
            await self._load_new_overlays(job)
        async with self._browsers.open(job) as portal:
            yield portal

    @asynccontextmanager
    async def _guided(self, job: Job) -> AsyncIterator[Portal]:
        async with AsyncExitStack() as stack:
            if not await self._is_for_a_model(job):
                yield await stack.enter_async_context(self._browsers.open(job))
                return
            if not self._evaluating:
                await stack.enter_async_context(self._turn(job))
            counsel = await self._counsel(job)
            from agents.guided.portal import open_guided

            guided = open_guided(self._browsers, counsel, every_step=self._evaluating)
            portal = await stack.enter_async_context(guided)
            stack.push_async_callback(self._keep, portal)
            yield portal

    async def _is_for_a_model(self, job: Job) -> bool:
        """A second look replays what the first walk found, and no model can bring a coupon back."""
        if job.mode is not Mode.RECOVER or any(each.kind is Kind.POLICY_CHANGED for each in job.missing):
            return False
        if self._evaluating or await self._purse.spent_today() < self._limits.day_usd:
            return True
        job.note("day_budget", f"The day's model budget of ${self._limits.day_usd:g} is spent.")
        return False

    @asynccontextmanager
    async def _turn(self, job: Job) -> AsyncIterator[None]:
        database, holder = self._database, uuid.uuid4().hex

        async def renew() -> None:
            while True:
                await asyncio.sleep(RENEW_EVERY.total_seconds())
                with suppress(*UNAVAILABLE):
                    await database.write(renew_repair_turn, holder)

        try:
            await database.write(take_repair_turn, job, holder)
        except Requeue:
            self._awaiting.setdefault(job.ticket.vendor, set()).add(job.ticket.ticket_id)
            raise
        renewal = asyncio.create_task(renew())
        try:
            await self._load_new_overlays(job)
            yield
        finally:
            renewal.cancel()
            with suppress(*UNAVAILABLE):  # Then it runs out by itself.
                await database.write(end_repair_turn, holder)

    async def _load_new_overlays(self, job: Job) -> None:
        """Another ticket's repair may have ended since this attempt began."""
        tried = job.overlays
        await self._database.read(load_overlays, job)
        job.failed_overlays -= {step for step, script in job.overlays.items() if script != tried.get(step)}

    async def _keep(self, portal: "GuidedPortal") -> None:
        portal.forget_unproven()
        if portal.asked and not self._evaluating:
            with suppress(*UNAVAILABLE):
                await self._database.write(
                    keep_repair,
                    portal.job,
                    failed=portal.failed and not portal.verified,
                    verified=portal.verified,
                )

    async def _counsel(self, job: Job) -> "Counsel":
        async with self._importing:
            models = await asyncio.to_thread(lambda: self._models)
        from agents.guards.counsel import Counsel

        return Counsel(job, models, self._limits, self._purse)

    @cached_property
    def _models(self) -> list["Model"]:
        importlib.import_module("agents.guided.portal")
        from agents.guards.models import connect

        return [connect(each.provider, each.name, each.key, each.base_url) for each in self._endpoints]
