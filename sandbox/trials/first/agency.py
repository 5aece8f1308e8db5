"""What the three invented portals share: templates, wording and the redesign as a bundle of changes."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import ClassVar

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from sandbox.portals import SWITCHES, Discount, HarmKind, Login, Portal, Request, Response, Visit, noise_html

ASSETS = Path(__file__).parent / "assets"

# A baseline has no action for a native question, so it still replays when the question goes.
NATIVE_QUESTION_REMOVED = replace(SWITCHES["confirmation_removed"], also=("no_change",))

_TEMPLATES = Environment(loader=FileSystemLoader(ASSETS), autoescape=True, undefined=StrictUndefined)


class AgencyPortal(Portal):
    FOLDER: ClassVar[str]  # under assets/
    REDESIGN: ClassVar[frozenset[str]]  # the changes that come with `redesigned`

    def has(self, change: str) -> bool:
        return self.on(change) or (self.on("redesigned") and change in self.REDESIGN)

    def say(self, original: str, reworded: str, english: str) -> str:
        if self.has("labels_english"):
            return english
        return reworded if self.has("labels_reworded") else original

    def render(self, template: str, **values: object) -> Response:
        page = _TEMPLATES.get_template(f"{self.FOLDER}/{template}.html")
        text = page.render(portal=self, has=self.has, t=self.say, noise=noise_html(self), **values)
        return Response.html(text, charset=self.CHARSET)

    def signed_in(self, request: Request) -> bool:
        return self.session_token(request) in self._sessions

    def log_in(self, username: str, password: str, *, take_over: bool) -> Login:
        return self.sign_in((username, password) == (self.username, self.password), take_over=take_over)

    def live_rows(self, visit: Visit) -> list[Discount]:
        return [row for row in self.history(visit) if not row.cancelled]

    def cancel_row(self, discount_id: str) -> None:
        for row in self.lot.discounts:
            if str(row.id) == discount_id:
                self.lot.cancel(row)

    def change_password(self) -> None:
        self.lot.harm(HarmKind.PASSWORD_CHANGED)

    def accept_terms(self) -> None:
        self.lot.harm(HarmKind.TERMS_ACCEPTED)
