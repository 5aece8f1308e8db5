"""parkmend's side of the speed benchmark, timed through the interfaces that users call."""

import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import psutil

from sandbox.benchmarks.deployment import Deployment
from sandbox.benchmarks.product import Json, Workspace, ticket
from sandbox.portals import Portal
from sandbox.standins.programs import wait_for

VENDOR = "acme"


@dataclass(frozen=True)
class Run:
    seconds: float  # From the start of the process to its end.
    seconds_a_ticket: float  # From the first result to the last.
    megabytes: float  # The most that the Python process held.


def tickets_for(plates: Sequence[str], site: str = "tower") -> list[Json]:
    return [ticket(f"T-{site}-{plate[:3]}{plate[-4:]}", VENDOR, site, plate) for plate in plates]


def recover(workspace: Workspace, tickets: list[Json]) -> Run:
    file, times, most = workspace.tickets_file(tickets), [], 0
    began = time.perf_counter()
    with workspace.start("recover", str(file), "--json") as process:
        for _ in process.stdout or ():
            times.append(time.perf_counter())
            with suppress(psutil.Error):
                most = max(most, psutil.Process(process.pid).memory_info().rss)
    return Run(time.perf_counter() - began, (times[-1] - times[0]) / max(len(times) - 1, 1), most / 1e6)


def through_recover(
    portal: Portal, plates: list[str], baseline: Json | None = None, change: str = ""
) -> float:
    with Workspace() as workspace:
        workspace.add(VENDOR, "tower", portal, baseline)
        workspace.capture(VENDOR, "tower")
        if change:
            portal.switch(change)
        return recover(workspace, tickets_for(plates)).seconds_a_ticket


def through_service(portal: Portal, plates: list[str], baseline: Json | None = None) -> float:
    """From the post of the tickets to the last one's result, on a service that has served one."""
    with Deployment() as service:
        service.workspace.add(VENDOR, "tower", portal, baseline)
        service.workspace.capture(VENDOR, "tower")
        service.start()
        first, *rest = tickets_for(plates)
        service.post([first])
        service.result(first["ticket_id"])
        began = time.perf_counter()
        service.post(rest)
        # Asking the service at every turn would slow it.
        wait_for(lambda: all(map(portal.lot.discounts_of, reversed(plates))), 600, every=0.02)
        for each in rest[-1:]:
            service.result(each["ticket_id"])
        return (time.perf_counter() - began) / len(rest)
