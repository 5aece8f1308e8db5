"""Why a ticket failed in the batch."""

from collections.abc import Iterable
from enum import StrEnum
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

Step = Literal["login", "search", "discount", "check"]
STEPS: tuple[Step, ...] = ("login", "search", "discount", "check")
CONFIDENT = 0.5


class Kind(StrEnum):
    NO_CHANGE = "no_change"
    PAGE_CHANGED = "page_changed"
    API_CHANGED = "api_changed"
    POLICY_CHANGED = "policy_changed"
    ACCOUNT_PROBLEM = "account_problem"
    BUSINESS_RULE = "business_rule"
    BATCH_FAULT = "batch_fault"
    TRANSIENT = "transient"
    AGENT_FAULT = "agent_fault"

    @property
    def is_change(self) -> bool:
        return self in (Kind.PAGE_CHANGED, Kind.API_CHANGED, Kind.POLICY_CHANGED)


class Difference(BaseModel):
    """One way in which the live site departs from the baseline. Code computes it, and it holds no values."""

    model_config = ConfigDict(frozen=True)

    kind: Kind
    step: Step
    what: str
    before: str | None = None
    after: str | None = None

    @property
    def subject(self) -> str:
        """What in the baseline it is about. Sites that found different repairs for it still share this."""
        return f"{self.step}\n{self.what}\n{self.before or self.after}"


class Diagnosis(BaseModel):
    kind: Kind
    confidence: float = Field(ge=0, le=1)
    summary: str

    @property
    def confirms_change(self) -> bool:
        return self.kind.is_change and self.confidence > CONFIDENT


def weightiest(differences: Iterable[Difference]) -> Kind:
    """A new rule also changes the page, and a new page also moves calls, so the first is the cause."""
    kinds = {each.kind for each in differences}
    by_weight = (Kind.POLICY_CHANGED, Kind.PAGE_CHANGED, Kind.API_CHANGED)
    return next((kind for kind in by_weight if kind in kinds), Kind.NO_CHANGE)
