"""Metrics in Prometheus's format. They are read from the database, so any server speaks for all workers."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from statistics import quantiles

from prometheus_client import CollectorRegistry, Gauge, generate_latest
from sqlalchemy import Connection, func, select, text

from app.store.alerts import reading_error
from app.store.tables import pauses, tickets
from app.store.workers import live_workers
from domain.outcome import Outcome

WINDOW = timedelta(hours=24)
_RECOVERIES = 1000
# Name, meaning, labels and value.
Sample = tuple[str, str, dict[str, str], float]


def render_metrics(connection: Connection) -> bytes:
    registry = CollectorRegistry()
    gauges: dict[str, Gauge] = {}
    for name, meaning, labels, value in (*_queue(connection), *_results(connection), *_health(connection)):
        if name not in gauges:
            gauges[name] = Gauge(name, meaning, list(labels), namespace="parkmend", registry=registry)
        (gauges[name].labels(**labels) if labels else gauges[name]).set(value)
    return generate_latest(registry)


def _queue(connection: Connection) -> Iterator[Sample]:
    now = datetime.now(UTC)
    due = select(func.count(), func.min(tickets.c.next_attempt_at)).where(tickets.c.next_attempt_at <= now)
    depth, oldest = connection.execute(due).one()
    yield "queue_depth", "Tickets that are due.", {}, depth
    yield (
        "queue_age_seconds",
        "How long the oldest has been due.",
        {},
        (now - (oldest or now)).total_seconds(),
    )
    unended = select(tickets.c.outcome).where(text("NOT final")).subquery()
    counts = dict(connection.execute(select(unended.c.outcome, func.count()).group_by("outcome")).all())
    for outcome in (None, Outcome.WAITING, Outcome.NEEDS_PERSON):
        yield "open_tickets", "Tickets not ended.", {"outcome": outcome or "queued"}, counts.get(outcome, 0)
    for kind, column in (("callback", tickets.c.callback_at), ("hand_off", tickets.c.tell_at)):
        untold = connection.execute(select(func.count()).where(column.is_not(None))).scalar_one()
        yield "untold", "Messages that were not taken yet.", {"kind": kind}, untold


def _results(connection: Connection) -> Iterator[Sample]:
    recent = tickets.c.received_at > datetime.now(UTC) - WINDOW
    for outcome in Outcome:
        count = connection.execute(
            select(func.count()).where(recent, tickets.c.outcome == outcome)
        ).scalar_one()
        yield "tickets_24h", "Tickets of the last 24 hours.", {"outcome": outcome}, count
    spent = select(func.sum(tickets.c.model_calls), func.sum(tickets.c.cost_usd)).where(recent)
    calls, cost = connection.execute(spent).one()
    yield "model_calls_24h", "Model calls for those tickets.", {}, calls or 0
    yield "model_usd_24h", "What those calls cost.", {}, cost or 0
    applied = (
        select(tickets.c.received_at, tickets.c.concluded_at).filter_by(outcome=Outcome.APPLIED).where(recent)
    )
    newest = connection.execute(applied.order_by(tickets.c.received_at.desc()).limit(_RECOVERIES))
    if seconds := [(ended - began).total_seconds() for began, ended in newest]:
        cuts = quantiles(seconds * 2, n=100, method="inclusive")  # Doubled, since it takes two at least.
        for share in (50, 95):
            labels = {"percentile": str(share)}
            yield "recovery_seconds", "From receipt to a verified discount.", labels, cuts[share - 1]


def _health(connection: Connection) -> Iterator[Sample]:
    workers = live_workers(connection)
    yield "workers", "Workers that are alive.", {}, len(workers)
    yield "browsers_in_use", "Tickets in a browser.", {}, sum(each.browsers for each in workers)
    yield "browser_limit", "The workers' caps, added up.", {}, sum(each.browser_limit for each in workers)
    broken = {problem for each in workers for problem in each.problems}
    yield "broken_files", "Baselines and accounts files that cannot be read.", {}, len(broken)
    yield (
        "pauses",
        "Pauses in force.",
        {},
        connection.execute(select(func.count()).select_from(pauses)).scalar_one(),
    )
    yield "log_reading_failing", "1 while Datadog's logs cannot be read.", {}, bool(reading_error(connection))
