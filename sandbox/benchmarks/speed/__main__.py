"""parkmend beside stock Playwright MCP and careful hand-written scripts, on the same portals, in one run.

    python -m sandbox.benchmarks.speed [--part ticket|api|outage|start|growth] [--scale 0.1]

Every contender's work is checked against the portal's own record.
"""

import argparse
import statistics
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial

from sandbox.benchmarks.product import Json, Workspace
from sandbox.benchmarks.speed import careful_script, http_script, parkmend, stock_mcp
from sandbox.benchmarks.speed.parkmend import VENDOR, recover, tickets_for
from sandbox.portals import FAMILIES, Portal
from sandbox.portals.api_baselines import api_baseline

LATENCIES = (0.0, 0.05)
_FAMILIES = {
    "grid": careful_script.Calls("/list", "/detail", "/save"),
    "classic": careful_script.Calls(),
    "token": careful_script.Calls("/parkings", r"/discounts\?", "/discounts$"),
}
Contender = Callable[[Portal, list[str]], float]


@contextmanager
def _lot(family: str, latency: float, cars: int, neighbours: int = 1) -> Iterator[tuple[Portal, list[str]]]:
    """Each car has neighbours that share its last four digits."""
    with FAMILIES[family](latency=latency) as portal:
        portal.lot.coupon(Portal.COUPON).stock = 1_000_000
        plates = [f"123가{1000 + number}" for number in range(cars)]
        for plate in plates:
            for number in range(neighbours):
                portal.lot.park(f"{200 + number % 700}{'나다'[number // 700]}{plate[-4:]}")
            portal.lot.park(plate)
        yield portal, plates
        if any(len(portal.lot.discounts_of(plate)) != 1 for plate in plates) or portal.lot.harms:
            raise SystemExit(f"{family}: the portal does not show exactly one discount for each car")


def _timed(contender: Contender, family: str, latency: float, cars: int) -> float:
    with _lot(family, latency, max(cars, 2)) as (portal, plates):
        return contender(portal, plates)


def one_more_ticket(scale: float) -> None:
    print(
        "One more ticket: ms, and the ratio to the careful script (target 1.0); MCP's to parkmend (target 5)"
    )
    for family, calls in _FAMILIES.items():
        for latency in LATENCIES:
            timed = partial(_timed, family=family, latency=latency, cars=int(30 * scale))
            script = timed(partial(careful_script.seconds_a_ticket, calls=calls))
            ours = {
                "recover": timed(parkmend.through_recover),
                "repaired": timed(partial(parkmend.through_recover, change="ids_renamed")),
                "service": timed(parkmend.through_service),
            }
            mcp = _timed(stock_mcp.seconds_a_ticket, family, latency, 2)
            shown = ", ".join(
                f"{name} {each * 1000:.0f} ({each / script:.2f})" for name, each in ours.items()
            )
            print(
                f"  {family}, {latency * 1000:.0f} ms: script {script * 1000:.0f}, {shown}, "
                f"stock MCP {mcp * 1000:.0f} ({mcp / ours['recover']:.0f} times)"
            )


def api_path(scale: float) -> None:
    print("One more ticket on the API path: ms, and the ratio to the HTTP script (target 1.5 at 50 ms)")

    def with_calls(way: Callable[..., float]) -> Contender:
        return lambda portal, plates: way(portal, plates, api_baseline(portal, VENDOR, "tower"))

    for latency in LATENCIES:
        timed = partial(_timed, family="grid", latency=latency, cars=int((50 if latency else 300) * scale))
        script = timed(http_script.seconds_a_ticket)
        ours = {
            "recover": timed(with_calls(parkmend.through_recover)),
            "service": timed(with_calls(parkmend.through_service)),
        }
        shown = ", ".join(f"{name} {each * 1000:.0f} ({each / script:.2f})" for name, each in ours.items())
        print(f"  grid, {latency * 1000:.0f} ms: script {script * 1000:.0f}, {shown}")


def outage(scale: float) -> None:
    """The script gets a healthy site and no logins. parkmend gets 20 changed ones, and a cold start."""
    each = max(int(50 * scale), 2)
    script = _timed(partial(careful_script.seconds_a_ticket, calls=_FAMILIES["grid"]), "grid", 0.05, each)
    with Workspace() as workspace, ExitStack() as stack:
        tickets: list[Json] = []
        for site in (f"lot{number}" for number in range(20)):
            portal, plates = stack.enter_context(_lot("grid", 0.05, each))
            workspace.add(VENDOR, site, portal)
            if not tickets:
                workspace.capture(VENDOR, site)
            portal.switch("ids_renamed")
            tickets += tickets_for(plates, site)
        rate = len(tickets) / recover(workspace, tickets).seconds
    print(f"An outage of {len(tickets)} tickets over 20 sites at 50 ms: tickets a second (target 2 times)")
    print(f"  script {1 / script:.1f}, parkmend {rate:.1f} ({rate * script:.2f} times)")


def start(scale: float) -> None:
    def median_seconds(work: Callable[[], object]) -> float:
        seconds = []
        for _ in range(5):
            began = time.perf_counter()
            work()
            seconds.append(time.perf_counter() - began)
        return statistics.median(seconds)

    with Workspace() as workspace, _lot("grid", 0, 10) as (portal, plates):
        workspace.add(VENDOR, "tower", portal)
        captured, waiting = workspace.capture(VENDOR, "tower"), tickets_for(plates)
        helped = median_seconds(lambda: workspace.run("--help"))
        cold = median_seconds(lambda: recover(workspace, [waiting.pop()]))
        sites = {f"lot{number}": captured["sites"]["tower"] for number in range(100)}
        for number in range(50):
            workspace.add(
                VENDOR if number == 0 else f"vendor{number}", "tower", portal, captured | {"sites": sites}
            )
        crowded = median_seconds(lambda: recover(workspace, [waiting.pop()]))
    print("Starting: seconds")
    print(f"  --help {helped:.2f} (target 0.4), one ticket from a cold start {cold:.2f} (target 4)")
    print(f"  5,000 sites in 50 baselines add {crowded - cold:.2f} (target 1)")


def growth(scale: float) -> None:
    def run(*, cars: int, sites: int = 1, neighbours: int = 1, api: bool = False) -> parkmend.Run:
        with Workspace() as workspace, ExitStack() as stack:
            tickets: list[Json] = []
            for site in (f"lot{number}" for number in range(sites)):
                portal, plates = stack.enter_context(_lot("grid", 0, cars, neighbours))
                workspace.add(
                    VENDOR, site, portal, api_baseline(portal, VENDOR, site) if api and not tickets else None
                )
                if not tickets:
                    workspace.capture(VENDOR, site)
                tickets += tickets_for(plates, site)
            return recover(workspace, tickets)

    print("Ten times the work: how many times the seconds, and the memory (target 10 at most)")
    tickets = max(int(200 * scale), 2)
    for name, small, large in (
        (
            f"{tickets} to {10 * tickets} tickets, API path",
            run(cars=tickets, api=True),
            run(cars=10 * tickets, api=True),
        ),
        ("4 to 40 sites", run(cars=3, sites=4), run(cars=3, sites=40)),
    ):
        print(f"  {name}: {large.seconds / small.seconds:.1f}, {large.megabytes / small.megabytes:.1f}")
    small, large = run(cars=4, neighbours=100), run(cars=4, neighbours=1000)
    ratios = f"{large.seconds_a_ticket / small.seconds_a_ticket:.1f}, {large.megabytes / small.megabytes:.1f}"
    print(f"  100 to 1,000 cars on the page, for one more ticket: {ratios}")


PARTS = {"ticket": one_more_ticket, "api": api_path, "outage": outage, "start": start, "growth": growth}


def main() -> None:
    parser = argparse.ArgumentParser(description="parkmend's speed, as ratios in one run.")
    parser.add_argument("--part", action="append", choices=PARTS, help="default: all")
    parser.add_argument("--scale", type=float, default=1.0, help="a share of the full number of tickets")
    options = parser.parse_args()
    for part in options.part or PARTS:
        PARTS[part](options.scale)


if __name__ == "__main__":
    main()
