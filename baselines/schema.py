"""A vendor's baseline: how its portal works when it is healthy."""

import hashlib
from functools import cached_property
from typing import Literal, Self
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from pydantic import Field, field_validator, model_validator

from baselines.actions import Check, Steps, Strict
from baselines.api import ApiSteps
from baselines.batch import Batch
from baselines.recorded import Recording, Script
from domain.diagnosis import STEPS, Step

FORMAT_VERSION = 1


class Coupon(Strict):
    """The long form of a coupon's label."""

    label: str = Field(min_length=1, pattern=r"\S")
    history: str | None = Field(None, description="Its name in the history, where that differs.")


Coupons = dict[str, str | Coupon]


class Site(Strict):
    url: str
    coupons: Coupons = {}
    account: str | None = Field(None, description="Its key in the accounts file, if not VENDOR/SITE.")
    zone: str = "Asia/Seoul"
    hosts: list[str] = Field([], description="Other origins that belong to the site.")
    parked_plate: str | None = Field(None, description="A car that is always in, for the patrol.")
    steps: Steps | None = None
    recorded: dict[Step, Recording] = {}

    @field_validator("url")
    @classmethod
    def _web_address(cls, url: str) -> str:
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
            raise ValueError("not a web address; start it with http:// or https://")
        if parts.password:
            raise ValueError("holds a password; move it to the accounts file")
        return url

    @field_validator("zone")
    @classmethod
    def _known_zone(cls, zone: str) -> str:
        try:
            ZoneInfo(zone)
        except (ZoneInfoNotFoundError, ValueError, OSError):
            raise ValueError("unknown time zone; write it like Asia/Seoul") from None
        return zone


class Baseline(Strict):
    json_schema: str | None = Field(None, alias="$schema")
    format_version: int = Field(FORMAT_VERSION, alias="formatVersion")
    vendor: str = Field(min_length=1)
    system_type: Literal["browser", "api"] = Field("browser", alias="systemType")
    hints: list[str] = []
    hosts: list[str] = Field([], description="Other origins that belong to all the vendor's sites.")
    coupons: Coupons = Field({}, description="Shared by the sites. A site's own entry wins.")
    account: str | None = Field(None, description="The key of an account that the sites share.")
    sites: dict[str, Site]
    steps: Steps | None = None
    api: ApiSteps | None = None
    batch: Batch | None = None
    recorded: dict[Step, Recording] = {}
    recorded_api: dict[Step, Recording] = {}

    @field_validator("format_version")
    @classmethod
    def _readable(cls, version: int) -> int:
        if version != FORMAT_VERSION:
            raise ValueError(f"this parkmend reads format {FORMAT_VERSION}; upgrade parkmend")
        return version

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if self.system_type == "api" and self.api is None:
            raise ValueError('api: missing; add the calls, or set "systemType" to "browser"')
        for name, site in self.sites.items():
            missing = [step for step in STEPS if self._written(site, step) is None]
            if missing and (self.system_type == "browser" or self.steps):
                raise ValueError(f"steps.{missing[0]}: missing for site {name}; add it")
        for coupons in (self.coupons, *(site.coupons for site in self.sites.values())):
            for key, label in coupons.items():
                if isinstance(label, str) and not label.strip():
                    raise ValueError(f"coupons.{key}: empty; give the name that the site shows")
        return self

    @cached_property
    def digest(self) -> str:
        """Names this version of the baseline. Overlays and proposals are keyed by it."""
        return hashlib.sha256(self.model_dump_json(exclude_defaults=True).encode()).hexdigest()[:16]

    def coupons_of(self, site: str) -> dict[str, Coupon]:
        merged = {**self.coupons, **self.sites[site].coupons}
        return {key: Coupon(label=each) if isinstance(each, str) else each for key, each in merged.items()}

    def has_browser_steps(self, site: str) -> bool:
        return all(self._written(self.sites[site], step) is not None for step in STEPS)

    def is_own_step(self, site: str, step: Step) -> bool:
        return getattr(self.sites[site].steps, step, None) is not None

    def script(self, site: str, step: Step) -> Script:
        """The step's browser form at this site."""
        recorded = self.sites[site].recorded if self.is_own_step(site, step) else self.recorded
        recording = recorded.get(step, Recording())
        written = self._written(self.sites[site], step)
        if isinstance(written, Check):
            return Script(actions=written.open, check=written, recording=recording)
        return Script.model_validate({"actions": written or [], "recording": recording})

    def _written(self, site: Site, step: Step) -> object:
        own = getattr(site.steps, step, None)
        return getattr(self.steps, step, None) if own is None else own
