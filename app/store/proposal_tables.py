"""Proposals, and the incidents that group tickets by cause."""

from sqlalchemy import JSON, Column, ForeignKey, Index, Integer, Table, Text

from app.store.tables import Moment, metadata, tickets, unique_where

proposals = Table(
    "proposals",
    metadata,
    Column("id", Text, primary_key=True),  # Also its incident's.
    Column("vendor", Text, nullable=False, index=True),
    Column("digest", Text, nullable=False),  # Of the baseline that it was opened against.
    Column("state", Text, nullable=False),
    Column("change", JSON, nullable=False),
    Column("explanation", Text),
    Column("batch_diff", Text),
    Column("diff", Text, nullable=False),
    Column("folder", Text, nullable=False),
    Column("link", Text, nullable=False),  # The folder, until there is a PR.
    Column("opened_at", Moment, nullable=False),
    Column("revision", Integer, nullable=False),
    Column("sent", JSON, nullable=False),  # Its PRs, by repository.
    Column("sent_change", JSON(none_as_null=True)),  # What a reviewer who ends the PR has seen.
    Column("retry_at", Moment),  # When GitHub's rate limit ends.
    Column("last_error", Text),
    unique_where("one_open_proposal_a_vendor", "vendor", condition="state = 'open'"),
)

# Writing a vendor's row makes workers take turns at its proposals.
proposal_turns = Table("proposal_turns", metadata, Column("vendor", Text, primary_key=True))

# Differences that one walk saw and no look could confirm.
sightings = Table(
    "sightings",
    metadata,
    Column("vendor", Text, primary_key=True),
    Column("mark", Text, primary_key=True),
    Column("at", Moment, nullable=False),
)

incidents = Table(
    "incidents",
    metadata,
    Column("id", Text, primary_key=True),
    Column("vendor", Text, nullable=False),
    Column("kind", Text, nullable=False),
    Column("reason", Text, nullable=False),  # Empty for a change, which has a proposal instead.
    Column("summary", Text, nullable=False),
    Column("first_at", Moment, nullable=False),
    Column("last_at", Moment, nullable=False, index=True),
    Index("incidents_by_cause", "vendor", "reason", "last_at"),
)

incident_tickets = Table(
    "incident_tickets",
    metadata,
    Column("ticket_id", Text, ForeignKey(tickets.c.ticket_id, ondelete="CASCADE"), primary_key=True),
    Column("incident_id", Text, ForeignKey(incidents.c.id, ondelete="CASCADE"), nullable=False, index=True),
)
