"""Which workers are alive."""

from collections.abc import Sequence
from datetime import UTC, datetime

from pydantic import BaseModel
from sqlalchemy import Connection, delete, select

from app.store.database import put
from app.store.leases import LEASE, is_dead, this_worker
from app.store.service_tables import health_probe, workers


class WorkerStatus(BaseModel):
    worker: str
    seen_at: datetime
    browsers: int
    browser_limit: int
    problems: list[str]


def report_alive(
    connection: Connection, *, browsers: int, browser_limit: int, problems: Sequence[str]
) -> None:
    now = datetime.now(UTC)
    values = {
        "seen_at": now,
        "browsers": browsers,
        "browser_limit": browser_limit,
        "problems": list(problems),
    }
    put(connection, workers, {"worker": this_worker()}, values)
    connection.execute(delete(workers).where(workers.c.seen_at < now - 10 * LEASE))


def report_gone(connection: Connection) -> None:
    connection.execute(delete(workers).filter_by(worker=this_worker()))


def live_workers(connection: Connection) -> list[WorkerStatus]:
    rows = connection.execute(select(workers).where(workers.c.seen_at > datetime.now(UTC) - LEASE)).all()
    return [WorkerStatus.model_validate(row._mapping) for row in rows if not is_dead(row.worker)]


def probe_writing(connection: Connection) -> None:
    put(connection, health_probe, {"id": 1}, {"at": datetime.now(UTC)})
