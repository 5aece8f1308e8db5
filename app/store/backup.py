"""A backup is one SQLite file, whichever database it came from, and restores into either."""

import importlib
import pkgutil
import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from pydantic import SecretStr
from sqlalchemy import URL, Connection, Table, delete, func, insert, literal, select, update

import app.store
from app.settings import Settings
from app.store.database import UNAVAILABLE, Database, cause_of
from app.store.leases import NO_LEASE
from app.store.pauses import pause
from app.store.service_tables import workers
from app.store.tables import intents, metadata, tickets
from domain.errors import BadInput
from domain.intent import IntentState

_CHUNK = 2000
_WHY_PAUSED = "Restored from a backup, so the ledger is behind the sites."


def back_up(settings: Settings, file: Path) -> int:
    """One consistent moment of a running service. Gives the number of tickets."""
    if file.exists():
        raise BadInput(f"{file}: exists already; choose another name")
    try:
        with closing(Database(settings)) as source, tempfile.TemporaryDirectory(dir=file.parent) as folder:
            draft = Path(folder) / "backup.db"
            with (
                closing(_open_file(settings, draft)) as target,
                target.transaction() as writing,
                source.engine.connect() as reading,
            ):
                reading.exec_driver_sql(
                    "BEGIN" if source.is_sqlite else "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ"
                )
                count = _copy(reading, writing)
            draft.chmod(0o600)
            draft.replace(file)
    except OSError as error:
        raise BadInput(f"{file}: {error.strerror}") from None
    except UNAVAILABLE as error:
        raise BadInput(f"The backup failed: {cause_of(error)}") from None
    return count


def restore(settings: Settings, file: Path, *, actor: str) -> int:
    """Into a database with no tickets, all or nothing, and paused."""
    with closing(Database(settings)) as target, tempfile.TemporaryDirectory(dir=settings.home) as folder:
        copy = _checked_copy(file, Path(folder))  # Opening a backup brings it up to date, which changes it.
        with closing(_open_file(settings, copy)) as source, source.engine.connect() as reading:
            try:
                with target.transaction() as writing:
                    return _restore(reading, writing, actor)
            except UNAVAILABLE as error:
                raise BadInput(f"Nothing was restored: {cause_of(error)}") from None


def _restore(reading: Connection, writing: Connection, actor: str) -> int:
    if writing.scalar(select(tickets.c.ticket_id).limit(1)):
        raise BadInput("The database holds tickets. Restore into a new PARKMEND_HOME or an empty database.")
    for table in reversed(all_tables()):
        writing.execute(delete(table))
    count = _copy(reading, writing)
    writing.execute(delete(workers))
    writing.execute(update(tickets).where(tickets.c.lease.is_not(None)).values(NO_LEASE))
    # What was about to be sent at the backup's moment probably was sent.
    writing.execute(update(intents).filter_by(state=IntentState.OPEN).values(state=IntentState.SENT))
    if writing.dialect.name == "postgresql":
        for table in all_tables():
            if (serial := table.autoincrement_column) is not None:
                sequence = func.pg_get_serial_sequence(literal(table.name), literal(serial.name))
                writing.execute(select(func.setval(sequence, func.max(serial))))
    pause(writing, "all", actor=actor, note=_WHY_PAUSED)
    return count


def _checked_copy(file: Path, folder: Path) -> Path:
    try:
        copy = Path(shutil.copyfile(file, folder / "backup.db"))
        with closing(sqlite3.connect(copy)) as backup:
            backup.execute("SELECT 1 FROM alembic_version, tickets LIMIT 1")
            if backup.execute("PRAGMA quick_check").fetchone() != ("ok",):
                raise BadInput(f"{file}: the backup is damaged")
    except OSError as error:
        raise BadInput(f"{file}: {error.strerror}") from None
    except sqlite3.DatabaseError:
        raise BadInput(f"{file}: not a whole backup made by `parkmend backup`") from None
    return copy


def _open_file(settings: Settings, file: Path) -> Database:
    url = URL.create("sqlite", database=str(file)).render_as_string()
    return Database(settings.model_copy(update={"database_url": SecretStr(url)}))


def all_tables() -> list[Table]:
    for module in pkgutil.iter_modules(app.store.__path__):
        if module.name.endswith("tables"):
            importlib.import_module(f"app.store.{module.name}")
    return metadata.sorted_tables


def _copy(reading: Connection, writing: Connection) -> int:
    for table in all_tables():
        for rows in (
            reading.execute(select(table).execution_options(yield_per=_CHUNK)).mappings().partitions()
        ):
            writing.execute(insert(table), [dict(row) for row in rows])
    return writing.execute(select(func.count()).select_from(tickets)).scalar_one()
