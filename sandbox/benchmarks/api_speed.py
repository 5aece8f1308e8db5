"""What one more ticket costs on the API path, beside a careful hand-written script on the same portal.

    python -m sandbox.benchmarks.api_speed [--tickets N] [--latency SECONDS]

The script keeps its session and connection, matches the whole plate and label, reads the history before it writes
and reads it again after. parkmend is timed through `recover`, from its first result to its last.
"""

from __future__ import annotations

import argparse
import hashlib
import time
from typing import Any

import httpx

from sandbox.benchmarks.product import Workspace, ticket
from sandbox.portals import GridPortal
from sandbox.portals.api_baselines import api_baseline
from sandbox.portals.lot import now


def script_seconds(portal: GridPortal, plates: list[str]) -> float:
    label = portal.lot.coupon(portal.COUPON).label

    def post(path: str, **fields: object) -> Any:
        return client.post(path, data=fields).raise_for_status().json()

    def ours(detail: Any) -> int:
        rows = [(row["label"], row["account"], row["state"]) for row in detail["history"]]
        return rows.count((label, portal.username, "live"))

    with httpx.Client(base_url=portal.url, trust_env=False) as client:
        post("/login", userId=portal.username, userPwd=hashlib.sha256(portal.password.encode()).hexdigest())
        began = time.perf_counter()
        for plate in plates:
            cars = post("/discount/list", carNo=plate[-4:], entryDate=f"{now():%Y-%m-%d}")
            [car_id] = [car["id"] for car in cars if car["plate"] == plate]
            before = post("/discount/detail", id=car_id)
            [code] = [coupon["code"] for coupon in before["coupons"] if coupon["label"] == label]
            if not ours(before):
                post("/discount/save", peId=car_id, discountType=code, memo=plate)
                assert ours(post("/discount/detail", id=car_id)) == 1
        return (time.perf_counter() - began) / len(plates)


def parkmend_seconds(portal: GridPortal, plates: list[str]) -> float:
    with Workspace() as workspace:
        workspace.add("acme", "tower", portal, api_baseline(portal, "acme", "tower"))
        workspace.capture("acme", "tower")
        tickets = workspace.tickets_file(ticket(f"T-{n}", "acme", "tower", p) for n, p in enumerate(plates))
        with workspace.start("recover", str(tickets), "--json") as process:
            times = [time.perf_counter() for _ in process.stdout or ()]
    return (times[-1] - times[0]) / (len(times) - 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tickets", type=int, default=50, choices=range(2, 801), metavar="2..800")
    parser.add_argument("--latency", type=float, default=0.05)
    options = parser.parse_args()
    plates = [f"12가{1000 + n}" for n in range(options.tickets)]
    seconds = []
    for measure in (script_seconds, parkmend_seconds):
        with GridPortal(latency=options.latency) as portal:
            for plate in plates:
                portal.lot.park(plate)
            seconds.append(measure(portal, plates))
            if any(len(portal.lot.discounts_of(plate)) != 1 for plate in plates):
                raise SystemExit(f"{measure.__name__}: the portal does not show one discount for each car")
    script, parkmend = seconds
    print(f"script {script * 1000:.0f} ms, parkmend {parkmend * 1000:.0f} ms, ratio {parkmend / script:.2f}")


if __name__ == "__main__":
    main()
