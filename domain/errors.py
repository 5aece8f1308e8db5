"""The ways in which work stops early."""

from pydantic import ValidationError

from domain.outcome import Reason


class BadInput(Exception):
    """A file or setting is wrong. The message is one line that names the cause."""


class Stop(Exception):
    """This attempt is over, for a reason that decides the ticket's outcome."""

    def __init__(self, reason: Reason, message: str, *, landed: int = 0) -> None:
        super().__init__(message)
        self.reason = reason
        self.landed = landed  # Units of an unsettled write that the site shows.


class Lost(Stop):
    """The site no longer fits the baseline, and this way of driving it cannot follow."""

    def __init__(self, message: str, *, missing: str, reason: Reason = Reason.PAGE_CHANGED) -> None:
        super().__init__(reason, message)
        self.missing = missing


class SessionExpired(Stop):
    def __init__(self) -> None:
        super().__init__(Reason.SESSION_LOST, "The site keeps ending the session.")


class Requeue(Exception):
    """Another ticket holds what this one needs. Let go of everything and come back; it is not an attempt."""


def explain(error: ValidationError) -> str:
    """Places and causes on one line. Inputs are left out, because they can be secrets."""
    faults = []
    for fault in error.errors():
        place = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in fault["loc"])
        cause = {
            "extra_forbidden": "unknown field; remove it or correct its spelling",
            "missing": "missing; add it",
        }.get(fault["type"], fault["msg"].removeprefix("Value error, "))
        faults.append(f"{place.lstrip('.')}: {cause}" if place else cause)
    return "; ".join(faults)
