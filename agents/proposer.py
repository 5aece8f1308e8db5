"""What the graph needs of the place where proposals are kept."""

from collections.abc import Sequence
from typing import Protocol

from domain.diagnosis import Diagnosis, Difference
from tools.job import Job


class Proposer(Protocol):
    async def covering(self, job: Job, differences: Sequence[Difference]) -> str | None:
        """The link of the proposal that holds all these differences already."""

    async def propose(self, job: Job, diagnosis: Diagnosis, differences: Sequence[Difference]) -> str:
        """Opens the vendor's proposal, or adds to it, and gives its link."""
