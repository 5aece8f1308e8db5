"""The console's own tables: who may sign in, and which files they uploaded."""

from sqlalchemy import Column, ForeignKey, Integer, Table, Text

from app.store.tables import Moment, Serial, index_where, metadata, tickets

operators = Table(
    "operators",
    metadata,
    Column("name", Text, primary_key=True),
    Column("password_hash", Text, nullable=False),
    Column("created_at", Moment, nullable=False),
)

operator_sessions = Table(
    "operator_sessions",
    metadata,
    Column(
        "digest", Text, primary_key=True
    ),  # Of the cookie, so that a copy of the database signs nobody in.
    Column("name", Text, ForeignKey(operators.c.name, ondelete="CASCADE"), nullable=False),
    Column("expires_at", Moment, nullable=False),
)

uploads = Table(
    "uploads",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("file_name", Text, nullable=False),
    Column("operator", Text, nullable=False),
    Column("at", Moment, nullable=False),
    Column("total", Integer, nullable=False),
    Column("added", Integer, nullable=False),
)

upload_tickets = Table(
    "upload_tickets",
    metadata,
    Column("upload_id", Serial, ForeignKey(uploads.c.id, ondelete="CASCADE"), primary_key=True),
    Column("place", Integer, primary_key=True),
    Column(
        "ticket_id", Text, ForeignKey(tickets.c.ticket_id, ondelete="CASCADE"), nullable=False, index=True
    ),
)

# Few tickets cost anything, so the day's spend need not read them all.
tickets.append_constraint(
    index_where("tickets_with_cost", "received_at", "cost_usd", condition="cost_usd > 0")
)
