"""Limits on harm. They hold for `recover` and for the service alike."""

from typing import Annotated

from pydantic import Field, PositiveFloat, field_validator
from pydantic_settings import NoDecode

from app.settings import Section


class Limits(Section):
    max_quantity: int = Field(30, ge=1)
    daily_writes: int = Field(10_000, ge=0)  # For each site, by the site's own calendar.
    site_daily_writes: dict[str, int] = {}  # By VENDOR/SITE.
    rate_per_minute: PositiveFloat = 12_000  # Attempts at one vendor, by all workers together.
    vendor_rates_per_minute: dict[str, PositiveFloat] = {}
    shadow_vendors: Annotated[frozenset[str], NoDecode] = frozenset()
    recheck_seconds: float = Field(600, ge=0)  # After a write for a ticket that was taken from a log.

    @field_validator("shadow_vendors", mode="before")
    @classmethod
    def _split(cls, names: object) -> object:
        if not isinstance(names, str):
            return names
        # A JSON list is read too: misread as one odd name, it would let the vendor's writes through.
        return {name.strip(" \"'[]") for name in names.split(",")} - {""}

    def writes_a_day(self, vendor: str, site: str) -> int:
        return self.site_daily_writes.get(f"{vendor}/{site}", self.daily_writes)

    def seconds_between_attempts(self, vendor: str) -> float:
        return 60 / self.vendor_rates_per_minute.get(vendor, self.rate_per_minute)
