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
    LargeBinary,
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


def index_where(name: str, *columns: str, condition: str, unique: bool = False) -> Index:
    return Index(
        name, *columns, unique=unique, sqlite_where=text(condition), postgresql_where=text(condition)
    )


def unique_where(name: str, *columns: str, condition: str) -> Index:
    return index_where(name, *columns, condition=condition, unique=True)


def _newest_first(name: str, *columns: str) -> Index:
    return Index(name, *columns, "received_at", "ticket_id")


tickets = Table(
    "tickets",
    metadata,
    Column("ticket_id", Text, primary_key=True),
    Column("vendor", Text, nullable=False),
    Column("site", Text, nullable=False),
    Column("coupon", Text, nullable=False),
    Column("plate", Text),  # Until it is pruned.
    Column("plate_last4", Text),
    Column("car", Text, nullable=False),  # A digest of vendor, site and plate, which outlives the plate.
    Column("details", JSON, nullable=False),  # The ticket's optional fields.
    Column("received_at", Moment, nullable=False),
    Column("deadline", Moment, nullable=False),
    Column("cancel_requested", Boolean, nullable=False, default=False),
    # Set while the ticket is known only from a log, so that the batch may still be retrying it.
    Column("quiet_until", Moment),
    Column("lease", Text),
    Column("lease_account", Text),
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
    Column("review", Text),  # Why a person should look at it, although it has ended.
    Column("recheck_at", Moment),  # When to read the site again, for a surplus.
    Column("callback_at", Moment),  # When to tell the seller's backend.
    Column("tell_at", Moment),  # When to tell people.
    unique_where("one_ticket_at_a_car", "car", condition="lease IS NOT NULL"),
    unique_where("one_ticket_at_an_account", "lease_account", condition="lease_account IS NOT NULL"),
    index_where(
        "tickets_due",
        "vendor",
        "site",
        "next_attempt_at",
        "attempts",
        condition="next_attempt_at IS NOT NULL",
    ),
    index_where("tickets_open", "deadline", condition="NOT final"),
    index_where("tickets_to_review", "received_at", "ticket_id", condition="review IS NOT NULL"),
    index_where("tickets_with_plates", "concluded_at", condition="plate IS NOT NULL"),
    *(
        index_where(f"tickets_by_{name}", name, condition=f"{name} IS NOT NULL")
        for name in ("plate_last4", "recheck_at", "callback_at", "tell_at")
    ),
    _newest_first("tickets_by_age"),
    _newest_first("tickets_by_outcome", "outcome"),
    _newest_first("tickets_by_reason", "reason_code"),
    _newest_first("tickets_by_vendor", "vendor"),
    _newest_first("tickets_by_vendor_outcome", "vendor", "outcome"),
    _newest_first("tickets_by_site", "site"),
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
    Column("coupon", Text, nullable=False),
    # The site's, since two of the seller's coupons can share one. Empty where a person did the work.
    Column("label", Text, nullable=False),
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
    Column("at", Moment, nullable=False, index=True),
    Column("step", Text, nullable=False),
    Column("action", Text, nullable=False),
    Column("detail", Text, nullable=False),
)

screenshots = Table(
    "screenshots",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("ticket_id", Text, ForeignKey(tickets.c.ticket_id), nullable=False, index=True),
    Column("at", Moment, nullable=False, index=True),
    Column("step", Text, nullable=False),
    Column("jpeg", LargeBinary, nullable=False),
)

# What people decided. It is never pruned.
decisions = Table(
    "decisions",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("ticket_id", Text, ForeignKey(tickets.c.ticket_id), index=True),  # None for a pause.
    Column("at", Moment, nullable=False),
    Column("actor", Text, nullable=False),
    Column("action", Text, nullable=False),
    Column("detail", Text, nullable=False),
)

pauses = Table(
    "pauses",
    metadata,
    Column("scope", Text, primary_key=True),
    Column("name", Text, primary_key=True),
    Column("at", Moment, nullable=False),
    Column("actor", Text, nullable=False),
    Column("note", Text, nullable=False),
)

daily_writes = Table(
    "daily_writes",
    metadata,
    Column("vendor", Text, primary_key=True),
    Column("site", Text, primary_key=True),
    Column("day", Text, primary_key=True),
    Column("writes", Integer, nullable=False),
)

vendor_turns = Table(
    "vendor_turns",
    metadata,
    Column("vendor", Text, primary_key=True),
    Column("turn", Float, nullable=False),  # When the last attempt was let start, in seconds since 1970.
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
