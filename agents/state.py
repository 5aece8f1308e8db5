"""What the graph's nodes hand to one another, and route by."""

from typing import Any

from pydantic import BaseModel, SkipValidation

from domain.diagnosis import Diagnosis, Difference
from domain.history import Row
from domain.outcome import Verdict
from tools.portal import Answer

Update = dict[str, Any]


class State(BaseModel):
    visit: str = ""  # Tells this stay of the car from its others.
    rows: SkipValidation[list[Row]] = []
    rows_are_fresh: bool = False  # Read since the last send.
    answer: SkipValidation[Answer | None] = None
    restart: bool = False  # Begin again at login, in a new session or by the next way.
    logged_out: bool = False
    unlisted: bool = False  # The way before this one listed no car at all.
    restarts: int = 0
    resends: int = 0
    verdict: SkipValidation[Verdict | None] = None

    differences: list[Difference] = []
    diagnosis: Diagnosis | None = None
    analyses: int = 0
    analysis_seconds: float = 0.0
    proposal: str | None = None
