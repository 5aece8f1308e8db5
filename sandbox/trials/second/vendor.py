"""What the held-out families share: templates, static files and the verdicts on their own switches."""

from __future__ import annotations

import mimetypes
from dataclasses import replace
from pathlib import Path
from typing import ClassVar

from jinja2 import Environment, FileSystemLoader

from sandbox.portals import SWITCHES, Login, Portal, Response, Route, Stage, Switch, noise_html

ASSETS = Path(__file__).parent / "assets"
CACHED = {"Cache-Control": "max-age=3600"}

_TEMPLATES = Environment(loader=FileSystemLoader(ASSETS), autoescape=True)


def quiet(name: str, summary: str = "") -> Switch:
    """A change that the family's baseline may replay straight through. With no summary, one of the kit's."""
    switch = Switch(name, summary) if summary else SWITCHES[name]
    return replace(switch, also=(*switch.also, "no_change"))


class VendorPortal(Portal):
    FOLDER: ClassVar[str]
    REDESIGN: ClassVar[frozenset[str]]  # the changes that `redesigned` brings with it

    def changes(self) -> frozenset[str]:
        return frozenset(self._active) | (self.REDESIGN if self.on("redesigned") else frozenset())

    def changed(self, name: str) -> bool:
        return name in self.changes()

    def word(self, first: str, reworded: str, english: str) -> str:
        wordings = {"labels_english": english, "labels_reworded": reworded}
        return next((text for name, text in wordings.items() if self.changed(name)), first)

    def fill(self, template: str, **values: object) -> str:
        shared = {"site": self, "on": self.changed, "w": self.word, "noise": noise_html(self)}
        return _TEMPLATES.get_template(f"{self.FOLDER}/{template}.html").render(shared | values)

    def static(self, path: str) -> Route | None:
        """The route of a script or style sheet, which is known by its file name alone."""
        name = path.rpartition("/")[2]
        places = (ASSETS / self.FOLDER / name, ASSETS / "vendored" / name)
        file = next((file for file in places if file.suffix in (".js", ".css") and file.is_file()), None)
        if file is None:
            return None
        headers = {"Content-Type": f"{mimetypes.types_map[file.suffix]}; charset=utf-8", **CACHED}
        return Route(Stage.PUBLIC, lambda _: Response(file.read_bytes(), headers=headers))

    def try_login(self, username: str, password: str, force: object = False) -> Login:
        return self.sign_in(username == self.username and password == self.password, take_over=bool(force))

    def void(self, discount_id: str) -> None:
        if row := next((row for row in self.lot.discounts if str(row.id) == discount_id), None):
            self.lot.cancel(row)
