"""SQLite or PostgreSQL, opened and brought up to date."""

import asyncio
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import partial
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, TypeVar

from filelock import FileLock
from sqlalchemy import Connection, Table, create_engine, event, inspect, make_url, text
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import ArgumentError, DBAPIError, InterfaceError, InternalError, OperationalError
from sqlalchemy.exc import TimeoutError as PoolTimeout

from app.settings import Settings
from domain.errors import BadInput

REVISION = "0001"
# The database is down, full or locked. Waiting may help, unlike with a fault in a query.
UNAVAILABLE = (OperationalError, InterfaceError, InternalError, PoolTimeout)
POSTGRES_OPTIONS = {"connect_timeout": 5, "tcp_user_timeout": 10_000}
# A worker that freezes inside a transaction must not keep its locks.
IDLE_TRANSACTION_SECONDS = 20
_THREADS = 5
_MIGRATION_LOCK = 7_265_001
Arguments = ParamSpec("Arguments")
Value = TypeVar("Value")


class Database:
    """Store functions take a connection first. `read` and `write` run one, in a thread, as one transaction."""

    def __init__(self, settings: Settings) -> None:
        try:
            settings.home.mkdir(parents=True, exist_ok=True, mode=0o700)
        except OSError as error:
            raise BadInput(f"PARKMEND_HOME: {settings.home}: {error.strerror}") from None
        given = settings.database_url and settings.database_url.get_secret_value()
        try:
            url = (
                make_url(given)
                if given
                else make_url("sqlite://").set(database=str(settings.home / "parkmend.db"))
            )
        except (ArgumentError, ValueError):
            raise BadInput("PARKMEND_DATABASE_URL: not a database address") from None
        if url.get_backend_name() in ("postgres", "postgresql"):
            url = url.set(drivername="postgresql+psycopg")
        elif url.get_backend_name() != "sqlite" or url.database in (None, "", ":memory:"):
            raise BadInput("PARKMEND_DATABASE_URL: give a PostgreSQL address, or sqlite:///FILE")
        self.url = url
        self.is_sqlite = url.get_backend_name() == "sqlite"
        options = {"timeout": 30, "isolation_level": None} if self.is_sqlite else POSTGRES_OPTIONS
        self.engine = create_engine(
            url,
            connect_args=options,
            pool_pre_ping=not self.is_sqlite,
            hide_parameters=True,
            pool_size=2 * _THREADS,
        )
        # SQLite's own wait for its one writer sleeps and is unfair.
        self._writer: AbstractContextManager[object] = threading.Lock() if self.is_sqlite else nullcontext()
        # Apart, so that a read never queues behind writes. Together they fit the engine's pool.
        self._reading = ThreadPoolExecutor(_THREADS, "database-read")
        self._writing = ThreadPoolExecutor(1 if self.is_sqlite else _THREADS, "database-write")
        event.listen(self.engine, "connect", _make_durable if self.is_sqlite else _limit_idling)
        try:
            with FileLock(f"{url.database}.lock") if self.is_sqlite else nullcontext():
                self._migrate()
        except (DBAPIError, OSError) as error:
            cause = cause_of(error)
            raise BadInput(f"The database {url.render_as_string()} cannot be opened: {cause}") from None

    @contextmanager
    def transaction(self, *, synced: bool = True) -> Iterator[Connection]:
        with self._writer, self.engine.begin() as connection:
            if self.is_sqlite:
                connection.exec_driver_sql(f"PRAGMA synchronous={'FULL' if synced else 'NORMAL'}")
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection

    async def write(
        self,
        work: Callable[Concatenate[Connection, Arguments], Value],
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> Value:
        return await _run(self._writing, self.transaction, lambda c: work(c, *args, **kwargs))

    async def jot(self, work: Callable[[Connection], Value]) -> Value:
        """A write that a power cut may undo, until the next `write` takes it to disk. It saves SQLite a sync.

        PostgreSQL syncs it all the same, since there a worker can outlive the crash and trust what was lost.
        """
        return await _run(self._writing, partial(self.transaction, synced=False), work)

    async def read(
        self,
        work: Callable[Concatenate[Connection, Arguments], Value],
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> Value:
        return await _run(self._reading, self.engine.connect, lambda c: work(c, *args, **kwargs))

    def close(self) -> None:
        self._reading.shutdown()
        self._writing.shutdown()
        self.engine.dispose()

    def _migrate(self) -> None:
        with self.transaction() as connection:
            if not self.is_sqlite:
                connection.execute(text("SELECT pg_advisory_xact_lock(:key)"), {"key": _MIGRATION_LOCK})
            versioned = inspect(connection).has_table("alembic_version")
            revision = connection.scalar(text("SELECT version_num FROM alembic_version")) if versioned else ""
            if revision > REVISION:
                raise BadInput("The database was written by a newer parkmend; upgrade parkmend.")
            if revision != REVISION:
                # Alembic takes a quarter of a second to import, and is seldom needed.
                from alembic import command
                from alembic.config import Config

                config = Config(attributes={"connection": connection})
                config.set_main_option("script_location", str(Path(__file__).with_name("migrations")))
                command.upgrade(config, "head")


def cause_of(error: BaseException) -> str:
    """The driver's first line, without the statement."""
    return str(getattr(error, "orig", error)).partition("\n")[0]


def upsert(connection: Connection, table: Table) -> sqlite.Insert | postgresql.Insert:
    """An INSERT that takes ON CONFLICT, in the connection's dialect."""
    return sqlite.insert(table) if connection.dialect.name == "sqlite" else postgresql.insert(table)


def put(connection: Connection, table: Table, key: dict[str, Any], values: dict[str, Any]) -> None:
    """Adds the row of that primary key, or changes it."""
    insert = upsert(connection, table).values({**key, **values})
    connection.execute(insert.on_conflict_do_update(index_elements=list(key), set_=values))


async def _run(
    threads: ThreadPoolExecutor,
    scope: Callable[[], AbstractContextManager[Connection]],
    work: Callable[[Connection], Value],
) -> Value:
    def inside() -> Value:
        with scope() as connection:
            return work(connection)

    return await asyncio.get_running_loop().run_in_executor(threads, inside)


def _make_durable(connection: Any, _: object) -> None:
    for pragma in ("journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON"):
        connection.execute(f"PRAGMA {pragma}")


def _limit_idling(connection: Any, _: object) -> None:
    connection.execute(f"SET idle_in_transaction_session_timeout = '{IDLE_TRANSACTION_SECONDS}s'")
    connection.commit()
