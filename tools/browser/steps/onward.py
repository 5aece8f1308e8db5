"""What the page offers once the coupon is chosen: which press leads on to the write, and whether one may."""

from collections import defaultdict
from collections.abc import Collection

from domain import messages
from domain.labels import whole
from tools.browser.stage import Moment, Stage
from tools.browser.steps.answer import answer_to, reports_success
from tools.matching.controls import fit
from tools.matching.dom import Node
from tools.matching.fingerprint import name_of
from tools.matching.layers import asks, declining, open_layers, pressables, prompt_around
from tools.matching.purpose import BACK, NEXT, SAYS, YES, Purpose, says_only
from tools.matching.rows import innermost, is_harmless

_SHORT_NAME = 12


class Onward:
    def __init__(self, stage: Stage) -> None:
        """Made just before the choice, so that it can tell what came of it."""
        self._stage = stage
        self.since = stage.now()

    @property
    def may_have_written(self) -> bool:
        """An unknown call has passed. A GET that only brought a page is taken for a preview."""
        gate = self._stage.gate
        previews = all(e.call.method == "GET" and e.reply and e.reply.status == 200 for e in gate.doubted)
        return gate.marked and (not previews or reports_success(self._stage, self.since))

    @property
    def says_no(self) -> bool:
        answer = answer_to(self._stage, self.since)
        return bool(answer.refusal or answer.logged_out or self._declined)

    @property
    def open_questions(self) -> list[str]:
        """Those that were declined, or are still on the screen."""
        stage = self._stage
        layers = [
            each.prose
            for each in open_layers(stage.view)
            if asks(each.prose) and not stage.is_workplace(each)
        ]
        # A page of its own can ask too, with no box around the question and its buttons.
        lines = [line for line in stage.said_since(self.since) if asks(line) and messages.is_risky(line)]
        return list(dict.fromkeys([*self._declined, *layers, *lines]))

    def names_a_coupon(self, node: Node) -> bool:
        return any(whole(label).search(node.text) for label in self._stage.job.other_labels)

    def yes_to_our_question(self) -> Node | None:
        """In a dialog, a panel or a page that came after the choice and asks whether to apply."""
        answers: dict[Node, list[Node]] = defaultdict(list)
        for node in innermost(self.new_controls()):
            usable = is_harmless(node) and not (declining(node) or node.disabled or node.is_choice)
            if usable and not self.names_a_coupon(node) and (prompt := prompt_around(node)):
                answers[prompt].append(node)
        ours = [prompt for prompt in answers if self._stage.questions.is_ours(prompt.prose)]
        # The page or the panel in which we chose may have been drawn anew, under the question.
        ours = innermost([prompt for prompt in ours if asks(prompt.prose)]) or ours
        found = [node for prompt in ours for node in self._yes_among(answers[prompt], prompt)]
        return found[0] if len(found) == 1 else None

    def question_after_write(self, pressed: Moment) -> str | None:
        """Our own confirmation, where the write's reply should have been the end."""
        stage, write = self._stage, self._stage.gate.write
        if not write or not write.reply or write.reply.is_outage or reports_success(stage, self.since):
            return None
        if str(write.shape) in stage.gate.previews:
            return None
        natives = [text for text in self._declined if asks(text) and stage.questions.is_ours(text)]
        # A question that was on the screen when the write left has had its answer.
        shown = [
            line for line in stage.said_since(pressed) if asks(line) and line not in stage.questions.heard
        ]
        drawn = shown if all(map(stage.questions.is_ours, shown)) else []
        return next((text for text in (*natives, *drawn) if not messages.asks_for_another(text)), None)

    def is_reworded_yes(self, node: Node) -> bool:
        """For the baseline's own button, in our own question, in words that we do not know."""
        prompt = prompt_around(node)
        if not (prompt and asks(prompt.prose) and self._stage.questions.is_ours(prompt.prose)):
            return False
        others = [
            each for each in pressables(prompt, self._stage.view) if each is not node and not declining(each)
        ]
        rivals = any(YES.search(each.text) or fit(each, Purpose.APPLY) == 1 for each in others)
        return _is_plain(node) and not declining(node) and not rivals

    def enabled_by_choice(self) -> list[Node]:
        """Whatever it says, a button that our choice has woken is a way on."""
        shown = [node for node in self._stage.view.controls if node.visible and _is_plain(node)]
        return [node for node in shown if (was := self.since.view.again(node)) and was.disabled]

    def next_page(self, pressed: Collection[tuple[str, int]]) -> Node | None:
        """For a step that has come between the choice and the question."""
        shown = [node for node in self._stage.view.controls if node.visible and node.key not in pressed]
        onward = [node for node in shown if NEXT.search(node.text) and not node.disabled]
        onward = [node for node in onward if not self.since.view.showed(node)] or onward
        is_harmless_step = not any(map(messages.is_risky, self._stage.said_since(self.since)))
        return onward[0] if len(onward) == 1 and is_harmless_step else None

    def _yes_among(self, buttons: list[Node], prompt: Node) -> list[Node]:
        every = pressables(prompt, self._stage.view)
        applying = [node for node in buttons if says_only(name_of(node), SAYS[Purpose.APPLY])]
        agreeing = [node for node in buttons if YES.search(name_of(node))]
        # Words that we do not know are a yes only as the one way on.
        is_lone = sum(not declining(node) for node in every) == 1 and not any(
            n.disabled for n in prompt.subtree()
        )
        if asks(prompt.prose):
            return applying or agreeing or (buttons if is_lone else [])
        if self.may_have_written or _reports(prompt):
            return []
        # An OK with a way to say no beside it answers a question, with or without a question mark.
        can_say_no = any(declining(node) == 1 or BACK.search(node.text) for node in every)
        names_ours = is_lone and len(every) > 1 and whole(self._stage.job.coupon.label).search(prompt.prose)
        return applying or (agreeing if can_say_no else []) or (buttons if names_ours else [])

    def new_controls(self) -> list[Node]:
        return [
            node for node in self._stage.view.controls if node.visible and not self.since.view.showed(node)
        ]

    @property
    def _declined(self) -> list[str]:
        return self._stage.questions.declined[self.since.declined :]


def _is_plain(button: Node) -> bool:
    return len(button.text) < _SHORT_NAME and is_harmless(button)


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
