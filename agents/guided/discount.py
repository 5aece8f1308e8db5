"""The discount agent's tools. Code compares the coupon's name, and the gate owns the one write."""

from contextlib import nullcontext
from typing import Literal

from agents.guards.counsel import Tool
from agents.guided.pressing import Refused, control_at
from agents.guided.task import StepReply, Stuck, Task, stuck, typing
from baselines.actions import Action
from baselines.diff import SAME_CALL, likeness
from domain.labels import is_label, whole
from domain.stamps import has_stamp
from tools.browser.screen import THOROUGH
from tools.browser.stage import Moment
from tools.browser.steps.answer import answer_to
from tools.browser.steps.discount import DiscountWalk
from tools.browser.steps.extra_inputs import fill_new_memo
from tools.browser.steps.offers import Choice
from tools.browser.trail import UNNAMED
from tools.calls import Call
from tools.matching.controls import fit
from tools.matching.coupons import Offer, exact_offers, find_offers, offer_in
from tools.matching.dom import Node
from tools.matching.fingerprint import name_of
from tools.matching.layers import asks, prompt_around
from tools.matching.purpose import COUPONS, SAYS, Purpose, chooses_coupon
from tools.matching.rows import innermost, is_harmless
from tools.portal import Answer

_MAX_PRESSES = 4


class DiscountTask(Task[DiscountWalk]):
    kind = DiscountWalk
    _chosen: Moment | None = None
    _presses = 0

    @property
    def tools(self) -> list[Tool]:
        return [self.click, self.choose_coupon, self.fill, self.confirm]

    async def start(self, *, lead: bool = True) -> None:
        if self._chosen:
            raise Stuck("The coupon has been chosen, and is not chosen twice.")
        await super().start(lead=lead)

    def refuse_click(self, control: Node) -> None:
        if self._chosen:
            raise Refused("The coupon is chosen. Only fill and confirm are left.")
        super().refuse_click(control)
        # Pressed now, it could put whichever coupon is selected by default into a basket.
        leads = (
            control.tag in ("a", "summary")
            or control.attr("role") == "tab"
            or "aria-expanded" in control.attrs
        )
        if not leads and SAYS[Purpose.APPLY].search(COUPONS.sub(" ", name_of(control))):
            raise Refused("That applies something. Choose the coupon first.")

    async def choose_coupon(self, ref: str) -> str:
        """Chooses the ticket's coupon: give its button or row, or the drop-down that holds it."""
        walk, node = self.walk, await self.node(ref)
        if self._chosen:
            raise Refused("The coupon is chosen once.")
        action = next(each for each in walk.script.actions if chooses_coupon(each))
        await self._choice_at(node, action)
        await self.due(lambda each, _: chooses_coupon(each), action)
        choice = await self._choice_at(self.again(node), action)
        walk.take_note_of(choice)
        self.stage.gate.committing, self._chosen = action.commits, self.stage.now()
        await walk.choose(action, choice)
        return await self._see_what_came()

    async def fill(self, ref: str, value: Literal["memo", "quantity"]) -> str:
        """Types the ticket's memo or its quantity into a field. Code knows both."""
        field, is_memo = await self.field(ref), value == "memo"
        purpose = Purpose.MEMO if is_memo else Purpose.QUANTITY
        counts = field.type == "number" or field.data.isdecimal() or fit(field, Purpose.QUANTITY) == 1
        if counts == is_memo or fit(field, Purpose.PLATE) == 1 or (is_memo and field.data):
            raise Refused(f"That is no empty field for a {value}.")
        if not is_memo and not fit(field, Purpose.QUANTITY) and field.data not in ("", "0", "1"):
            raise Refused("That field holds another number.")
        await self.walk.act(typing("{ticket_id}" if is_memo else "{quantity}"), field, purpose, added=True)
        self.walk.left[:] = [each for each in self.walk.left if each[1] is not purpose]
        return "Typed."

    async def confirm(self, ref: str) -> str:
        """After the coupon is chosen, presses a button that adds, submits or confirms it."""
        stage, walk, button = self.stage, self.walk, control_at(await self.node(ref))
        if not self._chosen or self._presses >= _MAX_PRESSES:
            raise Refused("Only a coupon that has just been chosen can be confirmed.")
        prompt = prompt_around(button)
        if not (walk.is_eligible(button, Purpose.APPLY) and is_harmless(button)) or button.is_choice:
            raise Refused("That does not carry our coupon on.")
        is_ours = prompt is not None and stage.questions.is_ours(prompt.prose)
        # A call that may have been the write leaves room for the site's own question, and for nothing else.
        if not is_ours and (stage.gate.marked or (prompt and asks(prompt.prose))):
            raise Refused("That would answer a question which is not about applying our coupon.")
        vouched = is_ours or fit(button, Purpose.APPLY) == 1
        action = await self.due(lambda _, purpose: purpose is Purpose.APPLY, Action(click=UNNAMED))
        await fill_new_memo(walk)
        before, self._presses, stage.gate.committing = stage.now(), self._presses + 1, True
        with nullcontext() if vouched else self.means.sentry.expecting(self._is_our_write):
            await walk.act(
                action if action.click else Action(click=UNNAMED), self.again(button), Purpose.APPLY
            )
            await stage.screen.look(THOROUGH)
        if not stage.gate.marked:
            self.refuse_if_held_back(before)
            if not vouched and self._changed_a_value(before):
                raise Stuck("A button that it took for a confirmation changed the form.")
        return await self._see_what_came()

    async def finish(self, reply: StepReply | None) -> Answer:
        walk = self.walk
        if not (self.done or self.stage.gate.marked):
            raise stuck(reply)
        walk.conclude()
        commit = next((index for index, (action, _) in enumerate(walk.left) if action.commits), -1)
        del walk.left[: commit + 1]
        await walk.perform_all()
        return walk.answer()

    async def _see_what_came(self) -> str:
        stage, since = self.stage, self._chosen
        assert since
        if not stage.gate.write:
            await stage.screen.look(THOROUGH)
        answer = answer_to(stage, since)
        declined = stage.questions.declined[since.declined :]
        self.done = bool(
            stage.gate.write or stage.gate.objection or answer.refusal or answer.logged_out or declined
        )
        return "Done. Nothing has been submitted yet."

    async def _choice_at(self, node: Node, action: Action) -> Choice:
        walk, label = self.walk, self.job.coupon.label
        given = [again for row in self.stage.history if (again := self.stage.view.again(row))]
        rows = innermost(await walk.picker.rows_of(action))
        known = [offer for row in rows if (offer := offer_in(row, label))]
        found = find_offers(self.stage.view, label, self.job.other_labels, given)
        for offers in (
            known,
            [each for each in found if (each.row.closest("select") or each.row).visible]
            or self._around(node),
        ):
            exact = exact_offers(offers, walk.script.recording.labels.get(label))
            if len(exact) != 1 or not (exact[0].row.holds(node) or node is exact[0].row.closest("select")):
                continue
            row = exact[0].row
            rest = whole(label).sub(" ", row.text)
            crowded = any(whole(other).search(rest) for other in self.job.other_labels)
            if crowded or any(each.holds(node) for each in given):
                continue
            choice = walk.choice_of(exact[0])
            targets = [
                each for each in await walk.picker.targets_in(action, row) if each is row or is_harmless(each)
            ]
            if offers is known and len(targets) == 1:
                return Choice(exact[0], targets[0], rows)
            # Of a row's several buttons, the model's word picks one only where code sees no way in.
            pointed = choice.target is row and node.is_button and is_harmless(node)
            return Choice(choice.offer, node, choice.rows) if pointed else choice
        raise Refused(f"That is not the one coupon on offer that is named exactly {label}.")

    def _around(self, node: Node) -> list[Offer]:
        """For a list in which nothing looks as if it could be chosen. A row with a time tells of a discount given."""
        rows = [each for each in list(node.ancestors())[:4] if not has_stamp(each.text)]
        return [offer for row in rows if (offer := offer_in(row, self.job.coupon.label))][:1]

    def _is_our_write(self, call: Call) -> bool:
        shape = call.shape(site_url=self.job.site.url, ids=set())
        writes = [each for each in self.walk.script.recording.calls if each.writes]
        values = [value for each in call.values.values() for value in each if value]
        return (
            any(likeness(write, shape) >= 2 * SAME_CALL for write in writes)
            or self.stage.gate.coupon.field_in(call) is not None
            or any(is_label(value, self.job.coupon.label) for value in values)
        )

    def _changed_a_value(self, before: Moment) -> bool:
        inputs = [node for node in before.view.elements if node.tag in ("input", "select") and node.data]
        return any((now := self.stage.view.again(node)) and now.data != node.data for node in inputs)
