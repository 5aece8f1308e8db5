"""What the graph asks of a portal, whether it is driven by a browser or over HTTP."""

from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from typing import Protocol

from domain.history import Row
from domain.outcome import Reason
from domain.visits import Visit
from tools.job import Job


@dataclass(frozen=True)
class Answer:
    """What the site said to the write. It can refuse one, and never proves one."""

    refusal: Reason | None = None
    logged_out: bool = False
    mendable: bool = False  # It refused for want of something that the next write will carry, such as a memo.
    asks_first: bool = False  # It only asked whether to apply.
    said: str = ""


class Portal(Protocol):
    """Methods raise `Stop`; `Lost` where the site no longer fits; `SessionExpired` to be logged in again.

    They note what they see in the job's `walked` (or `walked_api`) and `finished`.
    """

    @property
    def takes_quantity(self) -> bool:
        """Can one write be for several units (`job.units`)?"""

    async def login(self, *, again: bool = False) -> None:
        """Uses the kept session, unless told to log in again."""

    async def search(self) -> Visit:
        """Selects the ticket's car, asking the server afresh."""

    async def read(self) -> list[Row]:
        """Our live rows of the ticket's coupon on the selected car. An empty list is proven empty."""

    async def find_coupon(self) -> None:
        """Goes as far as seeing the coupon on offer, and sends no write."""

    async def discount(self, mark_sent: Callable[[], Awaitable[None]], *, repeat: bool) -> Answer:
        """Applies the coupon through the gate. `repeat` says that the car has one already, as we know."""


# One way of reaching a portal: its API, a browser, or a browser with a model's help.
Way = Callable[[Job], AbstractAsyncContextManager[Portal]]
