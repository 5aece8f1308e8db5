"""What a model may use up. This module imports no model's library."""

from dataclasses import dataclass
from typing import Annotated, Protocol

from pydantic import AfterValidator

from domain.errors import Stop
from domain.outcome import Reason
from tools.job import Job

CONTEXT_SHARE = 0.7
# A model's own words, which will be stored and shown.
Prose = Annotated[str, AfterValidator(lambda text: "".join(filter(str.isprintable, " ".join(text.split()))))]


@dataclass(frozen=True)
class ModelLimits:
    calls: int  # Requests of one agent, those that failed too.
    run_usd: float
    day_usd: float
    reply_seconds: float
    tool_seconds: float
    run_seconds: float  # Of all the step agents of one attempt.
    context_tokens: int | None  # None: what the model's profile says.
    price: tuple[float, float] | None  # USD for a million tokens in and out. None: the published price.


class Purse(Protocol):
    """The day's spending, shared by every process."""

    async def spent_today(self) -> float: ...

    async def spend(self, usd: float) -> None: ...


class ModelFault(Stop):
    """A guard ended the agent. It says nothing about the site."""

    def __init__(self, job: Job, guard: str, message: str) -> None:
        super().__init__(Reason.AGENT_FAULT, message)
        self.guard = guard
        job.note(guard, message)
