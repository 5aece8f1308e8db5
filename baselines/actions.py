"""The browser steps that a person writes."""

import re
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

Verb = Literal["goto", "fill", "click", "press", "select", "keypad", "pick"]
VERBS: tuple[Verb, ...] = ("goto", "fill", "click", "press", "select", "keypad", "pick")
PLACEHOLDER = re.compile(r"\{(\w+)(?::([^{}]*))?\}")
TICKET_VALUES = frozenset({"plate", "plate_last4", "coupon", "quantity", "ticket_id", "entry_date"})


def _without_values(selector: str) -> str:
    if any(found[1] in TICKET_VALUES for found in PLACEHOLDER.finditer(selector)):
        raise ValueError('a selector cannot hold a value; use "pick" with "showing"')
    return selector


Selector = Annotated[str, Field(min_length=1, max_length=2000), AfterValidator(_without_values)]


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, validate_by_name=True, serialize_by_alias=True)


class Action(Strict):
    goto: str | None = None
    fill: Selector | None = None
    click: Selector | None = None
    press: Selector | None = None
    select: Selector | None = None
    keypad: Selector | None = None
    pick: Selector | None = None
    with_: str | None = Field(None, alias="with")
    showing: str | None = Field(None, min_length=1)
    then: Selector | None = None
    frame: Selector | None = None
    twice: bool = Field(False, description="The picked row opens at a double click.")
    optional: bool = False
    commits: bool = False

    @model_validator(mode="after")
    def _complete(self) -> Self:
        verbs = [verb for verb in VERBS if getattr(self, verb) is not None]
        if len(verbs) != 1:
            raise ValueError(f"an action needs exactly one of {', '.join(VERBS)}")
        for name, value, takers in (
            ("with", self.with_, ("fill", "press", "keypad")),
            ("showing", self.showing, ("select", "pick")),
        ):
            if (value is None) == (verbs[0] in takers):
                fix = "add" if value is None else "remove"
                raise ValueError(f'"{name}" goes with {", ".join(takers)}; {fix} it')
        if self.then and not self.pick:
            raise ValueError('"then" goes with pick; remove it')
        if self.twice and (not self.pick or "coupon" in self.values):
            raise ValueError('"twice" goes with the pick of a car or a lot; remove it')
        if self.optional and self.commits:
            raise ValueError('the action that commits cannot be optional; remove "optional"')
        return self

    @property
    def verb(self) -> Verb:
        return next(verb for verb in VERBS if getattr(self, verb) is not None)

    @property
    def target(self) -> str:
        return str(getattr(self, self.verb))

    @property
    def template(self) -> str:
        return self.with_ or self.showing or self.goto or ""

    @property
    def values(self) -> set[str]:
        return {found[1] for found in PLACEHOLDER.finditer(self.template)}

    def but(self, **changes: object) -> Self:
        return self.model_copy(update=changes)

    def __str__(self) -> str:
        return self.model_dump_json(exclude_defaults=True)


class Check(Strict):
    car: Selector
    applied: Selector
    ours: str | None = Field(None, min_length=1)
    open: list[Action] = []
    frame: Selector | None = None
    cancelled: str | None = Field(None, min_length=1, description="A whole value that cancelled rows show.")


class Steps(Strict):
    """A vendor gives all four. A site gives those in which it differs."""

    login: list[Action] | None = None
    search: list[Action] | None = None
    discount: list[Action] | None = None
    check: Check | None = None

    @model_validator(mode="after")
    def _safe(self) -> Self:
        after_login = [*(self.search or []), *(self.check.open if self.check else [])]
        if any(action.commits for action in [*(self.login or []), *after_login]):
            raise ValueError('only a discount action can commit; remove "commits" from the other steps')
        if any("password" in action.values for action in [*after_login, *(self.discount or [])]):
            raise ValueError("{password} belongs in login alone; remove it from the other steps")
        if any("password" in a.values and a.verb not in ("fill", "keypad") for a in self.login or []):
            raise ValueError("{password} can only be typed into a password field; use fill")
        if self.discount is not None:
            commits = [index for index, action in enumerate(self.discount) if action.commits]
            if len(commits) != 1:
                raise ValueError(
                    f'discount needs exactly one action with "commits": true, not {len(commits)}'
                )
            if not any(a.showing and "coupon" in a.values for a in self.discount[: commits[0] + 1]):
                raise ValueError('discount must pick or select with "showing": "{coupon}" before it commits')
        return self
