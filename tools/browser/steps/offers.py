"""The first half of the discount step: as far as seeing our coupon on offer. A rehearsal ends here."""

from dataclasses import dataclass, replace

from baselines.actions import Action
from baselines.recorded import Script
from domain import messages
from domain.diagnosis import Difference, Kind
from domain.errors import Lost, Stop
from domain.labels import whole
from domain.outcome import Reason
from tools.browser.stage import Stage
from tools.browser.walk import Walk
from tools.job import Mode
from tools.matching.controls import is_unchanged
from tools.matching.coupons import Offer, exact_offers, fellow_rows, find_offers, name_on, offer_in
from tools.matching.dom import Node, View
from tools.matching.fingerprint import name_of
from tools.matching.openers import ANY_TAB
from tools.matching.purpose import SAYS, Purpose, chooses_coupon, says_only
from tools.matching.rows import innermost, innermost_controls, is_harmless, way_into

_MAX_LABELS = 60


@dataclass(frozen=True)
class Choice:
    offer: Offer
    target: Node
    rows: list[Node]

    def by_own_button(self, view: View) -> "Choice | None":
        """For a choice that pressed the row itself: the same through the row's one button that says apply."""
        row, holder = view.again(self.offer.row), view.again(self.offer.holder)
        if not row or not holder or self.target is not self.offer.row:
            return None
        controls = filter(is_harmless, innermost_controls(row, holder))
        own = [node for node in controls if says_only(name_of(node), SAYS[Purpose.APPLY])]
        offer = replace(self.offer, row=row, holder=holder)
        return Choice(offer, own[0], view.all_again(self.rows)) if len(own) == 1 else None


class CouponWalk(Walk):
    step = "discount"

    def __init__(self, stage: Stage, script: Script) -> None:
        super().__init__(stage, script)
        self.rows: list[Node] = []  # The coupons on offer.

    async def rehearse(self) -> None:
        with self.stage.gate.only_reads():
            while not chooses_coupon(action := self.left[0][0]):
                await self.steadily(lambda: self.perform(*self.left[0]))
                del self.left[0]
            choice = await self.find_choice(action)
        named = await self.trail.name_pick(action, choice.rows, choice.offer.row, choice.target)
        self.trail.keep(
            named, choice.target.closest("select") or choice.target, was=action, row=choice.offer.row
        )
        del self.left[0]
        await self._name_what_follows()
        self.require_usable(choice)

    async def is_ready(self) -> bool:
        """Is this still the page on which the step starts?"""
        action, purpose = next((a, p) for a, p in self.left if not a.optional)
        return (
            action.goto is not None
            or await (
                self._choice(action, False) if chooses_coupon(action) else self.probe(action, purpose, False)
            )
            is not None
        )

    async def is_in_sight(self, action: Action, purpose: Purpose) -> bool:
        if chooses_coupon(action):
            return await self._choice(action, True) is not None or bool(await self._on_offer(action))
        return await super().is_in_sight(action, purpose)

    async def find_choice(self, action: Action) -> Choice:
        async def hidden() -> Node | None:
            offers = [each for each in self._exact(self._offers()) if not each.row.in_sight]
            return next((each.row.closest("select") or each.row for each in offers), None)

        offered = await self._on_offer(action)
        # With other coupons in sight, only another tab of them is worth a click.
        choice = await self.obstacles.seek(
            lambda heal: self._choice(action, heal), hidden=hidden, topic=ANY_TAB if offered else None
        )
        if choice is None:
            raise self._no_coupon(action, await self._on_offer(action) or offered)
        self.take_note_of(choice)
        return choice

    def take_note_of(self, choice: Choice) -> None:
        self.rows = self.obstacles.off_limits = choice.rows
        if self.job.mode is not Mode.RECOVER:
            self.trail.labels = self._labels_on(choice.rows)

    def choice_of(self, offer: Offer) -> Choice:
        rows = fellow_rows(self.stage.view, offer.row, [*self.job.other_labels, self.job.coupon.label])
        target = offer.row if offer.row.tag == "option" else way_into(offer.row, offer.holder)
        return Choice(offer, target or offer.row, rows)

    def require_usable(self, choice: Choice) -> None:
        if not (choice.target.disabled or choice.offer.row.disabled):
            return
        if choice.offer.sold_out:
            raise Stop(Reason.OUT_OF_STOCK, f"The site has no {self.job.coupon.label} left.")
        raise Stop(
            Reason.COUPON_DISABLED, f"The site shows {self.job.coupon.label}, and does not let it be chosen."
        )

    def is_exact(self, offer: Offer) -> bool:
        return bool(self._exact([offer]))

    async def _choice(self, action: Action, heal: bool) -> Choice | None:
        label = self.job.coupon.label
        given = set(self.stage.view.all_again(self.stage.history))
        rows = [
            row for row in innermost(await self.picker.rows_of(action)) if given.isdisjoint(row.ancestors())
        ]
        exact = self._exact(
            [offer for row in rows if whole(label).search(row.text) and (offer := offer_in(row, label))]
        )
        if len(exact) == 1 and not self._has_better_twin(exact[0]):
            row, holder = exact[0].row, exact[0].holder
            rest = whole(label).sub(" ", row.text)
            is_whole_list = len(rows) == 1 and any(whole(each).search(rest) for each in self.job.other_labels)
            target = await self.picker.way_through(action, row, holder) or (
                way_into(row, holder) if heal else None
            )
            if target and (self.stage.capturing or not is_whole_list):
                return Choice(exact[0], target, rows)
        if not heal or len(exact) > 1:
            return None
        exact = [offer for offer in self._exact(self._offers()) if offer.row.in_sight]
        exact = [offer for offer in exact if not offer.is_under_a_warning] or exact
        # A drop-down that a script has redrawn keeps its hidden or tiny original.
        exact = [offer for offer in exact if offer.row.tag != "option"] or exact
        choices = [self.choice_of(offer) for offer in exact]
        choices = [each for each in choices if len(each.rows) > 1] or choices
        return choices[0] if len(choices) == 1 else None

    def _has_better_twin(self, offer: Offer) -> bool:
        doubted = offer.is_under_a_warning and not self.stage.capturing
        return doubted and any(
            each.row.in_sight and not each.is_under_a_warning for each in self._exact(self._offers())
        )

    def _offers(self) -> list[Offer]:
        history = self.stage.view.all_again(self.stage.history)
        return find_offers(self.stage.view, self.job.coupon.label, self.job.other_labels, history)

    def _exact(self, offers: list[Offer]) -> list[Offer]:
        recorded = None if self.stage.capturing else self.script.recording.labels.get(self.job.coupon.label)
        if recorded is not None:
            chosen = self.trail.prints.get(next(filter(chooses_coupon, self.script.actions)).target)
            offers = [offer for offer in offers if not offer.undoes(chosen.section if chosen else "")]
        return exact_offers(offers, recorded)

    async def _on_offer(self, action: Action) -> list[Node]:
        labels = [*self.job.other_labels, self.job.coupon.label]
        rows = innermost(await self.picker.rows_of(action))
        known = any(whole(label).search(row.text) for row in rows for label in labels)
        named = (
            rows
            and self.trail.prints.get(action.target)
            and not any(map(messages.NOTHING_HERE.search, (row.text for row in rows)))
        )
        return (
            rows
            if known
            else fellow_rows(self.stage.view, None, labels) or (rows if named or self.stage.capturing else [])
        )

    def _labels_on(self, rows: list[Node]) -> dict[str, list[str]]:
        mapped = [coupon.label for coupon in self.job.baseline.coupons_of(self.job.ticket.site).values()]
        labels: dict[str, list[str]] = {}
        taken = set()
        for label in mapped:
            offers = [
                offer for row in rows if whole(label).search(row.text) and (offer := offer_in(row, label))
            ]
            if len(exact := exact_offers(offers, None)) == 1:
                labels[label] = sorted(exact[0].marks)
                taken.add(exact[0].row)
        for row in rows[:_MAX_LABELS]:
            is_prompt = row.tag == "option" and not row.attrs.get("value", row.text)
            if row not in taken and not is_prompt and (name := self.job.redact(name_on(row))):
                labels.setdefault(name, [])
        return labels

    def _no_coupon(self, action: Action, rows: list[Node]) -> Stop:
        if not rows:
            self.stage.raise_if_car_left(self.stage.search_began)
            return self.missing(action)
        label, offered = self.job.coupon.label, self._labels_on(rows)
        names = " | ".join(
            f"{name} ({', '.join(marks)})" if name == label else name for name, marks in offered.items()
        )
        self.job.missing.append(
            Difference(
                kind=Kind.POLICY_CHANGED, step="discount", what="coupon missing", before=label, after=names
            )
        )
        return Lost(
            f"The site does not offer exactly one {label}. It offers: {names}",
            missing=label,
            reason=Reason.COUPON_MISSING,
        )

    async def _name_what_follows(self) -> None:
        """What is in sight already can be found again without being pressed."""
        while self.left and not (action := self.left[0][0]).optional and (action.fill or action.click):
            purpose, recorded = self.left[0][1], self.trail.prints.get(action.target)
            if purpose is Purpose.DISMISS or recorded is None or recorded.layer:
                return
            node = await self.probe(action, purpose, True)
            if node is None or not is_unchanged(node, self.wanted(action, purpose)):
                return
            self.trail.keep(await self.trail.name(action, node), node, was=action)
            del self.left[0]
