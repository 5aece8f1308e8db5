"""Accounts that a site has rejected. A second try could lock them."""

import hashlib
import secrets
from datetime import UTC, datetime

from sqlalchemy import Connection, delete, select

from app.store.database import put
from app.store.tables import stopped_accounts
from domain.account import Account
from domain.errors import Stop
from domain.outcome import Reason


def stop_account(connection: Connection, account: Account) -> None:
    salt = secrets.token_hex(8)
    values = {"salt": salt, "mark": _mark(account, salt), "stopped_at": datetime.now(UTC)}
    put(connection, stopped_accounts, {"account": account.key}, values)


def resume_account(connection: Connection, key: str) -> None:
    connection.execute(delete(stopped_accounts).where(stopped_accounts.c.account == key))


def refuse_if_stopped(connection: Connection, account: Account) -> None:
    stop = connection.execute(
        select(stopped_accounts).where(stopped_accounts.c.account == account.key)
    ).first()
    if stop and stop.mark == _mark(account, stop.salt):
        message = (
            f"The site rejected the account {account.key}. Correct it in the accounts file, or resume it."
        )
        raise Stop(Reason.ACCOUNT_STOPPED, message)


def _mark(account: Account, salt: str) -> str:
    """Sixteen bits: enough to notice that the account changed, too few to confirm a guessed password."""
    return hashlib.sha256(f"{salt}{account.version}".encode()).hexdigest()[:4]
