"""What the graph needs of the place where proposals are kept."""

from collections.abc import Mapping
from contextlib import AbstractAsyncContextManager
from typing import Protocol

from baselines.change import Change
from tools.job import Job


class Proposer(Protocol):
    async def covering(self, job: Job, change: Change) -> str | None:
        """The link of the proposal that holds all of this change already."""

    def turn(self, job: Job) -> AbstractAsyncContextManager[None]:
        """Of the tickets that meet a change together, one looks again, and the others find it proposed."""

    async def seen_before(self, job: Job, change: Change) -> bool:
        """Has another walk seen all of it lately? This sighting is kept for the next."""

    async def batch_files(self, job: Job) -> Mapping[str, str]:
        """The batch's files that the baseline names. Empty if they cannot be had at once."""

    async def propose(
        self, job: Job, change: Change, *, explanation: str | None = None, batch_diff: str | None = None
    ) -> str:
        """Opens the vendor's proposal, or adds to it, and gives its link. The two texts are a model's."""
