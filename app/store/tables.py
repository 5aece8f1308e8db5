"""The ledger's tables. What must never happen twice is a unique index."""

from datetime import UTC, datetime

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    DateTime,
    Dialect,
    Float,
    ForeignKey,
    Index,
    Integer,
    MetaData,
    Table,
    Text,
    TypeDecorator,
    text,
)

metadata = MetaData()
Serial = BigInteger().with_variant(Integer, "sqlite")


class Moment(TypeDecorator[datetime]):
    """UTC in every database, and aware in Python."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


def unique_where(name: str, *columns: str, condition: str) -> Index:
    return Index(name, *columns, unique=True, sqlite_where=text(condition), postgresql_where=text(condition))


tickets = Table(
    "tickets",
    metadata,
    Column("ticket_id", Text, primary_key=True),
    Column("vendor", Text, nullable=False),
    Column("site", Text, nullable=False),
    Column("coupon", Text, nullable=False),
    Column("plate", Text),
    Column("car", Text, nullable=False),  # A digest of vendor, site and plate, which outlives the plate.
    Column("details", JSON, nullable=False),  # The ticket's optional fields.
    Column("received_at", Moment, nullable=False),
    Column("deadline", Moment, nullable=False),
    Column("cancel_requested", Boolean, nullable=False, default=False),
    Column("lease", Text),
    Column("lease_worker", Text),
    Column("lease_until", Moment),
    Column("attempts", Integer, nullable=False, default=0),
    Column("outcome", Text),
    Column("final", Boolean, nullable=False, default=False),
    Column("reason_code", Text),
    Column("reason", Text),
    Column("applied_quantity", Integer, nullable=False, default=0),
    Column("concluded_at", Moment),
    Column("next_attempt_at", Moment),
    Column("diagnosis", JSON(none_as_null=True)),
    Column("proposal", Text),
    Column("model_calls", Integer, nullable=False, default=0),
    Column("cost_usd", Float, nullable=False, default=0),
    Column("seconds", Float, nullable=False, default=0),
    unique_where("one_ticket_at_a_car", "car", condition="lease IS NOT NULL"),
)

intents = Table(
    "intents",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("ticket_id", Text, ForeignKey(tickets.c.ticket_id), nullable=False, index=True),
    Column("car", Text, nullable=False),
    Column("unit", Integer, nullable=False),  # The first of the units that it is for.
    Column("units", Integer, nullable=False),
    Column("visit", Text, nullable=False),
    Column("keys_before", JSON, nullable=False),
    Column("state", Text, nullable=False),
    Column("opened_at", Moment, nullable=False),
    Column("sent_at", Moment),
    unique_where("one_send_a_unit", "ticket_id", "unit", condition="state IN ('open', 'sent', 'verified')"),
    unique_where("one_unresolved_intent_a_car", "car", condition="state IN ('open', 'sent')"),
)

credits = Table(
    "credits",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("ticket_id", Text, ForeignKey(tickets.c.ticket_id), nullable=False),
    Column("car", Text, nullable=False, index=True),
    Column("label", Text, nullable=False),  # The site's, since two of the seller's coupons can share one.
    Column("visit", Text, nullable=False),
    Column("row_key", Text, nullable=False),
    Column("sent", Boolean, nullable=False),
    Column("at", Moment, nullable=False),
)

events = Table(
    "events",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("ticket_id", Text, ForeignKey(tickets.c.ticket_id), nullable=False, index=True),
    Column("at", Moment, nullable=False),
    Column("step", Text, nullable=False),
    Column("action", Text, nullable=False),
    Column("detail", Text, nullable=False),
)

overlays = Table(
    "overlays",
    metadata,
    Column("vendor", Text, primary_key=True),
    Column("digest", Text, primary_key=True),
    Column("step", Text, primary_key=True),
    Column("site", Text, primary_key=True),
    Column("shared", Boolean, nullable=False),  # It repairs the vendor's step, not the site's own.
    Column("script", JSON, nullable=False),
    Column("learned_at", Moment, nullable=False),
)

stopped_accounts = Table(
    "stopped_accounts",
    metadata,
    Column("account", Text, primary_key=True),
    Column("salt", Text, nullable=False),
    Column("mark", Text, nullable=False),
    Column("stopped_at", Moment, nullable=False),
)
