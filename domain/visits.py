"""Which of the cars that a search found is the ticket's."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from domain.errors import Stop
from domain.outcome import Reason
from domain.plate import is_near, mask
from domain.stamps import Stamp

# A seller's entry time comes from the customer or another clock.
SAME_ENTRY = timedelta(minutes=15)
SAME_STAY = timedelta(hours=3)


@dataclass(frozen=True)
class Visit:
    plate: str
    entered: Stamp | None = None
    left: bool = False


def choose_visit(visits: Sequence[Visit], plate: str, entered_at: datetime | None) -> int:
    """The index of the one visit that the ticket can mean."""
    ours = {index: visit for index, visit in enumerate(visits) if visit.plate == plate}
    if not ours:
        if near := [visit.plate for visit in visits if is_near(plate, visit.plate)]:
            raise Stop(Reason.NEAR_PLATE, f"The plate is not listed, but a near one is: {mask(near[0])}.")
        raise Stop(Reason.CAR_NOT_FOUND, "The site does not list this car.")
    if entered_at:
        ours = _entered_around(ours, entered_at)
        if not ours:
            raise Stop(Reason.UNCLEAR_VISIT, "The car is listed, but not with the ticket's entry time.")
    parked = [index for index, visit in ours.items() if not visit.left]
    if not parked:
        raise Stop(Reason.CAR_LEFT, "The site shows that the car has left.")
    if len(parked) > 1:
        raise Stop(Reason.UNCLEAR_VISIT, f"The site lists {len(parked)} visits of this car.")
    return parked[0]


def _entered_around(visits: dict[int, Visit], moment: datetime) -> dict[int, Visit]:
    close, possible = {}, {}
    for index, visit in visits.items():
        stamp = visit.entered
        if stamp and stamp.distance(moment) <= SAME_ENTRY:
            close[index] = visit
        if (
            not (stamp and stamp.dated)
            or stamp.start.date() == moment.date()
            or stamp.distance(moment) <= SAME_STAY
        ):
            possible[index] = visit
    return close or possible
