"""Chooses the coupon by its whole name, and presses on until the gate has seen the one write."""

from itertools import takewhile

from baselines.actions import Action
from baselines.recorded import Script
from domain.diagnosis import Difference, Kind
from domain.errors import SessionExpired, Stop
from domain.messages import asks_to_apply
from domain.outcome import Reason
from tools.browser.hands import Stale
from tools.browser.screen import PATIENT, THOROUGH
from tools.browser.stage import Stage
from tools.browser.steps.added_presses import enabled_by_choice, press_on
from tools.browser.steps.answer import answer_to, reports_success
from tools.browser.steps.extra_inputs import acknowledge, fill_ahead, fill_new_memo
from tools.browser.steps.offers import Choice, CouponWalk
from tools.browser.steps.onward import Onward
from tools.browser.trail import UNNAMED
from tools.matching.cars import plate_holders
from tools.matching.controls import fit, is_unchanged
from tools.matching.dom import CHECKED, Node
from tools.matching.layers import asks, closers, declining, open_layers, prompt_around
from tools.matching.purpose import Purpose, chooses_coupon
from tools.matching.rows import ids_in
from tools.portal import Answer

_MAX_ADDED_PRESSES = 3


class InputAsked(Exception):
    """The page wants a memo or a tick, and nothing was sent. The step begins again with it."""


class DiscountWalk(CouponWalk):
    def __init__(self, stage: Stage, script: Script) -> None:
        super().__init__(stage, script)
        self._onward = Onward(stage)
        self._began = stage.now()
        self._chosen: tuple[Action, Choice] | None = None
        self._committed = False
        self._answer: Answer | None = None

    async def run(self) -> Answer:
        self.trail.note_outline()
        await self.perform_all()
        return self.answer()

    def answer(self) -> Answer:
        self._answer = self._answer or self._as_preview() or answer_to(self.stage, self._onward.since)
        return self._answer

    async def perform(self, action: Action, purpose: Purpose) -> None:
        gate = self.stage.gate
        if self._committed:
            return await self._close_result(action, purpose)
        if gate.write:
            self.trail.note_repair(f"{action} is no longer needed")
        else:
            gate.committing = action.commits
            if chooses_coupon(action):
                await self.choose(action, await self.find_choice(action))
            else:
                await self._before_press(purpose)
                await super().perform(action, purpose)
        if action.commits:
            await self._see_through()
        return None

    async def choose(self, action: Action, choice: Choice) -> None:
        """From here on, one request may be the write."""
        stage = self.stage
        self.require_usable(choice)
        self._require_same_car(choice)
        is_new_button = choice.target is not choice.offer.row and not (action.then or action.commits)
        applies_now = is_new_button and not stage.capturing and fit(choice.target, Purpose.APPLY) == 1
        if await fill_new_memo(self) | (applies_now and await fill_ahead(self)):
            choice = await self.find_choice(action)
        for row in choice.rows:
            stage.gate.coupon.note(ids_in(row), ours=row is choice.offer.row)
        if open_layers(stage.view) and choice.target.tag != "option":
            await self.obstacles.uncover(choice.target)
        self._onward = Onward(stage)
        stage.gate.coupon_chosen = True
        try:
            await self.picker.select(action, choice.rows, choice.offer.row, choice.target)
        except Stale:
            stage.gate.coupon_chosen = False
            raise
        self._chosen = action, choice

    async def do_without(self, action: Action, purpose: Purpose) -> None:
        if purpose is Purpose.APPLY and await self._choose_by_own_button():
            self.trail.note_repair(f"{action} is no longer needed")
        else:
            await super().do_without(action, purpose)

    async def _choose_by_own_button(self) -> bool:
        """The button that all coupons shared has gone, and our row, which the click only marked, has its own."""
        stage, onward = self.stage, self._onward
        if (
            not self._chosen
            or stage.capturing
            or stage.gate.marked
            or onward.says_no
            or onward.new_controls()
        ):
            return False
        pick, choice = self._chosen
        only_typed_since = all(
            each.fill for each in takewhile(lambda a: not chooses_coupon(a), reversed(self.trail.actions))
        )
        if not only_typed_since or not (by_button := choice.by_own_button(stage.view)):
            return False
        self.trail.actions = [each for each in self.trail.actions if not chooses_coupon(each)]
        await self.choose(pick, by_button)
        return True

    def is_eligible(self, node: Node, purpose: Purpose) -> bool:
        """Every coupon's row can have a button that says apply. Ours has been pressed, and the rest never are."""
        if not super().is_eligible(node, purpose):
            return False
        if purpose is not Purpose.APPLY:
            return not node.is_control or not self._onward.names_a_coupon(node)
        rows = self.stage.view.all_again([*self.rows, *self.stage.history, *self.stage.listed_cars])
        # While the dialog in which we chose is open, what lies under it is out of reach.
        near = self.last_touched and self.stage.view.again(self.last_touched)
        layers = open_layers(self.stage.view) if near and near.visible else []
        if (
            near
            and any(layer.holds(near) for layer in layers)
            and not any(layer.holds(node) for layer in layers)
        ):
            return False
        repeats = node.key in self.touched and prompt_around(node) is None
        return not (
            repeats
            or declining(node)
            or self._onward.names_a_coupon(node)
            or any(row.holds(node) for row in rows)
        )

    async def probe(self, action: Action, purpose: Purpose, heal: bool) -> Node | None:
        if purpose is not Purpose.APPLY or not action.click:
            return await super().probe(action, purpose, heal)
        if self.stage.gate.write:
            return None
        matched = [node for node in await self.trail.find(action.target, action.frame) if node.drawn]
        if not heal or any(is_unchanged(node, self.wanted(action, purpose)) for node in matched):
            return await super().probe(action, purpose, heal)
        recorded = self.trail.prints.get(action.target)
        return (
            next(filter(self._onward.is_reworded_yes, matched), None)
            or (self._onward.yes_to_our_question() if recorded is None or recorded.layer else None)
            or await super().probe(action, purpose, True)
            or enabled_by_choice(self, self._onward)
        )

    async def can_do_without(self, action: Action, purpose: Purpose) -> bool:
        if purpose is Purpose.APPLY:
            return (
                action.commits
                or self.stage.gate.marked
                or self._onward.says_no
                or await self.is_next_in_sight()
            )
        return await super().can_do_without(action, purpose)

    def _as_preview(self) -> Answer | None:
        """What passed as the write only brought the site's question. The next walk may answer it.

        It is a refusal like any other, so a fresh read has to show first that nothing was stored.
        """
        gate = self.stage.gate
        if (
            self.stage.capturing
            or not gate.write
            or not (question := self._onward.question_after_write(self.obstacles.moment))
        ):
            return None
        return Answer(
            Reason.SITE_DECLINED, mendable=True, asks_first=True, said=self.job.redact(question)[:200]
        )

    def _forget_dropped_confirmation(self) -> None:
        """Some sites ask only about paid coupons, so only the coupon that `capture` gave can tell."""
        job, known = self.job, self.trail.questions
        given = job.baseline.script(job.ticket.site, "check").recording.labels
        is_plain = all(asks_to_apply(each, repeat_is_meant=False) for each in known)
        if is_plain and (job.coupon.history or job.coupon.label) in given:
            self.trail.questions = []  # One that was asked again is put back with those accepted.

    def _note_new_rule(self, answer: Answer) -> None:
        self.job.missing.append(
            Difference(
                kind=Kind.POLICY_CHANGED,
                step="discount",
                what="input required",
                before="no such input",
                after=self.job.generalize(answer.said),
            )
        )

    def _require_same_car(self, choice: Choice) -> None:
        """A repair that has led off the page whose car was checked must show that it is still that car."""
        stage, written = self.stage, self.job.baseline.script(self.job.ticket.site, "discount")
        usual = {each.name for each in written.recording.controls.values()} - {""}
        prints = [
            self.trail.prints.get(a.target)
            for a in self.trail.actions
            if a.click and a not in written.actions
        ]
        calls = stage.calls_since(self._began)
        if (
            all(each and each.name in usual for each in prints)
            or not calls
            or stage.view.all_again(stage.history)
        ):
            return
        pane = choice.target.pane
        shown = {
            plate
            for node, plate in plate_holders(stage.view).items()
            if node.pane is pane and (node.visible or node.flags & CHECKED)
        }
        is_by_id = not shown and any(stage.gate.car.field_in(each.call) for each in calls)
        if shown != {self.job.ticket.plate} and not is_by_id:
            raise stage.lost(
                "The page that offers the coupon does not name this car alone.", "the car's page"
            )

    async def _before_press(self, purpose: Purpose) -> None:
        if purpose is not Purpose.APPLY:
            return
        await fill_new_memo(self)
        await acknowledge(self)
        # A new question can come between two of the baseline's presses.
        if not self.stage.capturing and not await super().probe(self.left[0][0], purpose, False):
            recorded = self.trail.prints.get(self.left[0][0].target)
            if recorded and not recorded.layer and (yes := self._onward.yes_to_our_question()):
                await self.act(Action(click=UNNAMED), yes, purpose, added=True)

    async def _see_through(self) -> None:
        """The baseline's presses are spent. If nothing has been written, the site wants one more."""
        stage, gate = self.stage, self.stage.gate
        gate.committing = True
        for patience in (THOROUGH,) * _MAX_ADDED_PRESSES + (PATIENT,):
            if gate.write is None:
                await stage.screen.look(patience)
            if stage.capturing:
                gate.single_out_write()
            if gate.write or gate.objection or stage.capturing or self._onward.says_no:
                break
            await self.steadily(lambda: press_on(self, self._onward))
        self.conclude()

    def conclude(self) -> None:
        """Raises unless something may have been written."""
        stage, gate = self.stage, self.stage.gate
        answer = self.answer()
        if answer.refusal is Reason.SITE_DECLINED and not answer.asks_first:
            stage.input_asked = True
            if not answer.mendable:
                self._note_new_rule(answer)
        if gate.write or gate.marked:
            if not answer.refusal:
                gate.single_out_write()  # Or a write with a read's name would go on record as safe to repeat.
                self._forget_dropped_confirmation()
            self.trail.move_commit_to_last()
            self._committed = True
            return
        if answer.mendable:
            raise InputAsked
        if answer.refusal:
            raise Stop(answer.refusal, f"The site refused: {answer.said}")
        if answer.logged_out:
            raise SessionExpired
        if asked := self._onward.open_questions:
            raise Stop(Reason.QUESTION_DECLINED, f"The site asks something else: {asked[0][:200]}")
        stage.raise_if_explained(self._onward.since)
        if gate.objection:
            raise gate.objection
        commit = next(action for action in self.script.actions if action.commits)
        raise stage.lost(f"The coupon was chosen, and no press led to a write. {answer.said}", str(commit))

    async def _close_result(self, action: Action, purpose: Purpose) -> None:
        """The next read does not depend on it. It is healed for the batch's sake."""
        stage, answer = self.stage, self.answer()
        write = stage.gate.write
        troubled = answer.refusal or answer.logged_out or not write or not write.reply or write.reply.is_error
        node = None if troubled or not action.click else await super().probe(action, purpose, False)
        if node is None and not troubled and action.click and not action.optional:
            await stage.screen.look(THOROUGH)
            layers = open_layers(stage.view)
            node = await super().probe(action, purpose, not stage.capturing)
            node = node or next(
                iter(closers(layers[-1], stage.view) if layers and not stage.capturing else ()), None
            )
            if node is None and (self.trail.repaired or await self._result_has_gone(action, purpose)):
                self.trail.note_repair(f"{action} is no longer needed")
                return
        prompt = node and prompt_around(node)
        if (
            node
            and (declining(node) or not (prompt and asks(prompt.prose)))
            and self.obstacles.may_press(node)
        ):
            await self.act(action, node, purpose)
        else:
            self.trail.keep(action, was=action)

    async def _result_has_gone(self, action: Action, purpose: Purpose) -> bool:
        """The site reports success in another way now, so a batch would wait for its dialog in vain."""
        stage = self.stage
        if stage.capturing or not reports_success(stage, self._onward.since):
            return False
        await stage.screen.look(PATIENT)
        return action.target in self.trail.prints and not await super().probe(action, purpose, False)
