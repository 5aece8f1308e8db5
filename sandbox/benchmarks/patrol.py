"""How much faster a patrol is than looking at one site at a time, in one run on one machine.

    python -m sandbox.benchmarks.patrol [--path api|browser] [--sites N] [--latency SECONDS]

Exit 1 means that a record was wrong, or that a portal recorded a write.
"""

from __future__ import annotations

import argparse
import json
import sys
import time
from collections.abc import Sequence
from contextlib import ExitStack

from sandbox.benchmarks.product import TEST_CAR, Json, Workspace
from sandbox.portals import GridPortal, Portal, Stage
from sandbox.portals.api_baselines import api_baseline

_VENDOR = "acme"


def _open_sites(workspace: Workspace, stack: ExitStack, path: str, count: int) -> list[Portal]:
    portals: list[Portal] = [stack.enter_context(GridPortal()) for _ in range(count)]
    workspace.add(
        _VENDOR, "lot-0", portals[0], api_baseline(portals[0], _VENDOR, "lot-0") if path == "api" else None
    )
    workspace.capture(_VENDOR, "lot-0")
    portals[0].lot.writes.clear()
    for number, portal in enumerate(portals[1:], 1):
        portal.lot.park(TEST_CAR)
        workspace.add(_VENDOR, f"lot-{number}", portal)
    baseline = workspace.baseline(_VENDOR)
    baseline["sites"] = {name: site | {"parked_plate": TEST_CAR} for name, site in baseline["sites"].items()}
    workspace.add(_VENDOR, "lot-0", portals[0], baseline)
    return portals


def _patrol(workspace: Workspace, portals: Sequence[Portal], **settings: int) -> Json:
    """`at_sites` runs from the first request that a portal saw to the last reply, so it leaves out the start."""
    for portal in portals:
        portal.lot.requests.clear()
    workspace.env |= {f"PARKMEND_PATROL_{name.upper()}": str(value) for name, value in settings.items()}
    began = time.monotonic()
    done = workspace.run("patrol", "--json", timeout=1800)
    seconds = time.monotonic() - began
    moments = [
        each.at for portal in portals for each in portal.lot.requests if each.stage is not Stage.PUBLIC
    ]
    records = [json.loads(line) for line in done.stdout.splitlines()]
    return {
        "command": round(seconds, 2),
        "at_sites": round((max(moments) - min(moments)).total_seconds() + portals[0].latency, 2),
        "healthy": sum(each["payload"]["diagnosis"]["kind"] == "no_change" for each in records),
        "errors": sorted(each["agent_id"] for each in records if each["status"] == "error"),
    }


def measure(path: str, count: int, latency: float) -> Json:
    with Workspace() as workspace, ExitStack() as stack:
        portals = _open_sites(workspace, stack, path, count)
        for portal in portals:
            portal.latency = latency
        serial, batched = _patrol(workspace, portals, batch=1), _patrol(workspace, portals, batch=8)
        portals[1].switch("hang")
        portals[2].switch("garbage")
        faulty = _patrol(workspace, portals, batch=8)
        writes = sum(len(portal.lot.writes) for portal in portals)
    return {
        "path": path,
        "sites": count,
        "one_at_a_time": serial,
        "eight_at_a_time": batched,
        "speed_up": {span: round(serial[span] / batched[span], 2) for span in ("command", "at_sites")},
        "one_hangs_and_one_sends_garbage": faulty,
        "writes": writes,
        "right": serial["healthy"] == batched["healthy"] == faulty["healthy"] + 2 == count
        and faulty["errors"] == [f"{_VENDOR}/lot-1", f"{_VENDOR}/lot-2"]
        and not writes,
    }


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description="A patrol, beside looking at one site at a time.")
    parser.add_argument("--path", choices=("api", "browser"), help="default: both")
    parser.add_argument("--sites", type=int, default=48, help="at least 3")
    parser.add_argument("--latency", type=float, default=0.2, help="seconds before each reply")
    options = parser.parse_args(arguments)
    paths = [options.path] if options.path else ["api", "browser"]
    results = [measure(path, options.sites, options.latency) for path in paths]
    for result in results:
        print(json.dumps(result, indent=2))
    return 0 if all(result["right"] for result in results) else 1


if __name__ == "__main__":
    sys.exit(main())
