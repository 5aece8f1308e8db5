"""Finds the list of the car's discounts: by its selector where that is still the list, else by what it holds."""

import re
from dataclasses import dataclass

from baselines.recorded import Fingerprint
from domain import messages
from domain.errors import Stop
from domain.labels import whole
from domain.outcome import Reason
from tools.browser.stage import Stage
from tools.browser.trail import LIST_ITSELF, CheckTrail
from tools.matching.dom import Node
from tools.matching.fingerprint import list_print
from tools.matching.history import (
    Sought,
    find_blank_section,
    find_empty_list,
    find_rows,
    holds_more_than_a_list,
    is_cancelled,
    is_loading,
    is_of_something_else,
    is_one_each,
    live_rows,
    seems_history,
    words_beside,
)
from tools.matching.purpose import HISTORY
from tools.matching.rows import holders_of, innermost

# The last part of a selector, with brackets and quotes kept whole.
_LAST_PART = re.compile(r"""\s*(?:>>|[>\s])\s*(?:[^\s>()\[\]"']|\([^()]*\)|\[[^\]]*\]|"[^"]*")+$""")
_OWN_ROWS = re.compile(r":has\((?!td\))|[.-](mine|own|ours)(?![a-z])")
_BARE_HEADING = Fingerprint(tag="", beside_heading=True)


@dataclass(frozen=True)
class Listing:
    rows: list[Node]
    place: Node  # A row, the list, or the words that say it is empty.
    replayed: bool


class HistoryList:
    def __init__(self, stage: Stage, trail: CheckTrail, sought: Sought) -> None:
        self._stage = stage
        self._trail = trail
        self._sought = sought
        self._generalize = stage.job.generalize

    async def probe(self, heal: bool) -> Listing | None:
        view = self._stage.view
        every = await self._find(self._trail.check.applied)
        matched = innermost([node for node in every if node.drawn])
        boxes = [] if matched else [node for node in await self._containers() if node.visible]
        if not (matched or boxes):  # A row that is left out on purpose shows where the list is, too.
            boxes = [node for node in await self.covered() if node.drawn]
        place = next(iter(matched or boxes), None)
        if place and is_loading(place):
            return None
        if self._stage.capturing:
            return self._while_capturing(matched, place)
        if place is None and (message := self._recorded_emptiness()) and not find_rows(view, self._sought):
            return Listing([], message, True)
        is_the_list = place is not None and self._is_the_list(place)
        if place and is_the_list and await self._tells_all(matched, boxes, folded=bool(every)):
            return Listing(matched, place, True)
        return self._by_content(set(boxes) if is_the_list else set()) if heal else None

    async def hidden(self) -> Node | None:
        screen, applied = self._stage.screen, self._trail.check.applied
        nodes = [
            node for selector in (applied, *_shorter(applied)) for node in await screen.matches(selector)
        ]
        nodes += [rows[0] for rows in find_rows(self._stage.view, self._sought, hidden=True)]
        return next((node for node in nodes if not node.visible), None)

    async def covered(self) -> list[Node]:
        """The selector's rows, with those that it leaves out on purpose, as `tr:not(.cancelled)` does."""
        return await self._find(re.sub(r":not\(([^()]|\([^()]*\))*\)", "", self._trail.check.applied))

    async def name(self, listing: Listing) -> None:
        trail, selectors, place = self._trail, self._stage.selectors, listing.place
        table = place.closest("table", "ul", "ol")
        if listing.rows and all(is_cancelled(row, self._sought) for row in listing.rows):
            return  # The selector may pass over these on purpose.
        if listing.rows:
            selector = selectors.of_rows(listing.rows)
        elif any(box.holds(place) for box in await self._containers()):
            return
        elif table and LIST_ITSELF in map(trail.prints.get, _shorter(trail.check.applied)):
            selector = f"{selectors.of(table)} > {'tbody > tr' if table.tag == 'table' else 'li'}"
        else:
            return  # The healthy site may draw no list either, so only rows can show that the selector is broken.
        frame = await trail.frame_for(place, trail.check.frame)
        for known in (trail.check.applied, trail.written_check.applied):
            found = innermost(await trail.find(known, frame))
            if set(listing.rows) <= set(found) and any(row.holds(place) for row in found):
                selector = known
        trail.rename("applied", selector, frame)

    async def record(self, listing: Listing) -> None:
        trail, sought, applied = self._trail, self._sought, self._trail.check.applied
        live = [row for row in listing.rows if live_rows([row], sought)]
        if listing.rows or applied not in trail.prints:
            trail.prints[applied] = list_print(listing.place, self._generalize)
        if not live and await self._containers():
            trail.prints.setdefault(_shorter(applied)[-1], LIST_ITSELF)
        box = live[0].parent if live else None
        holds_rows_alone = box and all(
            each.tag == live[0].tag and each.classes[:1] == live[0].classes[:1] for each in box.elements[1:]
        )
        if box and holds_rows_alone and self._stage.capturing and not _shorter(applied):
            # The selector does not name the list itself, which is all that shows while it is empty.
            holder = self._stage.selectors.of(box)
            if "nth-" not in holder and re.search(r"[#.\[]", holder.split()[-1]):
                trail.prints[holder] = LIST_ITSELF
                trail.silent_when_empty = False
        if live and self._stage.capturing:
            usual = set.intersection(*(words_beside(row, sought) for row in live))
            trail.labels = {sought.label: sorted(word for word in usual if self._generalize(word) == word)}

    def _while_capturing(self, matched: list[Node], place: Node | None) -> Listing | None:
        """The row that the test coupon adds will prove the selector. Until then, learn how "none" looks."""
        view, stage = self._stage.view, self._stage
        if not stage.gate.write:
            self._trail.silent_when_empty = False  # What an earlier capture found.
        if place:
            if len(matched) == 1 and not stage.gate.write and _says_none(place, self._sought):
                self._trail.outline = [self._generalize(place.text)]
            return Listing(matched, place, True)
        if stage.gate.write:
            return None
        said = [node for node, text in view.texts if node.visible and messages.NOTHING_HERE.search(text)]
        new = [node for node in said if not stage.search_began.view.showed(node)]
        place = find_empty_list(view, None, self._generalize) or (new[0] if len(new) == 1 else None)
        if place and place in said:
            self._trail.outline = [self._generalize(place.text)]
        elif not place and not find_blank_section(view, _BARE_HEADING, HISTORY.search):
            self._trail.silent_when_empty = True
        return Listing([], place or view.panes[0].nodes[0], True)

    def _recorded_emptiness(self) -> Node | None:
        """The words, or the blank under its heading, by which the healthy site says that a car has no discount."""
        recorded, view = self._recorded, self._stage.view
        if recorded and (
            blank := find_blank_section(
                view, recorded, lambda text: self._generalize(text) == recorded.section
            )
        ):
            return blank
        said = (
            node
            for node, text in self._stage.view.texts
            if node.visible and messages.NOTHING_HERE.search(text)
        )
        return next((node for node in said if self._generalize(node.text) in self._trail.outline), None)

    async def _tells_all(self, matched: list[Node], boxes: list[Node], *, folded: bool) -> bool:
        """Does the selector miss no row? One that is missed would be sent again."""
        view, sought = self._stage.view, self._sought
        if not is_one_each(matched, sought.label) or (not matched and folded and not boxes[0].text):
            return False
        if live_rows(matched, sought):
            return True
        covered = set(await self.covered())
        mentions = [
            n for n in holders_of(view, sought.label) if n.visible and covered.isdisjoint(n.ancestors())
        ]
        missed = [
            node.closest("tr", "li") or node for node in mentions if any(box.holds(node) for box in boxes)
        ]
        if not all(is_cancelled(row, sought) for row in missed):
            self._refuse_anothers()
            return False
        siblings = {row.parent for row in matched}
        elsewhere = [row for rows in (find_rows(view, sought) if mentions else []) for row in rows]
        if not live_rows(
            [row for row in elsewhere if row not in covered and row.parent not in siblings], sought
        ):
            return True
        place = (matched or boxes)[0]
        section = self._recorded and self._recorded.section
        here, there = (list_print(each, self._generalize).section for each in (place, elsewhere[0]))
        has_moved = here != section == there
        if place.text and not has_moved and seems_history(place, self._recorded, self._generalize):
            raise Stop(
                Reason.UNCLEAR_HISTORY, "The page shows this discount, but not in the car's list of them."
            )
        return False

    def _refuse_anothers(self) -> None:
        """A selector for our own rows alone passes over another store's just as it would over ours, if it broke."""
        is_only_ours = self._sought.ours is None and _OWN_ROWS.search(self._trail.check.applied)
        if is_only_ours and not self._stage.gate.marked:
            raise Stop(Reason.UNCLEAR_HISTORY, "The list shows this discount, and not who gave it.")

    def _by_content(self, boxes: set[Node]) -> Listing | None:
        view, sought = self._stage.view, self._sought
        if lists := find_rows(view, sought, boxes):
            rows = next((rows for rows in lists if live_rows(rows, sought)), lists[0])
            return Listing(rows, rows[0], False)
        if any(sought.is_ours(row) for rows in find_rows(view, sought, hidden=True) for row in rows):
            return None
        empty = find_empty_list(view, self._recorded, self._generalize)
        # A list that seems empty and yet mentions the coupon is one that we cannot read.
        if empty is None or is_loading(empty) or whole(sought.label).search(empty.text):
            return None
        return Listing([], empty, False)

    def _is_the_list(self, place: Node) -> bool:
        recorded = self._recorded
        if recorded is None or seems_history(place, recorded, self._generalize):
            return True
        seen = list_print(place, self._generalize)
        offers = any(node.is_control and node.text == self._sought.label for node in place.subtree())
        same_setting = (seen.section, seen.label) == (recorded.section, recorded.label)
        applied = self._trail.check.applied
        by_name = "#" in applied or (
            "." in applied and "nth-" not in applied and seen.label == recorded.label
        )
        return same_setting or (by_name and not offers and not is_of_something_else(seen.section))

    async def _containers(self) -> list[Node]:
        """What the selector's first parts match: the list, when it has no rows."""
        recorded = [key for key, each in self._trail.prints.items() if each == LIST_ITSELF]
        for selector in _shorter(self._trail.check.applied) or recorded:
            if found := await self._find(selector):
                return [box for box in found if self._can_prove_emptiness(box)]
        return []

    def _can_prove_emptiness(self, box: Node) -> bool:
        """The car's whole panel stays when its list goes. It serves only a site that has no better sign."""
        if not holds_more_than_a_list(box):
            return True
        if self._stage.capturing:
            return find_empty_list(self._stage.view, None, self._generalize) is None
        return self._recorded is None or LIST_ITSELF in self._trail.prints.values()

    async def _find(self, selector: str) -> list[Node]:
        return await self._trail.find(selector, self._trail.check.frame)

    @property
    def _recorded(self) -> Fingerprint | None:
        return self._trail.prints.get(self._trail.check.applied)


def _says_none(row: Node, sought: Sought) -> bool:
    named = any(whole(label).search(row.text) for label in (sought.label, *sought.other_labels))
    return bool(messages.NOTHING_HERE.search(row.text)) and len(row.text) > 5 and not named


def _shorter(selector: str) -> list[str]:
    """`#history tbody tr` gives `#history tbody` and `#history`. It stops at the innermost part with a name."""
    shorter: list[str] = []
    while "," not in selector and (found := _LAST_PART.search(selector)) and found.start():
        dropped, selector = found[0], selector[: found.start()]
        if shorter and re.search(r"[#.\[]", dropped):
            break
        shorter.append(selector)
    return shorter
