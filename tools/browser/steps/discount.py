"""Chooses the coupon by its whole name, and presses on until the gate has seen the one write."""

from collections import defaultdict

from baselines.actions import Action
from domain import messages
from domain.errors import SessionExpired, Stop
from domain.labels import whole
from domain.outcome import Reason
from tools.browser.hands import Stale
from tools.browser.screen import PATIENT, THOROUGH
from tools.browser.stage import Moment
from tools.browser.steps.answer import answer_to, reports_success
from tools.browser.steps.offers import Choice, CouponWalk
from tools.browser.trail import UNNAMED
from tools.matching.cars import plate_holders
from tools.matching.controls import candidates, fit, is_unchanged, winner
from tools.matching.dom import CHECKED, Node, View
from tools.matching.fingerprint import form_of, label_of, name_of
from tools.matching.layers import asks, closers, declining, open_layers, pressables, prompt_around
from tools.matching.purpose import BACK, NEXT, SAYS, YES, Purpose, chooses_coupon, says_only
from tools.matching.rows import ids_in, innermost, is_harmless
from tools.portal import Answer

_MAX_ADDED_PRESSES = 3
_CHECKED_IT = messages.words(
    r"확인(했|함|하였)|맞(아요|습니다|음)|\bI (have )?(checked|verified|confirm)|is correct"
)
_REQUIRED = messages.words(r"\*|필수|required")


class MemoAsked(Exception):
    """The page wants a memo, and nothing was sent. The step begins again with one."""


class DiscountWalk(CouponWalk):
    _chosen: Moment | None = None
    _committed = False
    _answer: Answer | None = None

    async def run(self) -> Answer:
        self.trail.note_outline()
        await self.perform_all()
        return self.answer()

    def answer(self) -> Answer:
        self._answer = self._answer or answer_to(self.stage, self._chosen or self.stage.now())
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
        if await self.fill_new_memo():
            choice = await self.find_choice(action)
        for row in choice.rows:
            stage.gate.coupon.note(ids_in(row), ours=row is choice.offer.row)
        if open_layers(stage.view) and choice.target.tag != "option":
            await self.obstacles.uncover(choice.target)
        self._chosen = stage.now()
        stage.gate.coupon_chosen = True
        try:
            await self.select_row(action, choice.rows, choice.offer.row, choice.target)
        except Stale:
            stage.gate.coupon_chosen = False
            raise

    def is_eligible(self, node: Node, purpose: Purpose) -> bool:
        """Every coupon's row can have a button that says apply. Ours has been pressed, and the rest never are."""
        if not super().is_eligible(node, purpose):
            return False
        if purpose is not Purpose.APPLY:
            return not node.is_control or not self._names_a_coupon(node)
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
            repeats or declining(node) or self._names_a_coupon(node) or any(row.holds(node) for row in rows)
        )

    async def probe(self, action: Action, purpose: Purpose, heal: bool) -> Node | None:
        if purpose is Purpose.APPLY and self.stage.gate.write:
            return None
        found = await super().probe(action, purpose, False)
        if found or not heal:
            return found
        matched = [node for node in await self.trail.find(action.target, action.frame) if node.drawn]
        if any(is_unchanged(node, self.wanted(action, purpose)) for node in matched):
            return await super().probe(action, purpose, True)  # It is there, and disabled.
        for node in matched if purpose is Purpose.APPLY else ():
            # The same button, in our own question, in words that we do not know.
            prompt = prompt_around(node)
            if prompt and asks(prompt.prose) and self._is_only_yes(node, prompt):
                return node
        if purpose is Purpose.APPLY and action.click and (yes := self._yes_to_our_question()):
            recorded = self.trail.prints.get(action.target)
            if recorded is None or recorded.layer:
                return yes
        found = await super().probe(action, purpose, True)
        return found or (self._enabled_by_choice() if purpose is Purpose.APPLY and action.click else None)

    async def can_do_without(self, action: Action, purpose: Purpose) -> bool:
        if purpose is Purpose.APPLY:
            return (
                action.commits or self.stage.gate.marked or self._says_no() or await self.is_next_in_sight()
            )
        return await super().can_do_without(action, purpose)

    async def fill_new_memo(self) -> bool:
        """Only where the site wants one: a field that we were not told of may belong to something else."""
        if self.stage.capturing or any(
            action.fill and "ticket_id" in action.values
            for action in (*self.trail.actions, *self.script.actions)
        ):
            return False
        for field in self.stage.view.fields:
            if field.visible and not field.data and fit(field, Purpose.MEMO) and not field.disabled:
                marked = "required" in field.attrs or field.attr("aria-required") == "true"
                if marked or self.stage.memo_asked or _REQUIRED.search(f"{label_of(field)} {name_of(field)}"):
                    memo = Action.model_validate({"fill": UNNAMED, "with": "{ticket_id}"})
                    await self.act(memo, field, Purpose.MEMO, added=True)
                    return True
        return False

    def _require_same_car(self, choice: Choice) -> None:
        """A repair that has led off the page whose car was checked must show that it is still that car."""
        stage, written = self.stage, self.job.baseline.script(self.job.ticket.site, "discount").actions
        led_away = any(action.click and action not in written for action in self.trail.actions)
        if not led_away or stage.view.all_again(stage.history):
            return
        pane = choice.target.pane
        shown = {
            plate
            for node, plate in plate_holders(stage.view).items()
            if node.pane is pane and (node.visible or node.flags & CHECKED)
        }
        if shown != {self.job.ticket.plate}:
            raise stage.lost(
                "The page that offers the coupon does not name this car alone.", "the car's page"
            )

    async def _before_press(self, purpose: Purpose) -> None:
        if purpose is not Purpose.APPLY:
            return
        await self.fill_new_memo()
        await self._acknowledge()
        # A new question can come between two of the baseline's presses.
        if not self.stage.capturing and not await super().probe(self.left[0][0], purpose, False):
            recorded = self.trail.prints.get(self.left[0][0].target)
            if recorded and not recorded.layer and (yes := self._yes_to_our_question()):
                await self.act(Action(click=UNNAMED), yes, purpose, added=True)

    async def _acknowledge(self) -> None:
        """A box that says "I checked the plate" is true of us. One that agrees to anything is left."""
        view, before = self.stage.view, self._chosen
        boxes = [
            node
            for node in view.controls
            if node.type == "checkbox" and not node.flags & CHECKED and node.visible
        ]
        is_held_up = (
            any(node.visible and node.disabled and fit(node, Purpose.APPLY) for node in view.controls)
            if boxes
            else False
        )
        for box in boxes if before and not self.stage.capturing else ():
            label = label_of(box)
            if (
                (is_held_up or "required" in box.attrs)
                and _CHECKED_IT.search(label)
                and not messages.is_risky(label)
            ):
                await self.act(Action(click=UNNAMED), box, Purpose.OTHER, added=True)
                return

    def _may_have_written(self) -> bool:
        """An unknown call has passed. A GET that only brought a piece of this page is taken for a preview."""
        stage = self.stage
        if not stage.gate.marked:
            return False
        previews = all(
            e.call.method == "GET" and e.reply and e.reply.status == 200 for e in stage.gate.doubted
        )
        return not previews or reports_success(stage, self._chosen or stage.now())

    async def _see_through(self) -> None:
        """The baseline's presses are spent. If nothing has been written, the site wants one more."""
        stage, gate = self.stage, self.stage.gate
        gate.committing = True
        for patience in (THOROUGH,) * _MAX_ADDED_PRESSES + (PATIENT,):
            if gate.write is None:
                await stage.screen.look(patience)
            if stage.capturing:
                gate.single_out_write()
            if gate.write or gate.objection or stage.capturing or self._says_no():
                break
            await self.steadily(self._press_on)
        self.conclude()

    def conclude(self) -> None:
        """Raises unless something may have been written."""
        stage, gate = self.stage, self.stage.gate
        answer = self.answer()
        if gate.write or gate.marked:
            if not answer.refusal:
                gate.single_out_write()  # Or a write with a read's name would go on record as safe to repeat.
            self.trail.move_commit_to_last()
            self._committed = True
            return
        if answer.mendable:
            raise MemoAsked
        if answer.refusal:
            raise Stop(answer.refusal, f"The site refused: {answer.said}")
        if answer.logged_out:
            raise SessionExpired
        since = self._chosen or stage.now()
        asked = stage.questions.declined[since.declined :] + [
            each.prose for each in open_layers(stage.view) if asks(each.prose)
        ]
        if asked:
            raise Stop(Reason.QUESTION_DECLINED, f"The site asks something else: {asked[0][:200]}")
        stage.raise_if_explained(since)
        if gate.objection:
            raise gate.objection
        commit = next(action for action in self.script.actions if action.commits)
        raise stage.lost(f"The coupon was chosen, and no press led to a write. {answer.said}", str(commit))

    async def _press_on(self) -> None:
        stage = self.stage
        await self.fill_new_memo()
        await self._acknowledge()
        press = Action(click=UNNAMED)
        button = self._yes_to_our_question()
        # A call that may have been the write leaves room for the site's own question, and for nothing else.
        if (
            button is None
            and not self._may_have_written()
            and not any(asks(layer.prose) for layer in open_layers(stage.view))
        ):
            wanted = self.wanted(press, Purpose.APPLY)
            pool = [
                n for n in candidates(stage.view, wanted) if n.visible and self.is_eligible(n, Purpose.APPLY)
            ]
            button = winner([node for node in pool if not node.closest("nav") and not _is_tab(node)], wanted)
            button = button or self._enabled_by_choice() or self._next_page()
            if button is None and self._enter_submits():
                await self.press_enter(Purpose.APPLY)
        if button:
            await self.act(press, button, Purpose.APPLY, added=True)

    def _yes_to_our_question(self) -> Node | None:
        """In a dialog, a panel or a page that came after the choice and asks whether to apply."""
        view, before = self.stage.view, self._chosen
        new = [node for node in view.controls if before and node.visible and not before.view.showed(node)]
        answers: dict[Node, list[Node]] = defaultdict(list)
        for node in innermost(new):
            usable = is_harmless(node) and not (declining(node) or node.disabled or node.is_choice)
            if usable and not self._names_a_coupon(node) and (prompt := prompt_around(node)):
                answers[prompt].append(node)
        found = []
        for prompt, buttons in answers.items():
            applying = [node for node in buttons if says_only(name_of(node), SAYS[Purpose.APPLY])]
            if not self.stage.questions.is_ours(prompt.prose):
                continue
            if asks(prompt.prose):
                # Words that we do not know are a yes only as the one way on, beside a no.
                others = [node for node in pressables(prompt, view) if not declining(node)]
                lone = (
                    buttons
                    if len(others) == 1 and not any(n.disabled for n in prompt.subtree() if n.tag)
                    else []
                )
                found += applying or [node for node in buttons if YES.search(name_of(node))] or lone
            elif not self._may_have_written() and not _reports(prompt):
                found += applying or [node for node in buttons if _confirms(node, prompt, view)]
        return found[0] if len(found) == 1 else None

    def _is_only_yes(self, node: Node, prompt: Node) -> bool:
        others = [each for each in pressables(prompt, self.stage.view) if each is not node]
        rivals = any(
            YES.search(each.text) or fit(each, Purpose.APPLY) == 1 for each in others if not declining(each)
        )
        is_short = len(node.text) < 8 and is_harmless(node) and not declining(node)
        return is_short and not rivals and self.stage.questions.is_ours(prompt.prose)

    def _enabled_by_choice(self) -> Node | None:
        """Whatever it says, the one button that our choice has woken is the way on."""
        view, before = self.stage.view, self._chosen
        woken = [
            node for node in view.controls if before and (was := before.view.again(node)) and was.disabled
        ]
        usable = [node for node in woken if node.visible and self.is_eligible(node, Purpose.APPLY)]
        return usable[0] if len(usable) == 1 and is_harmless(usable[0]) and len(usable[0].text) < 12 else None

    def _next_page(self) -> Node | None:
        """A step that has come between the choice and the question."""
        view, before = self.stage.view, self._chosen
        new = [node for node in view.controls if before and node.visible and not before.view.showed(node)]
        onward = [node for node in new if NEXT.search(node.text) and not node.disabled]
        is_harmless_step = before is not None and not any(
            map(messages.is_risky, self.stage.said_since(before))
        )
        return onward[0] if len(onward) == 1 and is_harmless_step else None

    def _says_no(self) -> bool:
        stage, since = self.stage, self._chosen or self.stage.now()
        answer = answer_to(stage, since)
        return bool(answer.refusal or answer.logged_out or stage.questions.declined[since.declined :])

    def _enter_submits(self) -> bool:
        field = self.last_field and self.stage.view.again(self.last_field)
        if field is None or field.tag != "input" or any(action.press for action in self.trail.actions):
            return False
        form = form_of(field)
        return form is None or not any(
            node.is_control and node.type in ("submit", "image", "") and node.tag != "a"
            for node in form.subtree()
        )

    def _names_a_coupon(self, node: Node) -> bool:
        return any(whole(label).search(node.text) for label in self.job.other_labels)

    async def _close_result(self, action: Action, purpose: Purpose) -> None:
        """Nothing depends on it, since the next read starts from a new page. It is healed for the batch's sake."""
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
            if node is None and self.trail.repaired:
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


def _is_tab(node: Node) -> bool:
    return node.attr("role") == "tab" or node.tag == "summary" or "aria-expanded" in node.attrs


def _reports(prompt: Node) -> bool:
    """Tells how something went, and asks nothing."""
    text = prompt.prose
    wants_memo = messages.MEMO_REQUIRED.search(text) and not any(node.is_field for node in prompt.subtree())
    return bool(
        messages.SUCCESS.search(text)
        or messages.ERROR.search(text)
        or messages.refusal_in(text)
        or wants_memo
    )


def _confirms(button: Node, prompt: Node, view: View) -> bool:
    """An OK with a way to say no beside it answers a question, with or without a question mark."""
    return bool(YES.search(name_of(button))) and any(
        declining(node) == 1 or BACK.search(node.text) for node in pressables(prompt, view)
    )
