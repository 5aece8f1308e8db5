"""The service under load: memory, intake, reading, fairness, alerts and traces."""

import itertools
import json
import statistics
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Any

import psutil
from sqlalchemy import create_engine, insert, select

from app.store.tables import tickets as tickets_table
from sandbox.benchmarks.deployment import TOKEN, Deployment
from sandbox.benchmarks.product import Json, ProductError, ticket
from sandbox.portals import Portal, Stage
from sandbox.standins.datadog import Datadog
from sandbox.standins.programs import Postgres, TraceAgent, wait_for
from tools.redaction import disguises

BROWSERS = 4


def memory(tickets: int) -> Json:
    """A tenth of the tickets, and then the rest. One in 25 goes through a browser, over two vendors."""
    with Deployment({"PARKMEND_MAX_BROWSERS": str(BROWSERS)}) as service:
        for number in range(4):
            for vendor in ("web-a", "web-b", "api-a", "api-b", "api-c"):
                service.add_site(vendor, f"site-{number}", browser=vendor.startswith("web"))
        service.start()
        figures: Json = {}
        for name, count in (("first_tenth", tickets // 10), ("rest", tickets - tickets // 10)):
            shares = {"web-a": 0.02, "web-b": 0.02, "api-a": 0.32, "api-b": 0.32, "api-c": 0.32}
            batch = [
                t for vendor, share in shares.items() for t in service.tickets(round(count * share), vendor)
            ]
            figures[f"{name}_megabytes"] = _peak_megabytes(service, batch)
        applied = sum(1 for _ in service.listed(outcome="applied"))
        return figures | {"applied": applied, "most_in_browsers": most_at_once(service, "web")}


def most_at_once(service: Deployment, vendor_prefix: str) -> int:
    """By the portals' logs: a site is in a browser from a search until the write that follows it."""
    moves = []
    for (vendor, _), portal in service.portals.items():
        searched = None
        for seen in portal.lot.requests if vendor.startswith(vendor_prefix) else []:
            if seen.stage is Stage.SEARCH:
                searched = seen.at
            elif searched and seen.stage is Stage.WRITE:
                moves += [(searched, 1), (seen.at, -1)]
    return max(itertools.accumulate(move for _, move in sorted(moves)))


def intake_and_reading(listed: int, stored: int, postgres: Postgres | None = None) -> Json:
    with Deployment({"PARKMEND_DATABASE_URL": postgres.new_database()} if postgres else {}) as service:
        service.add_site("acme", "tower")
        service.start()
        [first] = service.tickets(1, "acme")
        service.post([first])
        service.result(first["ticket_id"])
        _store_copies(service, stored)
        cursor = service.http.get("/v1/tickets", params={"limit": 1000}).json()["next_cursor"]
        reads: dict[str, Json] = {
            "newest": {},
            "next": {"cursor": cursor or ""},
            "hand_offs": {"outcome": "needs_person"},
            "vendor": {"vendor": "vendor-7"},
            "vendor_hand_offs": {"vendor": "vendor-7", "outcome": "needs_person"},
            "site": {"vendor": "vendor-7", "site": "site-57"},
            "site_applied": {"vendor": "vendor-7", "site": "site-57", "outcome": "applied"},
            "plate": {"search": "4321"},
            "plate_applied": {"search": "4321", "outcome": "applied"},
            "review": {"review": True},
        }
        times = {name: _milliseconds(service, "/v1/tickets", wanted) for name, wanted in reads.items()}
        times["one"] = _milliseconds(service, f"/v1/tickets/old-{stored // 2}", {})
        batch = [ticket(f"new-{n}", "acme", "tower", f"55마{1000 + n % 9000}") for n in range(listed)]
        return {
            "accept_seconds": _seconds(lambda: service.post(batch)),
            "slowest_read_milliseconds": max(times.values()),
            "reads": times,
            "metrics_milliseconds": _milliseconds(service, "/v1/metrics", {}),
        }


def time_to_recovery(flood: int) -> Json:
    """A ticket for a changed site: on an idle service, then beside a hanging vendor. Both use browsers."""
    with Deployment({"PARKMEND_MAX_BROWSERS": str(BROWSERS)}) as service:
        changed = [service.add_site(vendor, "tower", browser=True) for vendor in ("acme", "bolt")]
        hanging = [service.add_site("dead", f"site-{number}", browser=True) for number in range(20)]
        for portal in changed:
            portal.switch("ids_renamed", "notice_modal")
        for portal in hanging:
            portal.switch("hang")
            portal.lot.requests.clear()
        service.start()
        idle = _seconds(lambda: _recover_one(service, "acme"))
        service.post(service.tickets(flood, "dead"))
        wait_for(lambda: sum(bool(portal.lot.requests) for portal in hanging) >= BROWSERS - 1)
        return {
            "idle_seconds": idle,
            "beside_hanging_seconds": _seconds(lambda: _recover_one(service, "bolt")),
        }


def alert(failures: int) -> Json:
    """Each failure is logged twice, and the alert comes twice and then recovers."""
    with Datadog() as datadog, Deployment(datadog.settings()) as service:
        for number in range(5):
            service.add_site("acme", f"site-{number}")
        for each in service.tickets(failures, "acme"):
            datadog.log(each, seconds_ago=120)
            datadog.log(each, seconds_ago=60)
        service.start()
        began, fired = time.monotonic(), datadog.alert()
        for body in (fired, fired, datadog.alert("Recovered")):
            service.http.post("/v1/alerts/datadog", json=body).raise_for_status()
        wait_for(lambda: len(service.discounts()) == failures, 900, every=0.5)
        service.await_drained()
        return {
            "tickets": sum(1 for _ in service.listed()),
            "discounts": service.discounts().total(),
            "seconds": round(time.monotonic() - began, 1),
        }


def traces(*, browser: bool) -> Json:
    """In a browser the site has changed, so that the analysis and the proposal run too."""
    with TraceAgent() as agent, Deployment() as service:
        portal = service.add_site("acme", "tower", browser=browser)
        portal.switch("notice_modal")
        service.workspace.env["PARKMEND_TRACE_AGENT_URL"] = agent.url
        service.start()
        plate = _recover_one(service, "acme")
        spans = wait_for(
            lambda: [s for s in agent.spans() if s["name"] == "parkmend.ticket"] and agent.spans()
        )
        seen = json.dumps(spans, ensure_ascii=False) + service.log_file.read_text()
        secrets = {*disguises(Portal.password), *disguises(plate), TOKEN}
        return {
            "steps": sorted({span["resource"] for span in spans if span["name"] == "parkmend.step"}),
            "kinds": sorted({span["name"] for span in spans}),
            "traces": len({span["trace_id"] for span in spans}),
            "leaks": sum(secret in seen for secret in secrets),
        }


def _recover_one(service: Deployment, vendor: str) -> str:
    [one] = service.tickets(1, vendor)
    service.post([one])
    result = service.result(one["ticket_id"], 300)
    if result["outcome"] != "applied" or service.discounts()[one["plate"]] != 1:
        raise ProductError(f"the ticket was not recovered: {result}")
    return str(one["plate"])


def _peak_megabytes(service: Deployment, batch: list[Json]) -> int:
    """Proportional set size, which counts pages that processes share once."""
    peak, done = 0, threading.Event()

    def weigh() -> None:
        nonlocal peak
        while not done.wait(0.5):
            with suppress(psutil.Error):
                peak = max(peak, sum(process.memory_full_info().pss for process in service.family()))

    threading.Thread(target=weigh, daemon=True).start()
    service.post(batch)
    service.await_drained(3600)
    done.set()
    return peak // 1_000_000


def _store_copies(service: Deployment, count: int) -> None:
    """Copies of a real ticket's row, over 50 vendors, 5,000 sites and three years. One in 997 is a hand-off."""
    database, now = create_engine(service.database_url), datetime.now(UTC)
    with database.connect() as connection:
        model = dict(connection.execute(select(tickets_table)).one()._mapping) | {"callback_at": None}

    def copy(n: int) -> dict[str, Any]:
        at, last4 = now - timedelta(days=1000) * (1 - n / count), str(1000 + n % 9000)
        outcome = {} if n % 997 else {"outcome": "needs_person", "reason_code": "near_plate", "final": False}
        place = {"vendor": f"vendor-{n % 50}", "site": f"site-{n % 5000}", "car": f"{n:032x}"}
        plate = {"plate": f"12가{last4}", "plate_last4": last4}
        return (
            model | outcome | place | plate | {"ticket_id": f"old-{n}", "received_at": at, "concluded_at": at}
        )

    for start in range(0, count, 10_000):
        with database.begin() as connection:
            connection.execute(
                insert(tickets_table), [copy(n) for n in range(start, min(start + 10_000, count))]
            )
    database.dispose()


def _milliseconds(service: Deployment, path: str, wanted: Json) -> float:
    """The median of 15."""
    times = [_seconds(lambda: service.http.get(path, params=wanted).raise_for_status()) for _ in range(15)]
    return round(1000 * statistics.median(times), 1)


def _seconds(work: Callable[[], object]) -> float:
    began = time.monotonic()
    work()
    return round(time.monotonic() - began, 4)
