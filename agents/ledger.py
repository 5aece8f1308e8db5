"""What the graph needs of the intent ledger, for the one ticket that it holds."""

from collections.abc import Sequence
from typing import Protocol

from domain.history import Row
from domain.intent import IntentState, Standing
from domain.outcome import Verdict


class Ledger(Protocol):
    @property
    def standing(self) -> Standing: ...

    async def open_intent(self, *, units: int, visit: str, keys_before: list[str]) -> None:
        """Raises `Stop` if the ticket may not be sent now: lease, cancellation, pause, deadline, caps."""

    async def mark_sent(self) -> None:
        """Checks the same again. When it returns, the mark is on disk."""

    def settle(self, state: IntentState) -> None:
        """Ends the open or sent intent. It is stored with the next change; a crash before that only rereads."""

    def credit(self, rows: Sequence[Row], *, visit: str, sent: bool) -> None:
        """Gives rows to this ticket. Stored with the next change."""

    async def conclude(self, verdict: Verdict) -> None:
        """Stores the outcome and lets go of the car."""
