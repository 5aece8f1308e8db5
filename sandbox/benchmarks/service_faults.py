"""The service under kills, a database crash and a frozen worker. The portals' records are the judge."""

import itertools
import signal
import time
from collections.abc import Callable

from sqlalchemy import create_engine, text

from sandbox.benchmarks.deployment import Deployment
from sandbox.benchmarks.product import Json
from sandbox.portals import Discount, Portal, Request, Route, Stage
from sandbox.standins.programs import Postgres, wait_for


def crashes(
    tickets: int, *, sites: int, kills: int, postgres: Postgres | None = None, browser: bool = False
) -> Json:
    """Each kill comes while a write is stored and not yet answered. PostgreSQL gets three workers and a crash."""
    env = {"PARKMEND_DATABASE_URL": postgres.new_database()} if postgres else {}
    with Deployment(env) as service:
        for number in range(sites):
            service.add_site("acme", f"site-{number}", browser=browser, latency=0.02)
        batch = service.tickets(tickets, "acme")
        service.start(3 if postgres else 1)
        began = time.monotonic()
        # Posted in waves, so that there is work in hand at each kill, however long a restart takes.
        for wave in range(kills):
            part = batch[wave * tickets // kills : (wave + 1) * tickets // kills]
            killed = _kill_after_writes(service, max(len(part) // 3, 1))
            service.post(part)
            [victim] = wait_for(killed.copy, 300)
            if postgres and wave == kills // 2:
                postgres.stop()
                postgres.start()
            service.restart(victim)
            service.post(part)
        service.await_drained()
        return _judge(service, batch) | {"kills": kills, "seconds": round(time.monotonic() - began, 1)}


def frozen_worker(postgres: Postgres) -> Json:
    """A worker is stopped while it reads the car's discounts, and let go on after another has applied the ticket."""
    with Deployment({"PARKMEND_DATABASE_URL": postgres.new_database()}) as service:
        portal = service.add_site("acme", "tower")
        baseline = service.workspace.baseline("acme")
        baseline["api"]["timeout_seconds"] = 60  # So that the stale reply is still taken.
        service.workspace.add("acme", "tower", portal, baseline)
        [ticket] = service.tickets(1, "acme")
        service.start()
        frozen = service.processes[0]
        before(portal, Stage.CAR, lambda: frozen.send_signal(signal.SIGSTOP))
        service.post([ticket])
        wait_for(lambda: any(seen.stage is Stage.CAR for seen in portal.lot.requests))
        began = time.monotonic()
        service.add_worker()
        wait_for(lambda: portal.lot.discounts, 150)
        taken_over = time.monotonic() - began
        frozen.send_signal(signal.SIGCONT)
        outcome = service.result(ticket["ticket_id"])["outcome"]
        frozen.terminate()  # It ends only when its attempt has.
        frozen.wait()
        return {"outcome": outcome, "writes": len(portal.lot.writes), "taken_over_seconds": round(taken_over)}


def before(portal: Portal, stage: Stage, act: Callable[[], object]) -> None:
    """Acts once, when the portal is about to answer a request of that stage."""
    route = portal.route

    def watched(request: Request) -> Route | None:
        found = route(request)
        if found and found.stage is stage:
            del portal.route
            act()
        return found

    portal.route = watched  # type: ignore[method-assign]


def _kill_after_writes(service: Deployment, writes: int) -> list[int]:
    """Kills the process that made that write. The list then holds its index."""
    killed: list[int] = []
    count = itertools.count(1)
    database = create_engine(service.database_url)

    def after_write(discount: Discount) -> None:
        if next(count) == writes:
            query = text("SELECT lease_worker FROM tickets WHERE plate = :plate")
            with database.connect() as connection:
                writer = connection.execute(query, {"plate": discount.visit.plate}).scalar_one()
            database.dispose()
            index = [process.pid for process in service.processes].index(int(writer.split("/")[1]))
            service.processes[index].kill()
            killed.append(index)

    for portal in service.portals.values():
        portal.after_write = after_write
    return killed


def _judge(service: Deployment, batch: list[Json]) -> Json:
    results = {result["ticket_id"]: result for result in service.listed()}
    discounts = service.discounts()
    outcomes = [
        (results.get(each["ticket_id"], {}).get("outcome"), discounts[each["plate"]]) for each in batch
    ]
    return {
        "tickets": len(batch),
        "lost": sum(outcome is None for outcome, _ in outcomes),
        "doubled": sum(count > 1 for _, count in outcomes),
        "false_successes": sum(
            outcome in ("applied", "already_applied") and not count for outcome, count in outcomes
        ),
        "applied": outcomes.count(("applied", 1)),
        "handed_off": sum(outcome == "needs_person" for outcome, _ in outcomes),
    }
