"""A discount that a customer paid for and the batch failed to register."""

import re
from datetime import datetime, tzinfo
from typing import Annotated, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StringConstraints, field_validator

from domain import plate as plates

MAX_ERROR_LENGTH = 4000


def _printable(text: str) -> str:
    if re.search(r"[\x00-\x1f\x7f]", text):
        raise ValueError("holds a control character; remove it")
    return text


Name = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200), AfterValidator(_printable)
]
Count = Annotated[int, Field(ge=1, le=10_000)]


class Ticket(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)

    ticket_id: Name
    vendor: Name
    site: Name
    plate: Name
    coupon: Name
    quantity: Count = 1
    entered_at: datetime | None = None
    sold_at: datetime | None = None
    deadline: datetime | None = None
    error: str | None = None
    expected_total: Count | None = None

    @field_validator("plate")
    @classmethod
    def _one_spelling(cls, plate: str) -> str:
        plate = plates.normalize(plate)
        if not re.search("[0-9]{4}", plate):
            raise ValueError("not a number plate; write it whole, such as 123가4567")
        return plate

    @field_validator("quantity", "expected_total", mode="before")
    @classmethod
    def _not_a_flag(cls, count: object) -> object:
        if isinstance(count, bool):
            raise ValueError("must be a whole number")
        return count

    @field_validator("entered_at", "sold_at", "deadline")
    @classmethod
    def _plausible(cls, moment: datetime | None) -> datetime | None:
        if moment and not 2000 <= moment.year <= 2200:
            raise ValueError("not a plausible time; write it like 2027-01-02T09:30:00")
        return moment

    @field_validator("error")
    @classmethod
    def _short(cls, error: str | None) -> str | None:
        return error and error.replace("\x00", "")[:MAX_ERROR_LENGTH]

    def in_zone(self, zone: tzinfo) -> Self:
        """Times without a zone are the site's."""
        times = {name: getattr(self, name) for name in ("entered_at", "sold_at", "deadline")}
        return self.model_copy(
            update={
                name: moment.astimezone(zone) if moment.tzinfo else moment.replace(tzinfo=zone)
                for name, moment in times.items()
                if moment
            }
        )
