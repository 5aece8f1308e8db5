"""The compare and analyze agents. They read evidence, and touch nothing."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import TYPE_CHECKING, TypeVar

from pydantic import BaseModel, Field

from agents.guards.limits import ModelFault, Prose
from domain.diagnosis import Diagnosis, Difference, Kind

if TYPE_CHECKING:
    from agents.guards.counsel import Counsel

Reply = TypeVar("Reply", bound=BaseModel)


class Explanation(BaseModel):
    """Gives the explanation for the reviewer."""

    explanation: Prose = Field(min_length=1, max_length=1500, description="At most four sentences.")


class Finding(BaseModel):
    """Names the cause."""

    kind: Kind
    confidence: float = Field(ge=0, le=1, description="From 0 to 1.")
    summary: Prose = Field(min_length=1, max_length=600, description="One or two sentences.")


class Patch(BaseModel):
    """Gives the diff."""

    diff: str = Field(max_length=50_000, pattern="^[^\\x00]*$", description="A unified diff, or nothing.")


class ModelConsultant:
    def __init__(self, counsel: Callable[[], Awaitable["Counsel"]]) -> None:
        """`counsel` is called at the first question, since few attempts have one and its imports take seconds."""
        self._make_counsel = counsel
        self._counsel: Counsel | None = None

    async def explain(self, differences: Sequence[Difference], evidence: str) -> str | None:
        reply = await self._ask("compare", f"{_listed(differences)}\nEvidence:\n{evidence}", Explanation)
        return reply.explanation if reply else None

    async def diagnose(self, evidence: str, earlier: Sequence[Diagnosis]) -> Diagnosis | None:
        guesses = "\n".join(f"- {each.kind}, {each.confidence}: {each.summary}" for each in earlier)
        reply = await self._ask("analyze", f"Evidence:\n{evidence}\nGuesses so far:\n{guesses}", Finding)
        return Diagnosis(**reply.model_dump()) if reply else None

    async def patch(self, differences: Sequence[Difference], files: Mapping[str, str]) -> str | None:
        shown = "\n".join(f'<file name="{name}">\n{text}\n</file>' for name, text in files.items())
        reply = await self._ask("patch", f"{_listed(differences)}\n{shown}", Patch)
        return reply.diff if reply and reply.diff else None

    async def _ask(self, agent: str, brief: str, reply_type: type[Reply]) -> Reply | None:
        counsel = self._counsel = self._counsel or await self._make_counsel()
        try:
            return await counsel.ask(agent, counsel.job.redact(brief), reply_type)
        except ModelFault:
            return None  # The guard has left its event.


def _listed(differences: Sequence[Difference]) -> str:
    return "\n".join(
        ["Differences:", *(f"- {d.step}, {d.what}: {d.before} -> {d.after}" for d in differences)]
    )
