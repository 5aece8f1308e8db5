"""DBOS shares sites out among the workers. One workflow is one site's turn, and holds no ticket's data."""

import asyncio
import contextvars
import json
import time
from collections import Counter
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress
from datetime import UTC, datetime, timedelta
from typing import Any

from dbos import DBOS, SetEnqueueOptions, WorkflowStatus

from app.service.drain import Drainer
from app.service.service import Service
from app.store.database import IDLE_TRANSACTION_SECONDS, POSTGRES_OPTIONS, Database
from app.store.due import due_sites
from app.store.leases import this_worker
from app.store.workers import live_workers
from app.telemetry.logs import log, logging_faults
from domain.errors import BadInput, Stop

BROWSER, API = "browser_sites", "api_sites"
API_SITES_AT_ONCE = 128
API_SITES_OF_A_VENDOR = 16
QUEUED_OF_A_VENDOR = 48  # The rest of a flood waits in our table, where it is in nobody's way.
HISTORY = timedelta(hours=1)
# Set by hand, because a new version strands the old one's workflows. Change it if the workflows' steps do.
_VERSION = "1"
_AT_ONE_LOOK = 8
_STUCK_SECONDS = 20


class SiteQueue:
    def __init__(self, service: Service, drainer: Drainer) -> None:
        self._service = service
        self._drainer = drainer
        self._turns: dict[str | None, asyncio.Task[None]] = {}
        self._idle_since: dict[str, float] = {}

        @DBOS.step(name="drain")
        async def drain(vendor: str, site: str) -> None:
            await self._take_turn(vendor, site)

        @DBOS.workflow(name="site_turn")
        async def site_turn(vendor: str, site: str) -> None:
            await drain(vendor, site)

        self._workflow = site_turn

    async def register(self) -> None:
        """A vendor leaves one browser to the others, if there are others."""
        browsers = self._service.workshop.browsers.limit
        share = max(browsers - (len(self._service.catalog.vendors()) > 1), 1)
        for name, at_once, of_a_vendor in (
            (BROWSER, 4 * browsers, share),
            (API, API_SITES_AT_ONCE, API_SITES_OF_A_VENDOR),
        ):
            await DBOS.register_queue_async(
                name,
                worker_concurrency=at_once,
                partition_worker_concurrency=of_a_vendor,
                polling_interval_sec=0.5,
                on_conflict="always_update",
            )

    async def enqueue_due(self) -> None:
        if not (due := await self._service.database.read(due_sites)):
            return
        queued = await _workflows(status=["ENQUEUED", "PENDING"], queue_name=[BROWSER, API])
        known = {each.deduplication_id for each in queued}
        of_vendor = Counter(each.queue_partition_key for each in queued)
        added: Counter[str] = Counter()
        for vendor, site in due:
            name = json.dumps([vendor, site])
            if name in known or added[vendor] >= min(_AT_ONE_LOOK, QUEUED_OF_A_VENDOR - of_vendor[vendor]):
                continue
            added[vendor] += 1
            with SetEnqueueOptions(
                queue_partition_key=vendor, deduplication_id=name, duplication_policy="return-existing"
            ):
                await DBOS.enqueue_workflow_async(self._queue_of(vendor), self._workflow, vendor, site)
        for name in (BROWSER, API):
            DBOS.wake_queue(name)

    async def free_abandoned(self) -> None:
        """DBOS takes nothing over by itself. Cancelling a turn frees its site to be enqueued again."""
        pending = await _workflows(status="PENDING")
        alive = {each.worker for each in await self._service.database.read(live_workers)}
        abandoned = self._stuck_among(pending) | {
            e.workflow_id for e in pending if e.executor_id not in alive
        }
        if abandoned:
            await DBOS.cancel_workflows_async(list(abandoned))
            log.warning("turns_taken_over", turns=len(abandoned))

    async def prune(self) -> None:
        before = (datetime.now(UTC) - HISTORY).isoformat()
        while old := await _workflows(status=["SUCCESS", "ERROR", "CANCELLED"], end_time=before, limit=1000):
            await DBOS.delete_workflows_async([each.workflow_id for each in old])

    async def finish(self, grace: timedelta) -> None:
        """Lets tickets in hand end, for a while. One that is cut short after its write is read again later."""
        self._drainer.stopping = True
        if turns := set(self._turns.values()):
            _, unfinished = await asyncio.wait(turns, timeout=grace.total_seconds())
            for turn in unfinished:
                turn.cancel()
            await asyncio.wait(turns, timeout=5)

    async def _take_turn(self, vendor: str, site: str) -> None:
        async def turn() -> None:
            async with logging_faults("site_turn"):
                await self._drainer.drain(vendor, site, in_browser=self._queue_of(vendor) == BROWSER)

        if self._drainer.stopping:
            return
        # In a task and context of its own, so that cancelling it leaves the workflow to end in order.
        task = self._turns[DBOS.workflow_id] = asyncio.create_task(turn(), context=contextvars.Context())
        await asyncio.wait([task])
        del self._turns[DBOS.workflow_id]
        self._service.wake()

    def _queue_of(self, vendor: str) -> str:
        with suppress(Stop, BadInput):
            return BROWSER if self._service.catalog.baseline(vendor).system_type == "browser" else API
        return API

    def _stuck_among(self, pending: list[WorkflowStatus]) -> set[str]:
        """Ours by the queue's record and for long not running here, as after a fault of the database."""
        now = time.monotonic()
        ours = (
            e.workflow_id
            for e in pending
            if e.executor_id == this_worker() and e.queue_name in (BROWSER, API)
        )
        self._idle_since = {each: self._idle_since.get(each, now) for each in ours if each not in self._turns}
        return {each for each, since in self._idle_since.items() if now - since > _STUCK_SECONDS}


@asynccontextmanager
async def running_dbos(database: Database) -> AsyncIterator[None]:
    """Workflows are declared before this."""
    url = database.url.set(database=f"{database.url.database}.queue") if database.is_sqlite else database.url
    DBOS(
        config={
            "name": "parkmend",
            "system_database_url": url.render_as_string(hide_password=False),
            "executor_id": this_worker(),
            "application_version": _VERSION,
            "log_level": "WARNING",
            "sys_db_pool_size": 8,
            "sys_db_idle_transaction_timeout_sec": IDLE_TRANSACTION_SECONDS,
            "db_engine_kwargs": {} if database.is_sqlite else {"connect_args": POSTGRES_OPTIONS},
        }
    )
    try:
        DBOS.launch()
        yield
    finally:
        # DBOS made its own threads the loop's, and ends them.
        loop = asyncio.get_running_loop()
        with ThreadPoolExecutor(1) as thread:
            await loop.run_in_executor(thread, lambda: DBOS.destroy(destroy_registry=True))
        loop.set_default_executor(ThreadPoolExecutor())


async def _workflows(**wanted: Any) -> list[WorkflowStatus]:
    return await DBOS.list_workflows_async(load_input=False, load_output=False, **wanted)
