"""The parts of a search form that a batch's steps seldom think of: the day, and what to search by."""

import re

from baselines.actions import Action
from domain.stamps import stamps_in
from tools.browser.trail import UNNAMED
from tools.browser.walk import Walk
from tools.job import Job
from tools.matching.controls import fit
from tools.matching.dom import CHECKED, Node
from tools.matching.fingerprint import label_of
from tools.matching.purpose import PLATE_ALONE, Purpose

_DATE = re.compile(r"(?P<Y>20\d\d)(\D{0,2})(\d\d)(\D{0,2})(\d\d)(\D?)|(\d\d)([./-])(\d\d)[./-](20\d\d)")
_NEARBY = 40


class SearchForm:
    def __init__(self, walk: Walk) -> None:
        self._walk, self._stage, self._job = walk, walk.stage, walk.job

    async def set_entry_date(self) -> None:
        """A search by day starts on today."""
        day, near = self._job.entry_date, self._walk.last_touched
        if near is None or any("entry_date" in action.values for action in self._walk.script.actions):
            return
        fields = (n for n in self._stage.view.fields if n.visible and n.pane.document == near.pane.document)
        field = next((node for node in fields if spelled_like(node, self._job) and _is_date(node)), None)
        if field is None or not field.data:
            return
        self._stage.searches_by_day = True
        shown = stamps_in(field.data, self._job.now())
        if shown and shown[0].start.date() > day:
            await self._stage.hands.fill(field, spelled_like(field, self._job))

    def note_kind(self, field: Node) -> None:
        self._stage.searches_by_other_key |= _plate_choice(field) is not None

    async def choose_plate_as_kind(self, field: Node) -> None:
        if (choice := _plate_choice(field)) is None:
            return
        if choice.tag == "option":
            await self._walk.picker.select(
                Action(select=UNNAMED, showing=choice.text), [choice], choice, choice
            )
        else:
            await self._walk.act(Action(click=UNNAMED), choice, Purpose.OTHER, added=True)


def spelled_like(field: Node, job: Job) -> str:
    """The entry date in the form that the field holds now. Empty if it holds no date."""
    day = job.entry_date
    if field.type == "date":
        return day.isoformat()
    if not (found := _DATE.match(field.data)):
        return ""
    if found["Y"]:
        return f"{day:%Y}{found[2]}{day:%m}{found[4]}{day:%d}{found[6]}".strip()
    day_first = int(found[7]) > 12 or (int(found[9]) == job.now().month != int(found[7]))
    return day.strftime(found[8].join(("%d", "%m", "%Y") if day_first else ("%m", "%d", "%Y")))


def _is_date(field: Node) -> bool:
    return bool(field.type == "date" or fit(field, Purpose.DATE) or _DATE.fullmatch(field.data))


def _plate_choice(field: Node) -> Node | None:
    """An option or a radio button beside the field that says "plate", and is not the chosen one."""
    for node in field.pane.nodes[max(field.index - _NEARBY, 0) : field.end + _NEARBY]:
        said = node.text if node.tag == "option" else label_of(node) if node.type == "radio" else ""
        if node.in_sight and not node.flags & CHECKED and PLATE_ALONE.fullmatch(said):
            return node
    return None
