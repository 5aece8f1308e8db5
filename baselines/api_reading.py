"""Where an API baseline finds things in a reply, and what a reply means."""

import re
from typing import Annotated, Literal, Self

import jmespath
from jmespath.exceptions import JMESPathError
from pydantic import AfterValidator, Field, StringConstraints, model_validator

from baselines.actions import Strict

Meaning = Literal[
    "ok",
    "error",
    "logged_out",
    "rejected",
    "in_use",
    "challenge",
    "no_car",
    "car_left",
    "out_of_stock",
    "over_limit",
    "declined",
]


def _json_path(path: str) -> str:
    try:
        jmespath.compile(path)
    except (JMESPathError, RecursionError):
        raise ValueError('not a JMESPath; write it like "body.list", or "@" for the whole') from None
    return path


def _css_selector(selector: str) -> str:
    # Only a baseline that reads HTML pays for loading the parser.
    from selectolax.lexbor import LexborHTMLParser, SelectolaxError

    try:
        LexborHTMLParser("<p>").css(selector)
    except SelectolaxError:
        raise ValueError("not a CSS selector; Playwright's own forms do not work here") from None
    return selector


def _pattern(pattern: str) -> str:
    try:
        re.compile(pattern)
    except re.error as error:
        raise ValueError(f"not a regular expression ({error.msg})") from None
    return pattern


Text = Annotated[str, Field(min_length=1, max_length=2000)]
JsonPath = Annotated[Text, AfterValidator(_json_path)]
Css = Annotated[Text, AfterValidator(_css_selector)]
ValueName = Annotated[str, StringConstraints(pattern=r"^\w+$")]


class Source(Strict):
    """One value in a reply, or in a row of a list. With no place named, it is the whole text."""

    json_: JsonPath | None = Field(None, alias="json")
    css: Css | None = None
    attribute: Text | None = None
    header: Text | None = None
    cookie: Text | None = None
    decode: bool = Field(False, description="Undo percent-encoding.")
    match: Annotated[Text, AfterValidator(_pattern)] | None = Field(
        None, description="A regular expression. The value is its first group, or all that it matches."
    )

    @model_validator(mode="after")
    def _one_place(self) -> Self:
        if sum(map(bool, (self.json_, self.css or self.attribute, self.header, self.cookie))) > 1:
            raise ValueError("names two places; keep one of json, css, header and cookie")
        return self

    @property
    def names_place(self) -> bool:
        return any((self.json_, self.css, self.attribute, self.header, self.cookie, self.match))


class Condition(Source):
    """Holds when all that it names is so."""

    status: int | None = Field(None, ge=200, le=599)
    is_: str | bool | int | None = Field(None, alias="is")

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if not self.names_place and self.status is None and self.is_ is None:
            raise ValueError("would always hold; add status, json, css, header, cookie, match or is")
        return self


class Rule(Condition):
    means: Meaning


Keep = dict[ValueName, Source]


class Rows(Strict):
    """A list in a reply. Its other sources are read inside each row."""

    json_: JsonPath | None = Field(None, alias="json")
    css: Css | None = None
    empty: Condition | None = Field(None, description="What the reply shows when there is no row.")
    total: Source | None = Field(None, description="How many rows there are, where the list is paged.")

    @model_validator(mode="after")
    def _one_list(self) -> Self:
        if (self.json_ is None) == (self.css is None):
            raise ValueError("a list needs exactly one of json and css")
        if self.css and not self.empty and not isinstance(self, Coupons):
            raise ValueError('"empty" is missing; say what the page shows when the list has no row')
        return self


class Car(Strict):
    plate: Source
    entered: Source | None = None
    left: Condition | None = None


class Cars(Rows, Car):
    keep: Keep = {}
    jumps: bool = Field(False, description="A single match is answered with the next call's page.")


class Coupons(Rows):
    label: Source
    stock: Source | None = None
    disabled: Condition | None = None
    keep: Keep = {}


class History(Rows):
    label: Source
    account: Source | None = None
    ours: Text = Field("{username}", description="What `account` is in our rows.")
    at: Source | None = None
    memo: Source | None = Field(None, description="Without it, a ticket's id is sought in the whole row.")
    count: Source | None = Field(None, description="The units that a row stands for.")
    cancelled: Condition | None = None
