"""The schema of the first release. It is frozen: a change to the tables is a new revision."""

from alembic import op
from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    DateTime,
    Float,
    ForeignKey,
    Integer,
    LargeBinary,
    Text,
    text,
)

revision = "0001"
down_revision = None

Serial = BigInteger().with_variant(Integer, "sqlite")


def upgrade() -> None:
    _tickets()
    _ledger()
    _sites()
    _proposals()
    _models()
    _service()
    _console()


def _index(name: str, table: str, *columns: str, where: str | None = None, unique: bool = False) -> None:
    condition = text(where) if where else None
    op.create_index(name, table, columns, unique=unique, sqlite_where=condition, postgresql_where=condition)


def _tickets() -> None:
    op.create_table(
        "tickets",
        Column("ticket_id", Text, primary_key=True),
        Column("vendor", Text, nullable=False),
        Column("site", Text, nullable=False),
        Column("coupon", Text, nullable=False),
        Column("plate", Text),
        Column("plate_last4", Text),
        Column("car", Text, nullable=False),
        Column("details", JSON, nullable=False),
        Column("received_at", DateTime, nullable=False),
        Column("deadline", DateTime, nullable=False),
        Column("cancel_requested", Boolean, nullable=False),
        Column("quiet_until", DateTime),
        Column("lease", Text),
        Column("lease_account", Text),
        Column("lease_worker", Text),
        Column("lease_until", DateTime),
        Column("attempts", Integer, nullable=False),
        Column("outcome", Text),
        Column("final", Boolean, nullable=False),
        Column("reason_code", Text),
        Column("reason", Text),
        Column("applied_quantity", Integer, nullable=False),
        Column("concluded_at", DateTime),
        Column("next_attempt_at", DateTime),
        Column("diagnosis", JSON),
        Column("proposal", Text),
        Column("model_calls", Integer, nullable=False),
        Column("cost_usd", Float, nullable=False),
        Column("seconds", Float, nullable=False),
        Column("review", Text),
        Column("recheck_at", DateTime),
        Column("callback_at", DateTime),
        Column("tell_at", DateTime),
    )
    _index("one_ticket_at_a_car", "tickets", "car", where="lease IS NOT NULL", unique=True)
    _index(
        "one_ticket_at_an_account", "tickets", "lease_account", where="lease_account IS NOT NULL", unique=True
    )
    _index("tickets_by_age", "tickets", "received_at", "ticket_id")
    _index("tickets_by_callback_at", "tickets", "callback_at", where="callback_at IS NOT NULL")
    _index("tickets_by_outcome", "tickets", "outcome", "received_at", "ticket_id")
    _index("tickets_by_plate_last4", "tickets", "plate_last4", where="plate_last4 IS NOT NULL")
    _index("tickets_by_reason", "tickets", "reason_code", "received_at", "ticket_id")
    _index("tickets_by_recheck_at", "tickets", "recheck_at", where="recheck_at IS NOT NULL")
    _index("tickets_by_site", "tickets", "site", "received_at", "ticket_id")
    _index("tickets_by_tell_at", "tickets", "tell_at", where="tell_at IS NOT NULL")
    _index("tickets_by_vendor", "tickets", "vendor", "received_at", "ticket_id")
    _index("tickets_by_vendor_outcome", "tickets", "vendor", "outcome", "received_at", "ticket_id")
    _index(
        "tickets_due",
        "tickets",
        "vendor",
        "site",
        "next_attempt_at",
        "attempts",
        where="next_attempt_at IS NOT NULL",
    )
    _index("tickets_open", "tickets", "deadline", where="NOT final")
    _index("tickets_to_review", "tickets", "received_at", "ticket_id", where="review IS NOT NULL")
    _index("tickets_with_cost", "tickets", "received_at", "cost_usd", where="cost_usd > 0")
    _index("tickets_with_plates", "tickets", "concluded_at", where="plate IS NOT NULL")


def _ledger() -> None:
    op.create_table(
        "intents",
        Column("id", Serial, primary_key=True),
        Column("ticket_id", Text, ForeignKey("tickets.ticket_id"), nullable=False, index=True),
        Column("car", Text, nullable=False),
        Column("unit", Integer, nullable=False),
        Column("units", Integer, nullable=False),
        Column("visit", Text, nullable=False),
        Column("keys_before", JSON, nullable=False),
        Column("state", Text, nullable=False),
        Column("opened_at", DateTime, nullable=False),
        Column("sent_at", DateTime),
    )
    _index(
        "one_send_a_unit",
        "intents",
        "ticket_id",
        "unit",
        where="state IN ('open', 'sent', 'verified')",
        unique=True,
    )
    _index("one_unresolved_intent_a_car", "intents", "car", where="state IN ('open', 'sent')", unique=True)
    op.create_table(
        "credits",
        Column("id", Serial, primary_key=True),
        Column("ticket_id", Text, ForeignKey("tickets.ticket_id"), nullable=False),
        Column("car", Text, nullable=False, index=True),
        Column("coupon", Text, nullable=False),
        Column("label", Text, nullable=False),
        Column("visit", Text, nullable=False),
        Column("row_key", Text, nullable=False),
        Column("sent", Boolean, nullable=False),
        Column("at", DateTime, nullable=False),
    )
    op.create_table(
        "events",
        Column("id", Serial, primary_key=True),
        Column("ticket_id", Text, ForeignKey("tickets.ticket_id"), nullable=False, index=True),
        Column("at", DateTime, nullable=False, index=True),
        Column("step", Text, nullable=False),
        Column("action", Text, nullable=False),
        Column("detail", Text, nullable=False),
    )
    op.create_table(
        "screenshots",
        Column("id", Serial, primary_key=True),
        Column("ticket_id", Text, ForeignKey("tickets.ticket_id"), nullable=False, index=True),
        Column("at", DateTime, nullable=False, index=True),
        Column("step", Text, nullable=False),
        Column("jpeg", LargeBinary, nullable=False),
    )
    op.create_table(
        "decisions",
        Column("id", Serial, primary_key=True),
        Column("ticket_id", Text, ForeignKey("tickets.ticket_id"), index=True),
        Column("at", DateTime, nullable=False),
        Column("actor", Text, nullable=False),
        Column("action", Text, nullable=False),
        Column("detail", Text, nullable=False),
    )


def _sites() -> None:
    op.create_table(
        "pauses",
        Column("scope", Text, primary_key=True),
        Column("name", Text, primary_key=True),
        Column("at", DateTime, nullable=False),
        Column("actor", Text, nullable=False),
        Column("note", Text, nullable=False),
    )
    op.create_table(
        "daily_writes",
        Column("vendor", Text, primary_key=True),
        Column("site", Text, primary_key=True),
        Column("day", Text, primary_key=True),
        Column("writes", Integer, nullable=False),
    )
    op.create_table(
        "vendor_turns",
        Column("vendor", Text, primary_key=True),
        Column("turn", Float, nullable=False),
    )
    op.create_table(
        "overlays",
        Column("vendor", Text, primary_key=True),
        Column("digest", Text, primary_key=True),
        Column("step", Text, primary_key=True),
        Column("site", Text, primary_key=True),
        Column("shared", Boolean, nullable=False),
        Column("script", JSON, nullable=False),
        Column("learned_at", DateTime, nullable=False),
    )
    op.create_table(
        "stopped_accounts",
        Column("account", Text, primary_key=True),
        Column("salt", Text, nullable=False),
        Column("mark", Text, nullable=False),
        Column("stopped_at", DateTime, nullable=False),
    )


def _proposals() -> None:
    op.create_table(
        "proposals",
        Column("id", Text, primary_key=True),
        Column("vendor", Text, nullable=False, index=True),
        Column("digest", Text, nullable=False),
        Column("state", Text, nullable=False),
        Column("change", JSON, nullable=False),
        Column("explanation", Text),
        Column("batch_diff", Text),
        Column("diff", Text, nullable=False),
        Column("folder", Text, nullable=False),
        Column("link", Text, nullable=False),
        Column("opened_at", DateTime, nullable=False),
        Column("revision", Integer, nullable=False),
        Column("sent", JSON, nullable=False),
        Column("sent_change", JSON),
        Column("retry_at", DateTime),
        Column("last_error", Text),
    )
    _index("one_open_proposal_a_vendor", "proposals", "vendor", where="state = 'open'", unique=True)
    op.create_table("proposal_turns", Column("vendor", Text, primary_key=True))
    op.create_table(
        "sightings",
        Column("vendor", Text, primary_key=True),
        Column("mark", Text, primary_key=True),
        Column("at", DateTime, nullable=False),
    )
    op.create_table(
        "incidents",
        Column("id", Text, primary_key=True),
        Column("vendor", Text, nullable=False),
        Column("kind", Text, nullable=False),
        Column("reason", Text, nullable=False),
        Column("summary", Text, nullable=False),
        Column("first_at", DateTime, nullable=False),
        Column("last_at", DateTime, nullable=False, index=True),
    )
    _index("incidents_by_cause", "incidents", "vendor", "reason", "last_at")
    op.create_table(
        "incident_tickets",
        Column("ticket_id", Text, ForeignKey("tickets.ticket_id", ondelete="CASCADE"), primary_key=True),
        Column(
            "incident_id", Text, ForeignKey("incidents.id", ondelete="CASCADE"), nullable=False, index=True
        ),
    )


def _models() -> None:
    op.create_table(
        "repair_turns",
        Column("vendor", Text, primary_key=True),
        Column("holder", Text, nullable=False),
        Column("worker", Text, nullable=False),
        Column("until", DateTime, nullable=False),
    )
    op.create_table(
        "model_repairs",
        Column("ticket_id", Text, primary_key=True),
        Column("vendor", Text, nullable=False),
        Column("site", Text, nullable=False),
        Column("digest", Text, nullable=False),
        Column("failed", Boolean, nullable=False),
        Column("at", DateTime, nullable=False),
    )
    _index("model_repairs_by_site", "model_repairs", "vendor", "site")
    op.create_table(
        "model_spending",
        Column("day", Text, primary_key=True),
        Column("usd", Float, nullable=False),
    )


def _service() -> None:
    op.create_table(
        "workers",
        Column("worker", Text, primary_key=True),
        Column("seen_at", DateTime, nullable=False),
        Column("browsers", Integer, nullable=False),
        Column("browser_limit", Integer, nullable=False),
        Column("problems", JSON, nullable=False),
    )
    op.create_table(
        "alerts",
        Column("digest", Text, primary_key=True),
        Column("received_at", DateTime, nullable=False, index=True),
        Column("title", Text, nullable=False),
        Column("transition", Text, nullable=False),
        Column("carried", Integer, nullable=False),
    )
    op.create_table(
        "log_reading",
        Column("id", Integer, primary_key=True, autoincrement=False),
        Column("since", DateTime, nullable=False),
        Column("alerted_at", DateTime, nullable=False),
        Column("due_at", DateTime),
        Column("error", Text),
    )
    op.create_table(
        "told_incidents",
        Column("incident_id", Text, primary_key=True),
        Column("retry_at", DateTime),
    )
    op.create_table(
        "health_probe",
        Column("id", Integer, primary_key=True, autoincrement=False),
        Column("at", DateTime, nullable=False),
    )


def _console() -> None:
    op.create_table(
        "operators",
        Column("name", Text, primary_key=True),
        Column("password_hash", Text, nullable=False),
        Column("created_at", DateTime, nullable=False),
    )
    op.create_table(
        "operator_sessions",
        Column("digest", Text, primary_key=True),
        Column("name", Text, ForeignKey("operators.name", ondelete="CASCADE"), nullable=False),
        Column("expires_at", DateTime, nullable=False),
    )
    op.create_table(
        "uploads",
        Column("id", Serial, primary_key=True),
        Column("file_name", Text, nullable=False),
        Column("operator", Text, nullable=False),
        Column("at", DateTime, nullable=False),
        Column("total", Integer, nullable=False),
        Column("added", Integer, nullable=False),
    )
    op.create_table(
        "upload_tickets",
        Column("upload_id", Serial, ForeignKey("uploads.id", ondelete="CASCADE"), primary_key=True),
        Column("place", Integer, primary_key=True),
        Column(
            "ticket_id", Text, ForeignKey("tickets.ticket_id", ondelete="CASCADE"), nullable=False, index=True
        ),
    )
