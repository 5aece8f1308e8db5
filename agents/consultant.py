"""What the steps after `check` may ask of a model. None of it touches a browser."""

from collections.abc import Mapping, Sequence
from typing import Protocol

from domain.diagnosis import Diagnosis, Difference


class Consultant(Protocol):
    """Each method gives None when the model cannot help, having noted why. What is passed in is redacted."""

    async def explain(self, differences: Sequence[Difference], evidence: str) -> str | None:
        """The compare agent: what the differences that code computed mean, for a reviewer."""

    async def diagnose(self, evidence: str, earlier: Sequence[Diagnosis]) -> Diagnosis | None:
        """The analyze agent."""

    async def patch(self, differences: Sequence[Difference], files: Mapping[str, str]) -> str | None:
        """A unified diff that brings the batch's files up to date. The caller checks it."""
