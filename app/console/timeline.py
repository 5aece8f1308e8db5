"""A ticket's story, short enough to read: a hundred tries that ended alike are one line."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime

from app.console.case import Case
from app.store.timeline import Entry
from domain.outcome import Reason


@dataclass
class Line:
    first: Entry
    last_at: datetime
    count: int = 0
    details: dict[str, None] = field(default_factory=dict)  # An ordered set.
    screenshots: list[int] = field(default_factory=list)


def lines_of(case: Case, stored: Sequence[Entry]) -> list[Line]:
    ticket = case.ticket
    entries = [Entry(at=ticket.received_at, step="", action="received", detail=ticket.error or ""), *stored]
    entries += [Entry(at=send.sent_at, step="discount", action="sent") for send in case.sends]
    # Events are pruned, and the outcome is not.
    if ticket.concluded_at and not any(entry.action == ticket.reason_code for entry in stored):
        entries.append(Entry(at=ticket.concluded_at, step="", action=ticket.reason_code or ""))
    lines: list[Line] = []
    since_decision: dict[tuple[str, str], Line] = {}
    for entry in sorted(entries, key=lambda entry: entry.at):
        if entry.actor:
            since_decision.clear()
        line = since_decision.get((entry.step, entry.action))
        if entry.screenshot and (shown := _line_shown_by(entry, lines)):
            shown.screenshots.append(entry.screenshot)
            continue
        if line is None or entry.action == "sent":
            lines.append(line := Line(entry, entry.at))
            since_decision[entry.step, entry.action] = line
        line.count, line.last_at = line.count + 1, entry.at
        line.screenshots += filter(None, [entry.screenshot])
        if entry.detail:
            line.details[entry.detail] = None
    return lines


def _line_shown_by(screenshot: Entry, lines: list[Line]) -> Line | None:
    """Screenshots are stored when the attempt ends, and belong with their step's repair or failure."""
    fitting = (line for line in lines if line.first.step == screenshot.step)
    repairs_and_ends = [line for line in fitting if line.first.action in ("healed", *Reason)]
    return max(repairs_and_ends, key=lambda line: line.last_at, default=None)
