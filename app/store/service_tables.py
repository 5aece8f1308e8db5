"""What only the running service keeps: its workers, its alerts, and what it has told people."""

from sqlalchemy import JSON, Column, Integer, Table, Text

from app.store.tables import Moment, metadata

workers = Table(
    "workers",
    metadata,
    Column("worker", Text, primary_key=True),
    Column("seen_at", Moment, nullable=False),
    Column("browsers", Integer, nullable=False),
    Column("browser_limit", Integer, nullable=False),
    Column("problems", JSON, nullable=False),  # Its files that are broken.
)

alerts = Table(
    "alerts",
    metadata,
    Column("digest", Text, primary_key=True),
    Column("received_at", Moment, nullable=False, index=True),
    Column("title", Text, nullable=False),
    Column("transition", Text, nullable=False),
    Column("carried", Integer, nullable=False),
)

# One row. All alerts share one reading of the logs, since Datadog limits searches by the hour.
log_reading = Table(
    "log_reading",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("since", Moment, nullable=False),
    Column("alerted_at", Moment, nullable=False),
    Column("due_at", Moment),
    Column("error", Text),
)

told_incidents = Table(
    "told_incidents",
    metadata,
    Column("incident_id", Text, primary_key=True),
    Column("retry_at", Moment),  # None once the message was taken.
)

# `/healthz` writes here, since a full disk can still be read.
health_probe = Table(
    "health_probe",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("at", Moment, nullable=False),
)
