"""The HTTP calls of a baseline whose `systemType` is `api`. `docs/api-baselines.md` is the manual."""

import codecs
from collections.abc import Iterator
from functools import cached_property
from typing import Annotated, Self

from pydantic import Field, JsonValue, StringConstraints, field_validator, model_validator

from baselines.actions import PLACEHOLDER, TICKET_VALUES, Strict
from baselines.api_reading import Car, Cars, Condition, Coupons, History, Keep, Rule, Source, Text, ValueName
from domain.diagnosis import Step

METHODS = ("get", "post", "put", "patch")
HASHES = ("md5", "sha1", "sha256", "sha512")
TRANSFORMS = (*HASHES, "bytes", "base64", "upper", "url", "number")
WALK_ORDER: tuple[Step, ...] = ("login", "search", "check", "discount")
_LIST_OF_STEP: dict[Step, str] = {"search": "cars", "check": "history", "discount": "coupons"}

Headers = dict[
    Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9_-]+$")],
    Annotated[str, StringConstraints(pattern=r"^[!-~]([ -~]*[!-~])?$")],
]


def names_in(template: JsonValue) -> set[str]:
    """The values that a text, or the texts inside a body, ask for."""
    if isinstance(template, dict | list):
        parts = template.values() if isinstance(template, dict) else template
        return {name for part in parts for name in names_in(part)}
    found = PLACEHOLDER.findall(template) if isinstance(template, str) else []
    for name, form in found:
        if form and name != "entry_date" and not set(form.split(",")) <= set(TRANSFORMS):
            raise ValueError(f"{{{name}:{form}}}: unknown transform; use {', '.join(TRANSFORMS)}")
    return {name for name, _ in found}


class ApiCall(Strict):
    """A request, and what to take from its reply. With no request, it reads the reply before it."""

    get: Text | None = None
    post: Text | None = None
    put: Text | None = None
    patch: Text | None = None
    query: dict[str, str] = {}
    form: dict[str, str] | None = None
    json_: JsonValue = Field(None, alias="json")
    headers: Headers = {}
    let: dict[ValueName, str] = Field({}, description="Values made of others, for this call alone.")
    follow: bool | None = Field(None, description="Follow redirects. By default all calls do but the write.")
    writes: bool = False

    rules: list[Rule] = []
    expect: Condition | None = None
    keep: Keep = {}
    cars: Cars | None = None
    car: Car | None = None
    coupons: Coupons | None = None
    history: History | None = None

    @model_validator(mode="after")
    def _one_request(self) -> Self:
        if sum(getattr(self, method) is not None for method in METHODS) > 1:
            raise ValueError(f"a call takes one of {', '.join(METHODS)}")
        bodies = (self.form is not None) + (self.json_ is not None)
        if bodies > (self.method not in ("", "GET")):
            raise ValueError('post, put and patch take one of "form" and "json"; get takes "query"')
        if (self.uses or self.query or self.headers or self.writes or self.rules) and not self.method:
            raise ValueError(f"there is no request; add one of {', '.join(METHODS)}")
        if self.writes and (self.keep or self.expect or self.coupons):
            raise ValueError('the reply to the write proves nothing; give it "rules" alone')
        return self

    @property
    def method(self) -> str:
        return next((method.upper() for method in METHODS if getattr(self, method)), "")

    @property
    def address(self) -> str:
        return self.get or self.post or self.put or self.patch or ""

    @cached_property
    def uses(self) -> set[str]:
        texts = [*self.query.values(), *(self.form or {}).values(), *self.headers.values()]
        return names_in([self.address, self.json_, *texts, *self.let.values()]) - self.let.keys()

    @property
    def keeps(self) -> set[str]:
        return {name for part in (self, self.cars, self.coupons) if part for name in part.keep}


class ApiSteps(Strict):
    charset: str = "utf-8"
    timeout_seconds: float = Field(10, gt=0, le=60)
    headers: Headers = Field({}, description="Sent with every call, once the values in them are known.")
    site_values: dict[str, dict[ValueName, str]] = Field({}, description="Such as a lot's number, by site.")
    message: Source | None = Field(None, description="Where a reply holds the site's message.")
    rules: list[Rule] = Field([], description="For every call after login, once its own rules are tried.")
    login: list[ApiCall] = Field(min_length=1, max_length=20)
    search: list[ApiCall] = Field(min_length=1, max_length=20)
    check: list[ApiCall] = Field(min_length=1, max_length=20)
    discount: list[ApiCall] = Field(min_length=1, max_length=20)

    @field_validator("charset")
    @classmethod
    def _known_charset(cls, charset: str) -> str:
        try:
            "a".encode(codecs.lookup(charset).name)
        except (LookupError, ValueError):
            raise ValueError("unknown charset; write it like utf-8 or euc-kr") from None
        return charset

    @model_validator(mode="after")
    def _lists_in_their_steps(self) -> Self:
        for step, part in _LIST_OF_STEP.items():
            if [at for at, _, call in self._calls() if getattr(call, part)] != [step]:
                raise ValueError(f'{step} needs "{part}" exactly once, and no other step takes it')
        if any(call.car and step in ("login", "discount") for step, _, call in self._calls()):
            raise ValueError('"car" belongs in search or check; move it')
        for step in ("login", "search"):
            if not getattr(self, step)[0].method:
                raise ValueError(f"{step}[0]: there is no reply to read yet; add a request")
        listing, *later = self.search[self.cars_at :]
        if listing.cars and listing.cars.jumps and not (later and later[0].car):
            raise ValueError('search: "jumps" needs a next call with "car"; add it')
        return self

    @model_validator(mode="after")
    def _one_write(self) -> Self:
        if sum(call.writes for _, _, call in self._calls()) != 1 or not self.discount[-1].writes:
            raise ValueError('discount must end with the one call that has "writes": true')
        listing, *later = self.discount[self.coupons_at :]
        chosen = {"coupon", *(listing.coupons.keep if listing.coupons else ())}
        if not any(call.uses & chosen for call in later):
            raise ValueError('discount: no call sends the coupon; use a value that "coupons" keeps')
        return self

    @model_validator(mode="after")
    def _values_in_order(self) -> Self:
        to_come = self._kept()
        if taken := sorted(to_come & {*TICKET_VALUES, "username", "password"}):
            raise ValueError(f'"{taken[0]}" is a value of the ticket or the account; keep it by another name')
        if "password" in names_in(list(self.headers.values())):
            raise ValueError("headers: {password} belongs in login alone; move it")
        for step, index, call in self._calls():
            if early := sorted(call.uses & to_come):
                raise ValueError(f"{step}[{index}]: {{{early[0]}}} is used before a call keeps it")
            if step != "login" and "password" in call.uses:
                raise ValueError(f"{step}[{index}]: {{password}} belongs in login alone; remove it")
            to_come -= call.keeps
        # A failed login that passed for a good one would be tried again and again, and lock the account.
        sends = [index for index, call in enumerate(self.login) if "password" in call.uses]
        if sends and not any(call.expect or call.keep for call in self.login[sends[-1] :]):
            raise ValueError(f'login[{sends[-1]}]: nothing shows that it worked; add "expect" or "keep"')
        return self

    @property
    def cars_at(self) -> int:
        return next(index for index, call in enumerate(self.search) if call.cars)

    @property
    def coupons_at(self) -> int:
        return next(index for index, call in enumerate(self.discount) if call.coupons)

    def account_fields(self, site: str) -> set[str]:
        """The values that only the site's account can give."""
        ours = [call.history.ours for call in self.check if call.history and call.history.account]
        used = names_in([*self.headers.values(), *ours]).union(*(call.uses for _, _, call in self._calls()))
        return used - self._kept() - TICKET_VALUES - self.site_values.get(site, {}).keys()

    def _kept(self) -> set[str]:
        return {name for _, _, call in self._calls() for name in call.keeps}

    def _calls(self) -> Iterator[tuple[Step, int, ApiCall]]:
        for step in WALK_ORDER:
            for index, call in enumerate(getattr(self, step)):
                yield step, index, call
