"""The patrol and the drill on a schedule. DBOS runs each time once, however many workers there are."""

import asyncio
import json
import sys
from collections.abc import Awaitable, Callable
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from croniter import croniter
from dbos import DBOS
from pydantic import field_validator

from app.patrol import patrol_all
from app.settings import Section
from app.telemetry.logs import log, logging_faults
from app.workshop import Workshop
from baselines.files import write_whole

DRILL_SECONDS = 1800


class RoundSettings(Section):
    patrol_cron: str | None = None
    drill_cron: str | None = None
    cron_zone: ZoneInfo = ZoneInfo("Asia/Seoul")

    @field_validator("patrol_cron", "drill_cron")
    @classmethod
    def _cron(cls, cron: str | None) -> str | None:
        if cron and not croniter.is_valid(cron, second_at_beginning=True):
            raise ValueError('not a cron expression; write it like "0 5 * * *"')
        return cron


class Rounds:
    def __init__(self, settings: RoundSettings, workshop: Workshop) -> None:
        self._settings = settings
        self._workshop = workshop
        self._running: dict[str, asyncio.Task[None]] = {}
        self._work: dict[str, Callable[[], Awaitable[None]]] = {"patrol": self._patrol, "drill": self._drill}

        @DBOS.step(name="go_round")
        async def go_round(name: str) -> None:
            if name not in self._running:  # A round that outlasts its interval is not joined by the next.
                self._running[name] = asyncio.create_task(self._go_round(name))
                await asyncio.wait([self._running[name]])
                del self._running[name]

        @DBOS.workflow(name="scheduled_round")
        async def scheduled_round(when: datetime, name: Any) -> None:
            await go_round(name)

        self._workflow = scheduled_round

    async def register(self) -> None:
        for name, cron in (("patrol", self._settings.patrol_cron), ("drill", self._settings.drill_cron)):
            if not cron:
                await DBOS.delete_schedule_async(name)
                continue
            await DBOS.apply_schedules_async(
                [
                    {
                        "schedule_name": name,
                        "workflow_fn": self._workflow,
                        "schedule": cron,
                        "context": name,
                        "cron_timezone": self._settings.cron_zone.key,
                    }
                ]
            )

    async def stop(self) -> None:
        running = list(self._running.values())
        for task in running:
            task.cancel()
        await asyncio.gather(*running, return_exceptions=True)

    async def _go_round(self, name: str) -> None:
        async with logging_faults(name):
            await self._work[name]()

    async def _patrol(self) -> None:
        log.info("patrol_ended", sites=len(await patrol_all(self._workshop)))

    async def _drill(self) -> None:
        """In a process of its own, since it breaks things on purpose."""
        child = await asyncio.create_subprocess_exec(
            *(sys.executable, "-m", "app.cli", "drill", "--json"),
            stdin=asyncio.subprocess.DEVNULL,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.DEVNULL,
        )
        try:
            output, _ = await asyncio.wait_for(child.communicate(), DRILL_SECONDS)
        finally:
            if child.returncode is None:
                child.kill()
                await child.wait()
        report = json.loads(output)
        write_whole(self._workshop.settings.home / "drill.json", output.decode())
        failed = [check["name"] for check in report["checks"] if not check["passed"]]
        (log.warning if failed else log.info)("drill_ended", score=report["score"], failed=failed)
