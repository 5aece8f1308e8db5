"""Runs the service's benchmarks, and says of each whether it met its target.

python -m sandbox.benchmarks.service [--scale 0.1] [NAME ...]
"""

import argparse
import json
import os
import signal
import sys
from collections.abc import Callable
from functools import partial

from sandbox.benchmarks import service_faults as faults
from sandbox.benchmarks import service_load as load
from sandbox.benchmarks.product import Json
from sandbox.standins.programs import Postgres

Benchmark = tuple[Callable[[], Json], Callable[[Json], bool]]
EVERY_STEP = {"login", "search", "discount", "check", "compare", "analyze", "propose"}
# Peaks differ from run to run by a few percent.
MEMORY_NOISE = 1.1


def survived(figures: Json) -> bool:
    harm = figures["lost"] + figures["doubled"] + figures["false_successes"]
    return bool(not harm and figures["applied"] >= 0.99 * figures["tickets"])


def _stayed_small(figures: Json) -> bool:
    first, rest = figures["first_tenth_megabytes"], figures["rest_megabytes"]
    return bool(
        max(first, rest) < 1500
        and rest <= first * MEMORY_NOISE
        and figures["most_in_browsers"] <= load.BROWSERS
    )


def _was_quick(figures: Json) -> bool:
    return bool(figures["accept_seconds"] < 5 and figures["slowest_read_milliseconds"] < 50)


def _on_postgres(run: Callable[..., Json]) -> Json:
    with Postgres() as postgres:
        return run(postgres=postgres)


def benchmarks(scale: float) -> dict[str, Benchmark]:
    def scaled(count: int) -> int:
        return max(round(count * scale), 20)

    crashes = partial(faults.crashes, scaled(1000), sites=20, kills=5)
    reading = partial(load.intake_and_reading, scaled(10_000), scaled(1_000_000))
    return {
        "crashes": (crashes, survived),
        "crashes-browser": (partial(crashes, browser=True), survived),
        "crashes-postgres": (partial(_on_postgres, crashes), survived),
        "frozen": (
            partial(_on_postgres, faults.frozen_worker),
            lambda got: (got["outcome"], got["writes"]) == ("applied", 1) and got["taken_over_seconds"] < 120,
        ),
        "memory": (partial(load.memory, scaled(10_000)), _stayed_small),
        "reading": (reading, _was_quick),
        "reading-postgres": (partial(_on_postgres, reading), _was_quick),
        "recovery": (partial(load.time_to_recovery, scaled(2000)), lambda got: max(got.values()) < 10),
        "alert": (
            partial(load.alert, scaled(2500)),
            lambda got: got["tickets"] == got["discounts"] == scaled(2500),
        ),
        "traces": (
            partial(load.traces, browser=True),
            lambda got: set(got["steps"]) >= EVERY_STEP and not got["leaks"],
        ),
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1, help="a share of the full numbers of tickets")
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(benchmarks(1)))
    options = parser.parse_args()
    known = benchmarks(options.scale)
    if unknown := set(options.names) - set(known):
        parser.error(f"no such benchmark: {', '.join(unknown)}")
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))  # So that the servers are stopped too.
    missed = False
    for name in options.names or known:
        run, meets_target = known[name]
        figures = run()
        missed |= not (met := meets_target(figures))
        print(
            f"{name}: {'met' if met else 'MISSED'}, at load {os.getloadavg()[0]:.1f}",
            json.dumps(figures),
            flush=True,
        )
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
