"""A search that lists no car at all: the car is not in, or a field was renamed. Only the page can tell."""

from domain.diagnosis import Difference, Kind
from domain.errors import Lost, Stop
from domain.outcome import Reason
from tools.job import Job, Mode

_DISPROVED = "empty_search_disproved"
_WHY = "it lists no car where the page does"
_BROKEN = Difference(kind=Kind.API_CHANGED, step="search", what="call broken", before="cars", after=_WHY)


def doubted(job: Job, miss: Stop) -> Stop:
    """`Lost` sends the ticket on to the browser. A second look knows already that the car is in."""
    if any(event.action == _DISPROVED for event in job.events):
        job.missing.append(_BROKEN)
        return Lost(f"The search no longer works: {_WHY}.", missing="search", reason=Reason.API_CHANGED)
    if job.mode is Mode.RECOVER and job.baseline.has_browser_steps(job.ticket.site):
        return Lost(str(miss), missing="search", reason=miss.reason)
    return miss


def note_found_by_page(job: Job) -> None:
    job.note(_DISPROVED, "The page lists the car that the API's search did not.")
    job.missing.append(_BROKEN)
