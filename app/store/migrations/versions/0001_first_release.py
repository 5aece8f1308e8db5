"""Format 1."""

import importlib
import pkgutil

from alembic import op

import app.store
from app.store.tables import metadata

revision = "0001"
down_revision = None


def upgrade() -> None:
    for module in pkgutil.iter_modules(app.store.__path__):
        if module.name.endswith("tables"):
            importlib.import_module(f"app.store.{module.name}")
    metadata.create_all(op.get_bind())
