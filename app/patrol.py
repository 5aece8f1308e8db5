"""`parkmend patrol`: a read-only comparison of every site with its baseline."""

from collections.abc import Callable, Sequence

from agents.patrol import Record
from app.workshop import Workshop


async def patrol_all(
    workshop: Workshop, only: Sequence[str] = (), report: Callable[[Record], None] = lambda _: None
) -> list[Record]:
    """One record for each site, or for those that `only` names as VENDOR or VENDOR/SITE."""
    raise NotImplementedError
