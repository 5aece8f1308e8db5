"""Pausing and resuming: everything, a vendor, a site or an account."""

from datetime import UTC, datetime
from typing import Literal

from pydantic import BaseModel
from sqlalchemy import Connection, delete, select

from app.store.accounts import resume_account
from app.store.database import upsert
from app.store.schedule import ACCOUNT_TROUBLE, wake_tickets
from app.store.tables import pauses, stopped_accounts
from app.store.timeline import add_decision
from domain.errors import BadInput, Stop
from domain.outcome import Reason

Scope = Literal["all", "vendor", "site", "account"]
_ALL_PAUSES = select(pauses)


class Pause(BaseModel):
    scope: Scope
    name: str  # Empty, VENDOR, VENDOR/SITE, or a key of the accounts file.
    at: datetime
    actor: str
    note: str


def pause(connection: Connection, scope: Scope, name: str = "", *, actor: str, note: str = "") -> None:
    """From the commit on, nothing more is sent there."""
    _check(scope, name)
    values = {"scope": scope, "name": name, "at": datetime.now(UTC), "actor": actor, "note": note}
    connection.execute(upsert(connection, pauses).values(values).on_conflict_do_nothing())
    add_decision(connection, None, "pause", actor, f"{scope} {name} {note}".strip())


def resume(connection: Connection, scope: Scope, name: str = "", *, actor: str, note: str = "") -> None:
    """Lifts that one pause. For an account, also the stop that a rejected password caused."""
    _check(scope, name)
    connection.execute(delete(pauses).filter_by(scope=scope, name=name))
    if scope == "account":
        resume_account(connection, name)
    wake_tickets(connection, (Reason.PAUSED, *(ACCOUNT_TROUBLE if scope == "account" else ())))
    add_decision(connection, None, "resume", actor, f"{scope} {name} {note}".strip())


def list_pauses(connection: Connection) -> list[Pause]:
    """With the accounts that a site has rejected, whose actor is `parkmend`."""
    why = "The site rejected this account."
    found = [Pause.model_validate(row._mapping) for row in connection.execute(_ALL_PAUSES)]
    found += [
        Pause(scope="account", name=row.account, at=row.stopped_at, actor="parkmend", note=why)
        for row in connection.execute(select(stopped_accounts))
    ]
    return sorted(found, key=lambda each: each.at)


def refuse_if_paused(connection: Connection, vendor: str, site: str, account: str) -> None:
    ours = {("all", ""), ("vendor", vendor), ("site", f"{vendor}/{site}"), ("account", account)}
    for row in connection.execute(_ALL_PAUSES).all():
        if (row.scope, row.name) in ours:
            raise Stop(Reason.PAUSED, f"{row.actor} paused {row.name or 'everything'}. {row.note}".strip())


def _check(scope: Scope, name: str) -> None:
    if (scope == "all") == bool(name) or (scope == "site" and "/" not in name):
        form = {"all": "no name", "site": "a name like VENDOR/SITE"}.get(scope, "a name")
        raise BadInput(f'name: the scope "{scope}" takes {form}')
