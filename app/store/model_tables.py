"""Who is asking a model, who asked lately, and what it has cost."""

from sqlalchemy import Boolean, Column, Float, Index, Table, Text

from app.store.tables import Moment, metadata

# One ticket at a time repairs a vendor's pages.
repair_turns = Table(
    "repair_turns",
    metadata,
    Column("vendor", Text, primary_key=True),
    Column("holder", Text, nullable=False),
    Column("worker", Text, nullable=False),
    Column("until", Moment, nullable=False),
)

# Those of the last hour.
model_repairs = Table(
    "model_repairs",
    metadata,
    Column("ticket_id", Text, primary_key=True),
    Column("vendor", Text, nullable=False),
    Column("site", Text, nullable=False),
    Column("digest", Text, nullable=False),  # Of the baseline, since a new one deserves a new try.
    Column("failed", Boolean, nullable=False),
    Column("at", Moment, nullable=False),
    Index("model_repairs_by_site", "vendor", "site"),
)

model_spending = Table(
    "model_spending",
    metadata,
    Column("day", Text, primary_key=True),  # In UTC.
    Column("usd", Float, nullable=False),
)
