"""One attempt at one ticket: what it is given, and what it sees on the way."""

import re
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from datetime import date, datetime
from enum import Enum, auto
from functools import cached_property
from zoneinfo import ZoneInfo

from baselines.actions import PLACEHOLDER
from baselines.recorded import Recording, Script
from baselines.schema import Baseline, Coupon, Site
from domain.account import Account
from domain.diagnosis import Difference, Step
from domain.errors import Stop
from domain.events import Event
from domain.labels import tidy, whole
from domain.outcome import Reason
from domain.plate import replace_plates
from domain.stamps import without_stamps
from domain.ticket import Ticket
from tools.redaction import Redactor

# Opens a span of a kind (`step`, `tool`, `model`) and a name. What is put in the dict becomes its tags.
Tracer = Callable[[str, str], AbstractContextManager[dict[str, object]]]
MAX_DETAIL = 600


class Mode(Enum):
    RECOVER = auto()
    REHEARSE = auto()  # Finds the car and the coupon, and never clicks the coupon.
    CAPTURE = auto()  # Trusts the hand-written steps, repairs nothing, and records all.


@contextmanager
def untraced(kind: str, name: str) -> Iterator[dict[str, object]]:
    yield {}


@dataclass
class Job:
    ticket: Ticket
    baseline: Baseline
    account: Account
    coupon: Coupon
    mode: Mode = Mode.RECOVER
    overlays: dict[Step, Script] = field(default_factory=dict)
    siblings: dict[Step, Script] = field(default_factory=dict)  # Overlays of the vendor's other sites.
    span: Tracer = untraced
    received_at: datetime | None = None  # When the ticket was stored.

    step: str = "start"
    events: list[Event] = field(default_factory=list)
    walked: dict[Step, Script] = field(default_factory=dict)  # Browser steps as they went, finished or not.
    walked_api: dict[Step, Recording] = field(default_factory=dict)
    finished: set[Step] = field(default_factory=set)
    failed_overlays: set[Step] = field(default_factory=set)
    missing: list[Difference] = field(default_factory=list)  # What the baseline names and was not found.
    screenshots: list[tuple[str, bytes]] = field(default_factory=list)  # Step and masked JPEG.
    model_calls: int = 0
    cost_usd: float = 0.0

    def __post_init__(self) -> None:
        self.ticket = self.ticket.in_zone(ZoneInfo(self.site.zone))
        self.entry_date: date = (self.ticket.entered_at or self.now()).date()
        self.units = self.ticket.quantity  # How many the next write is for.

    @property
    def site(self) -> Site:
        return self.baseline.sites[self.ticket.site]

    @cached_property
    def redact(self) -> Redactor:
        return Redactor(self.account)

    @cached_property
    def other_labels(self) -> list[str]:
        """The site's other coupons, by the baseline's map and by what `capture` saw."""
        mapped = [coupon.label for coupon in self.baseline.coupons_of(self.ticket.site).values()]
        seen = self.baseline.script(self.ticket.site, "discount").recording.labels
        return [
            label
            for label in dict.fromkeys([*mapped, *seen])
            if not whole(label).fullmatch(self.coupon.label)
        ]

    def now(self) -> datetime:
        return datetime.now(ZoneInfo(self.site.zone))

    def note(self, action: str, detail: str = "") -> None:
        self.events.append(Event(self.step, action, self.redact(detail)[:MAX_DETAIL]))

    def fill(self, template: str, escape: Callable[[str], str] = str) -> str:
        """Puts values in, once: a value that looks like `{password}` stays as it is."""
        return PLACEHOLDER.sub(lambda found: escape(self.value(found[1], found[2])), template)

    def value(self, name: str, form: str | None = None) -> str:
        values = {
            **self.account.fields,
            "plate": self.ticket.plate,
            "plate_last4": self.ticket.plate[-4:],
            "coupon": self.coupon.label,
            "quantity": str(self.units),
            "ticket_id": self.ticket.ticket_id,
            "entry_date": self.entry_date.strftime(form if form and name == "entry_date" else "%Y-%m-%d"),
        }
        if name not in values:
            raise Stop(Reason.NO_ACCOUNT, f'The account {self.account.key} has no field "{name}".')
        return values[name]

    def generalize(self, text: str) -> str:
        """Page text with this ticket taken out of it, so that it can be stored and compared."""
        text = self.redact.without_secrets(text)
        text = whole(self.coupon.label).sub("{coupon}", text).replace(self.ticket.ticket_id, "{ticket_id}")
        return tidy(re.sub(r"\d[\d,]*", "#", without_stamps(replace_plates(text, by="{plate}"))))
