"""What happened during an attempt, in order. Every guard that fires leaves one."""

from dataclasses import dataclass, field
from datetime import UTC, datetime


@dataclass(frozen=True)
class Event:
    step: str
    action: str  # A stable name, such as `healed` or `request_blocked`.
    detail: str = ""  # Already redacted.
    at: datetime = field(default_factory=lambda: datetime.now(UTC))
