"""Operators' accounts and their sessions. Passwords are hashed before a transaction, which they would hold up."""

import hashlib
import re
import secrets
import unicodedata
from datetime import UTC, datetime, timedelta
from functools import cache

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError
from sqlalchemy import Connection, delete, insert, select, update

from app.store.database import Database, upsert
from app.store.operator_tables import operator_sessions, operators
from domain.errors import BadInput

MIN_PASSWORD, MAX_PASSWORD = 10, 200
SESSION_LIFE = timedelta(hours=12)
_HASHER = PasswordHasher()


class BadOperator(BadInput):
    def __init__(self, english: str, korean: str) -> None:
        super().__init__(english)
        self.korean = korean


def name_key(name: str) -> str:
    return unicodedata.normalize("NFKC", name[:200]).strip().lower()


def create_operator(database: Database, name: str, password: str, *, only_if_first: bool = False) -> None:
    if not re.fullmatch(r"\w[\w.@ -]{0,39}", name_key(name)):
        raise BadOperator(
            "A name has 1 to 40 letters, digits, spaces or . @ - _",
            "이름은 한글, 영문, 숫자와 . @ - _ 기호로 40자까지 쓸 수 있습니다.",
        )
    values = {"name": name_key(name), "password_hash": _hashed(password), "created_at": datetime.now(UTC)}
    with database.transaction() as connection:
        if only_if_first and list_operators(connection):
            raise BadOperator("The first operator exists already.", "첫 계정이 이미 만들어졌습니다.")
        statement = upsert(connection, operators).values(values).on_conflict_do_nothing()
        if not connection.scalar(statement.returning(operators.c.name)):
            raise BadOperator(f'The operator "{name}" exists already.', "이미 있는 이름입니다.")


def set_password(database: Database, name: str, password: str) -> None:
    """Also signs the operator out everywhere."""
    change = update(operators).filter_by(name=name_key(name)).values(password_hash=_hashed(password))
    with database.transaction() as connection:
        if not connection.execute(change).rowcount:
            raise _unknown(name)
        connection.execute(delete(operator_sessions).filter_by(name=name_key(name)))


def remove_operator(connection: Connection, name: str) -> None:
    if not connection.execute(delete(operators).filter_by(name=name_key(name))).rowcount:
        raise _unknown(name)


def list_operators(connection: Connection) -> list[str]:
    return list(connection.scalars(select(operators.c.name).order_by(operators.c.name)))


def password_fits(connection: Connection, name: str, password: str) -> bool:
    """Takes as long for an unknown name, so that the time does not tell who has an account."""
    stored = connection.scalar(select(operators.c.password_hash).filter_by(name=name_key(name)))
    try:
        return _HASHER.verify(stored or _decoy(), unicodedata.normalize("NFC", password))
    except VerificationError:
        return False


def open_session(connection: Connection, name: str) -> str:
    now, cookie = datetime.now(UTC), secrets.token_urlsafe(32)
    connection.execute(delete(operator_sessions).where(operator_sessions.c.expires_at < now))
    values = {"digest": _digest(cookie), "name": name_key(name), "expires_at": now + SESSION_LIFE}
    connection.execute(insert(operator_sessions), values)
    return cookie


def operator_of(connection: Connection, cookie: str) -> str:
    """Empty where the cookie signs nobody in."""
    live = operator_sessions.c.expires_at > datetime.now(UTC)
    query = select(operator_sessions.c.name).filter_by(digest=_digest(cookie)).where(live)
    return str(connection.scalar(query) or "")


def close_session(connection: Connection, cookie: str) -> None:
    connection.execute(delete(operator_sessions).filter_by(digest=_digest(cookie)))


def _hashed(password: str) -> str:
    if not MIN_PASSWORD <= len(password) <= MAX_PASSWORD:
        raise BadOperator(
            f"A password has {MIN_PASSWORD} to {MAX_PASSWORD} characters.",
            f"비밀번호는 {MIN_PASSWORD}자 이상 {MAX_PASSWORD}자 이하로 정해 주세요.",
        )
    return _HASHER.hash(unicodedata.normalize("NFC", password))


@cache
def _decoy() -> str:
    return _HASHER.hash(secrets.token_hex())


def _digest(cookie: str) -> str:
    return hashlib.sha256(cookie.encode()).hexdigest()


def _unknown(name: str) -> BadOperator:
    return BadOperator(f'There is no operator "{name}".', "없는 계정입니다.")
