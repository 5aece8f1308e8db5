"""Turns at asking a model, cooldowns, and the day's spending."""

from datetime import UTC, datetime

from sqlalchemy import Connection, delete, select, update

from app.store.database import Database, put, upsert
from app.store.leases import LEASE, is_dead, this_worker
from app.store.model_tables import model_repairs, model_spending, repair_turns
from app.store.overlays import lessons_of, store_lessons
from app.store.schedule import AWAITING_REPAIR, HOUR, wake_tickets
from domain.errors import Requeue, Stop
from domain.outcome import Reason
from tools.job import Job


def is_being_repaired(connection: Connection, vendor: str) -> bool:
    turn = connection.execute(select(repair_turns).filter_by(vendor=vendor)).first()
    return turn is not None and turn.until > datetime.now(UTC) and not is_dead(turn.worker)


def take_repair_turn(connection: Connection, job: Job, holder: str) -> None:
    """Raises `Requeue` while another ticket has the vendor's turn, and `Stop` during a cooldown."""
    vendor, now = job.ticket.vendor, datetime.now(UTC)
    old = connection.scalar(select(repair_turns.c.holder).filter_by(vendor=vendor))
    if is_being_repaired(connection, vendor):
        raise Requeue
    connection.execute(delete(repair_turns).filter_by(vendor=vendor, holder=old))
    turn = {"vendor": vendor, "holder": holder, "worker": this_worker(), "until": now + LEASE}
    taking = upsert(connection, repair_turns).values(turn).on_conflict_do_nothing()
    if not connection.execute(taking.returning(repair_turns.c.vendor)).first():
        raise Requeue
    lately = select(model_repairs).filter_by(vendor=vendor, site=job.ticket.site, digest=job.baseline.digest)
    for repair in connection.execute(lately.where(model_repairs.c.at > now - HOUR)).all():
        if repair.failed or repair.ticket_id == job.ticket.ticket_id:
            why = "failed to follow it" if repair.failed else "was asked for this ticket"
            raise Stop(
                Reason.COOLDOWN, f"The site does not fit its baseline, and a model {why} within the hour."
            )


def renew_repair_turn(connection: Connection, holder: str) -> None:
    connection.execute(update(repair_turns).filter_by(holder=holder).values(until=datetime.now(UTC) + LEASE))


def end_repair_turn(connection: Connection, holder: str) -> None:
    connection.execute(delete(repair_turns).filter_by(holder=holder))


def keep_repair(connection: Connection, job: Job, *, failed: bool, verified: bool) -> None:
    """The overlays are stored before the turn ends, so that the next ticket replays them and asks no model."""
    ticket, now = job.ticket, datetime.now(UTC)
    connection.execute(delete(model_repairs).where(model_repairs.c.at < now - HOUR))
    repair = {"vendor": ticket.vendor, "site": ticket.site, "digest": job.baseline.digest}
    put(connection, model_repairs, {"ticket_id": ticket.ticket_id}, {**repair, "failed": failed, "at": now})
    if learned := {step: script for step, script in lessons_of(job, verified=verified).items() if script}:
        store_lessons(connection, job, {**learned})
        job.overlays |= learned
        wake_tickets(connection, AWAITING_REPAIR, vendor=ticket.vendor)


class StoredPurse:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def spent_today(self) -> float:
        query = select(model_spending.c.usd).filter_by(day=_today())
        return await self._database.read(lambda connection: connection.scalar(query)) or 0.0

    async def spend(self, usd: float) -> None:
        def add(connection: Connection) -> None:
            insert = upsert(connection, model_spending).values(day=_today(), usd=usd)
            more = {"usd": model_spending.c.usd + usd}
            connection.execute(insert.on_conflict_do_update(index_elements=["day"], set_=more))

        await self._database.write(add)


def _today() -> str:
    return datetime.now(UTC).date().isoformat()
