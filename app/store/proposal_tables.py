"""Proposals."""

from sqlalchemy import JSON, Column, Table, Text

from app.store.tables import Moment, metadata

proposals = Table(
    "proposals",
    metadata,
    Column("vendor", Text, primary_key=True),
    Column("digest", Text, primary_key=True),
    Column("differences", JSON, nullable=False),
    Column("scripts", JSON, nullable=False),
    Column("link", Text, nullable=False),
    Column("opened_at", Moment, nullable=False),
)
