"""Tries tabs, folded sections and menus, in search of something that is out of sight."""

import re
from contextlib import nullcontext, suppress
from typing import TYPE_CHECKING

from baselines.actions import Action
from domain import messages
from domain.labels import whole
from tools.browser.hands import Stale
from tools.browser.screen import THOROUGH
from tools.browser.stage import Stage
from tools.browser.trail import UNNAMED, Trail
from tools.matching.dom import ON_TOP, Node
from tools.matching.fingerprint import BULLETS, label_of
from tools.matching.layers import open_layers
from tools.matching.openers import openers
from tools.matching.purpose import SAYS, TOPIC, Purpose, says_only

if TYPE_CHECKING:
    from tools.browser.obstacles import Obstacles

_MAX_OPENERS = 5
_PAID = messages.words(r"유료|유상|\bpaid\b")
_FREE = messages.words(r"무료|\bfree\b")


class Unfolding:
    def __init__(self, obstacles: "Obstacles", stage: Stage, trail: Trail) -> None:
        self._obstacles, self._stage, self._trail = obstacles, stage, trail
        self._opened: list[tuple[Action, Node]] = []

    async def open_one(self, hidden: Node | None, topic: re.Pattern[str] | None) -> bool:
        """False when there is nothing left to try."""
        stage, obstacles = self._stage, self._obstacles
        found = openers(stage.view, topic or self._topic(), hidden, obstacles.tried)
        rows = stage.view.all_again(obstacles.off_limits)
        found = [node for node in found if not any(row.holds(node) for row in rows)]
        if places := [layer for layer in open_layers(stage.view) if stage.is_workplace(layer)]:
            # A drop-down of the dialog is often drawn at the end of the page, on top of it.
            found = [
                n for n in found if places[-1].holds(n) or any(each.flags & ON_TOP for each in n.ancestors())
            ]
        opener = next((n for n in found if obstacles.may_press(n) and self._may_lead_on(n, hidden)), None)
        if opener is None or len(self._opened) >= _MAX_OPENERS:
            return False
        obstacles.tried.add(opener.key)
        action = await self._trail.name(Action(click=UNNAMED), opener)
        # Until a car is on the page there is nothing to spend a coupon on.
        with stage.gate.only_reads() if self._at_a_car else nullcontext(), suppress(Stale):
            await obstacles.click(opener)
            await stage.screen.look(THOROUGH)
        self._opened.append((action, opener))
        return True

    def keep_what_worked(self) -> None:
        """The last one did. An earlier one counts only if it brought the next onto the screen."""
        needed = self._opened[-1:]
        for action, node in reversed(self._opened[:-1]):
            later = needed[0][1]
            was = node.pane.by_id.get(later.id) if node.pane.document == later.pane.document else None
            if not (was and was.visible):
                needed.insert(0, (action, node))
        for action, node in needed:
            self._trail.keep(action, node)

    def _may_lead_on(self, node: Node, hidden: Node | None) -> bool:
        job, said = self._stage.job, label_of(node) if node.is_choice else node.text
        # A page that has loaded anew offers the same links again, and a coupon's own button opens nothing.
        is_repeat = any(earlier.text and earlier.text in said for _, earlier in self._opened)
        labels = (job.coupon.label, *job.other_labels)
        is_reading = self._stage.gate.step == "check"
        is_coupon = (hidden is None or is_reading) and any(whole(label).match(said) for label in labels)
        presses = self._stage.script("discount").recording.controls.values() if is_reading else ()
        if said and any(
            each.name == job.generalize(said) and says_only(said, SAYS[Purpose.APPLY]) for each in presses
        ):
            return False
        # Under "paid", our coupon's name can stand for another coupon.
        ours = " ".join([job.coupon.label, *self._trail.labels.get(job.coupon.label, [])])
        is_dearer = _PAID.search(said) and not (_PAID.search(ours) or _FREE.search(said))
        # The menu's link to this very page bears its heading too, and would lose the car.
        is_way_out = (
            self._at_a_car
            and hidden is None
            and node.closest("nav")
            and not TOPIC[self._stage.gate.step].search(said)
        )
        return not (is_repeat or is_coupon or is_dearer or (is_way_out and node.attr("href").startswith("/")))

    @property
    def _at_a_car(self) -> bool:
        return self._stage.gate.step in ("discount", "check") or bool(self._stage.before_pick)

    def _topic(self) -> re.Pattern[str]:
        """A heading that stood above the step's controls is often the name of the tab that hides them now."""
        sections = {each.section.strip(f"{BULLETS} ") for each in self._trail.prints.values()}
        names = [re.escape(each) for each in sorted(sections) if 2 < len(each) < 20]
        return re.compile("|".join([TOPIC[self._stage.gate.step].pattern, *names]), re.IGNORECASE)
