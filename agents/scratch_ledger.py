"""A ledger in memory, for walks that are no ticket: a capture, a patrol, a dry run."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime

from domain.history import Row
from domain.intent import Intent, IntentState, Standing
from domain.outcome import Verdict


class ScratchLedger:
    def __init__(self, standing: Standing | None = None) -> None:
        self.standing = standing or Standing(received_at=datetime.now(UTC))
        self._open: Intent | None = None

    async def open_intent(self, *, units: int, visit: str, keys_before: list[str]) -> None:
        self._open = Intent(0, units, visit, keys_before)

    async def mark_sent(self) -> None:
        self.standing = replace(self.standing, unproven=self._open)

    def settle(self, state: IntentState) -> None:
        self.standing = replace(self.standing, unproven=None)

    def credit(self, rows: Sequence[Row], *, visit: str, sent: bool) -> None:
        self.standing = self.standing.with_credit(len(rows), sent=sent)

    async def conclude(self, verdict: Verdict) -> None:
        """There is no ticket to end."""
