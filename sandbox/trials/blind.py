"""What the blind families share: templates, renaming, and the verdicts on their switches."""

from __future__ import annotations

import inspect
import re
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import ClassVar

from jinja2 import Environment, FileSystemLoader

from sandbox.portals import (
    SWITCHES,
    TAKE_OVER_QUESTION,
    Login,
    Portal,
    Request,
    Response,
    Switch,
    Visit,
    noise_html,
)

_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_-]*")


def breaks(name: str, summary: str = "", *also: str) -> Switch:
    """A change that stops the baseline or moves a call. With no summary, one of the kit's."""
    switch = Switch(name, summary) if summary else SWITCHES[name]
    return replace(switch, also=tuple(kind for kind in (*switch.also, *also) if kind != "no_change"))


def replays(name: str, summary: str = "", *also: str) -> Switch:
    """A change under which the baseline still replays and no call has moved, so `no_change` is right too."""
    switch = breaks(name, summary, *also)
    return replace(switch, also=(*switch.also, "no_change"))


def blocks(name: str, summary: str, *also: str) -> Switch:
    """A change that only a person may get past."""
    return Switch(name, summary, also=also, outcomes=("needs_person",))


@cache
def _pages(family: type) -> Environment:
    """A family's templates are in the `pages` folder beside its module."""
    return Environment(
        loader=FileSystemLoader(Path(inspect.getfile(family)).parent / "pages"), autoescape=True
    )


class BlindPortal(Portal):
    """Templates and handlers use the healthy portal's names; `RENAMES` gives the new ones under each switch."""

    TEMPLATE: ClassVar[str]
    RENAMES: ClassVar[dict[str, dict[str, str]]]
    REDESIGN: ClassVar[frozenset[str]]  # the changes that `redesigned` brings with it

    def on(self, *names: str) -> bool:
        return super().on(*names) or (super().on("redesigned") and not self.REDESIGN.isdisjoint(names))

    def renamed(self, text: str) -> str:
        names = {
            old: new for name, pairs in self.RENAMES.items() if self.on(name) for old, new in pairs.items()
        }
        return _NAME.sub(lambda found: names.get(found[0], found[0]), text)

    def field(self, request: Request, name: str) -> str:
        return request.get(self.renamed(name)).strip()

    def word(self, usual: str, reworded: str, english: str) -> str:
        if self.on("labels_english"):
            return english
        return reworded if self.on("labels_reworded") else usual

    def page(self, view: str, **values: object) -> Response:
        shared = {"view": view, "on": self.on, "w": self.word, "me": self.username, "noise": noise_html(self)}
        text = _pages(type(self)).get_template(self.TEMPLATE).render(shared | values)
        return Response.html(self.renamed(text), charset=self.CHARSET)

    def log_in(self, username: str, password: str, force: str) -> Login:
        return self.sign_in((username, password) == (self.username, self.password), take_over=bool(force))

    def login_problem(self, login: Login, rejection: str) -> str:
        return TAKE_OVER_QUESTION if login.state == "take_over" else rejection

    def with_car(self, visit_id: str, answer: Callable[[Visit], Response]) -> Response:
        visit = self.lot.visit(visit_id)
        return answer(visit) if visit else self.error_page(404)

    def cancel_row(self, discount_id: str) -> None:
        for row in self.lot.discounts:
            if str(row.id) == discount_id:
                self.lot.cancel(row)
