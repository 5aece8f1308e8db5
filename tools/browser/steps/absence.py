"""The list shows no discount of ours. Is there none, or does the page only not show it?

A batch whose own check has broken reports failure after it has given the discount, so the two come together.
"""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from time import monotonic
from typing import TYPE_CHECKING

from baselines.actions import Action
from domain.diagnosis import STEPS
from domain.errors import Stop
from domain.labels import whole
from domain.outcome import Reason
from tools.browser.hands import Covered, Stale
from tools.browser.screen import THOROUGH
from tools.browser.steps.history_calls import is_history_call_missing, rows_sent
from tools.browser.steps.history_list import Listing
from tools.browser.trail import UNNAMED
from tools.matching.dom import Node
from tools.matching.doubtful_rows import doubtful_rows, stray_mentions
from tools.matching.fingerprint import label_of, name_of
from tools.matching.history import live_rows
from tools.matching.purpose import NEXT_PAGE
from tools.matching.rows import innermost
from tools.matching.surroundings import Surroundings, total_in

if TYPE_CHECKING:
    from tools.browser.steps.reading import ReadingWalk

_MAX_PRESSES = 8
_LATE_CALL_SECONDS = 5
# `capture` records those that the healthy site raises too, and they then say nothing.
_DOUBTS = {
    "row": "A row may be this discount, written in another way",
    "mention": "The page names this coupon outside the list's rows",
    "reply": "The server sent this discount, and the page does not show it",
    "call": "The page has not asked the server for the list",
    "filter": "A filter may leave this discount out",
    "count": "The page counts more discounts than it shows",
    "total": "The page gives a total of discounts, and lists none",
    "note": "The page says that the list is not whole",
}


class Absence:
    def __init__(self, walk: "ReadingWalk") -> None:
        self._walk, self._stage, self._trail, self._sought = walk, walk.stage, walk.trail, walk.sought
        self._pressed: Counter[str] = Counter()
        self._rows_seen: dict[str, int] = {}  # By what each page of the list said.

    async def look_further(self, listing: Listing) -> Listing | None:
        """A list that does hold our discount, or None if there is none. Raises where that is in doubt."""
        if self._stage.capturing:
            await self._record_as_usual(listing)
            return None
        listing = await self._await_late_call(listing)
        doubts: list[tuple[str, str]] = []
        while not live_rows(listing.rows, self._sought):
            around = await self._surroundings(listing)
            doubts += self._doubts_of_page(listing, around)
            if (opener := self._next_opener(around)) is None:
                self._raise_first([*doubts, *self._doubts_of_whole(around)])
                return None
            listing = await self._press(opener, listing)
        return listing

    async def _surroundings(self, listing: Listing) -> Surroundings:
        covered = innermost(await self._walk.history.covered()) if listing.replayed else []
        left_out = [row for row in covered if row.visible and row not in listing.rows]
        return Surroundings(listing.place, [*listing.rows, *left_out])

    async def _record_as_usual(self, listing: Listing) -> None:
        trail, around = self._trail, await self._surroundings(listing)
        trail.outline = list(dict.fromkeys([*trail.outline, *map(self._name, around.openers())]))
        kinds = {kind for kind, _ in (*self._doubts_of_page(listing, around), *self._doubts_of_whole(around))}
        # A figure that the healthy site shows may take in other stores, whose rows it does not list.
        figures = {"count": around.count(), "total": total_in(self._stage.view.lines)}
        trail.usual_doubts = sorted(kinds - {"row"} | {kind for kind, n in figures.items() if n is not None})

    def _raise_first(self, doubts: list[tuple[str, str]]) -> None:
        # After our write a list without it proves nothing anyway, and a late row may still come.
        for kind, seen in [] if self._stage.gate.marked else doubts:
            if kind not in self._trail.usual_doubts and (self._is_captured or kind == "reply"):
                message = f"{_DOUBTS[kind]}: {self._stage.job.redact(seen)[:120]}"
                raise Stop(Reason.UNCLEAR_HISTORY, message.removesuffix(": "))

    def _doubts_of_page(self, listing: Listing, around: Surroundings) -> Iterator[tuple[str, str]]:
        view, sought = self._stage.view, self._sought
        self._rows_seen[" ".join(row.text for row in around.rows)] = around.rows_shown
        yield from (("row", row.text) for row in doubtful_rows(listing.rows, sought, view))
        yield from (("mention", line.text) for line in stray_mentions(view, around.box, around.rows, sought))
        if narrowing := around.filter(sought):
            yield "filter", narrowing.caption or label_of(narrowing)
        if note := around.note(view.lines):
            yield "note", note

    def _doubts_of_whole(self, around: Surroundings) -> Iterator[tuple[str, str]]:
        """Those that a further page could have cleared."""
        stage, label, shown = self._stage, whole(self._sought.label), sum(self._rows_seen.values())
        if (around.count() or 0) > shown:
            yield "count", str(around.count())
        if total_in(stage.view.lines) and not shown:
            yield "total", ""
        if rows_sent(stage, self._sought) > sum(bool(label.search(row.text)) for row in around.rows):
            yield "reply", ""
        if is_history_call_missing(stage):
            yield "call", ""

    async def _await_late_call(self, listing: Listing) -> Listing:
        """A list can wait for a timer, or until it is scrolled into view."""
        stage, deadline = self._stage, monotonic() + _LATE_CALL_SECONDS
        if (
            "call" in self._trail.usual_doubts
            or not is_history_call_missing(stage)
            or self._next_opener(await self._surroundings(listing))
        ):
            return listing
        self._walk.obstacles.require_healing()
        with suppress(Stale, Covered):
            await stage.hands.reach(listing.place)
        while is_history_call_missing(stage) and monotonic() < deadline:
            await stage.screen.changed(deadline - monotonic())
            await stage.screen.look(THOROUGH)
        return await self._listing_now()

    def _next_opener(self, around: Surroundings) -> Node | None:
        """One that the healthy site did not have, and that no step of ours presses."""
        if not self._is_captured or not (openers := around.openers()):
            return None
        prints = [*self._trail.prints.values()]
        prints += [each for step in STEPS for each in self._stage.script(step).recording.controls.values()]
        known = {*self._trail.outline, *(each.name for each in prints)}

        def is_new(node: Node) -> bool:
            name = name_of(node)
            if name.isdecimal():
                return bool(around.rows_shown) and name not in self._pressed
            if self._name(node) in known or node.key in self._walk.obstacles.tried:
                return False
            if NEXT_PAGE.search(name):  # For as long as it brings other rows.
                return bool(around.rows_shown) and self._pressed[name] < len(self._rows_seen)
            return name not in self._pressed

        return next(filter(is_new, openers), None)

    async def _press(self, opener: Node, listing: Listing) -> Listing:
        stage, walk = self._stage, self._walk
        walk.obstacles.require_healing()
        if self._pressed.total() >= _MAX_PRESSES:
            raise Stop(Reason.UNCLEAR_HISTORY, "The list of the car's discounts has too many parts to read.")
        self._pressed[name_of(opener)] += 1
        action, stage.wandered = await self._trail.name(Action(click=UNNAMED), opener), True
        with stage.gate.only_reads(), suppress(Stale):
            await walk.press(opener)
            await stage.screen.look(THOROUGH)
        await walk.confirm_car_if_shown()
        now = await self._listing_now()
        # Whether a list has further pages depends on the car, so turning them is no repair.
        if not listing.rows and live_rows(now.rows, self._sought):
            self._trail.keep(action, opener)
        return now

    async def _listing_now(self) -> Listing:
        if listing := await self._walk.history.probe(True):
            return listing
        raise Stop(Reason.UNCLEAR_HISTORY, "A part of the car's discounts cannot be read.")

    def _name(self, node: Node) -> str:
        return self._stage.job.generalize(name_of(node))

    @property
    def _is_captured(self) -> bool:
        """Otherwise nothing tells what is new around the list."""
        return bool(self._stage.job.baseline.script(self._stage.job.ticket.site, "check").recording.controls)
