"""The migrations make exactly the tables that the code uses."""

from contextlib import closing
from itertools import count

import pytest
from sqlalchemy import create_engine, inspect, make_url, text

from app.settings import Settings
from app.store.backup import all_tables
from app.store.database import REVISION, Database
from app.store.tables import metadata


@pytest.fixture(params=["sqlite", "postgres"])
def new_database(request, tmp_path):
    if request.param == "postgres":
        return request.getfixturevalue("postgres").new_database
    numbers = count()
    return lambda: f"sqlite:///{tmp_path}/{next(numbers)}.db"


def schema_of(engine):
    """As the database itself reports it. Alembic's own comparison overlooks an index's condition."""
    found = inspect(engine)
    return {
        table: {
            "columns": [column | {"type": repr(column["type"])} for column in found.get_columns(table)],
            "key": found.get_pk_constraint(table),
            "references": sorted(found.get_foreign_keys(table), key=lambda key: key["constrained_columns"]),
            "unique": found.get_unique_constraints(table),
            "checks": found.get_check_constraints(table),
            "indexes": {
                index["name"]: index
                | {"dialect_options": {k: str(v) for k, v in index.get("dialect_options", {}).items()}}
                for index in found.get_indexes(table)
            },
        }
        for table in found.get_table_names()
        if table != "alembic_version"
    }


def test_the_migrated_schema_is_that_of_the_tables(new_database, tmp_path):
    with closing(Database(Settings(_env_file=None, home=tmp_path, database_url=new_database()))) as database:
        migrated = schema_of(database.engine)
        with database.transaction() as connection:
            assert connection.scalar(text("SELECT version_num FROM alembic_version")) == REVISION
    engine = create_engine(make_url(new_database()).set(drivername=database.url.drivername))
    metadata.create_all(engine, all_tables())
    declared = schema_of(engine)
    engine.dispose()
    assert migrated == declared
    one_send = migrated["intents"]["indexes"]["one_send_a_unit"]
    assert one_send["unique"] and "verified" in one_send["dialect_options"][f"{engine.name}_where"]
