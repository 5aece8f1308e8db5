"""Reads what a page asks before anything is answered. Only our own confirmation gets a yes."""

from domain import messages
from domain.labels import showing, tidy, whole
from domain.plate import plain, plates_in
from tools.gate import Gate
from tools.job import Job, Mode
from tools.matching.purpose import SAYS, Purpose

MAX_QUESTION = 160


class Questions:
    def __init__(self, job: Job, gate: Gate, recorded: set[str]) -> None:
        self._job = job
        self._gate = gate
        self._recorded = recorded
        self.repeat = False  # The car has this coupon already, and one more is meant.
        self.heard: list[str] = []  # Every native dialog.
        self.accepted: list[str] = []
        self.declined: list[str] = []

    def answer_native(self, kind: str, text: str) -> str | None:
        text, gate = tidy(plain(text)), self._gate
        self.heard.append(text)
        if kind == "alert":
            return ""
        if gate.coupon_chosen and not gate.write:
            if kind == "prompt" and SAYS[Purpose.MEMO].search(text) and not messages.is_risky(text):
                return self._job.ticket.ticket_id
            if kind == "confirm" and self.is_ours(text):
                self.accepted.append(self._job.generalize(text)[:MAX_QUESTION])
                return ""
        if kind == "confirm" and gate.step == "search" and self.is_about_our_car(text):
            return ""
        self.decline(text)
        return None

    def decline(self, text: str) -> None:
        self.declined.append(text)
        self._job.note("question_declined", text)

    def is_ours(self, text: str) -> bool:
        """Does it ask whether to apply our coupon to our car, and nothing more?"""
        if self.names_another(text):
            return False
        if self._job.generalize(text)[:MAX_QUESTION] in self._recorded:
            return True
        # A coupon's own name can hold any word.
        bare = whole(self._job.coupon.label).sub(" 할인 ", text)
        if self._job.mode is Mode.CAPTURE and SAYS[Purpose.APPLY].search(bare):
            return not messages.undoes(bare)
        return messages.asks_to_apply(bare, repeat_is_meant=self.repeat) or messages.only_asks_to_go_on(text)

    def is_about_our_car(self, text: str) -> bool:
        return messages.asks_which_car(text) and plates_in(text) == [self._job.ticket.plate]

    def is_grave(self, text: str) -> bool:
        """For a button that the baseline names: would pressing it now agree to something else?"""
        if self._gate.coupon_chosen and not self._gate.write:
            return not self.is_ours(text) and (
                self.names_another(text) or bool(messages.QUESTION.search(text))
            )
        return bool(
            messages.TAKE_OVER.search(text) or (messages.QUESTION.search(text) and messages.is_risky(text))
        )

    def names_another(self, text: str) -> bool:
        job = self._job
        plates, label = plates_in(text), job.coupon.label
        if plates and job.ticket.plate not in plates:
            return True
        # Korean joins a particle to the name, so a name is looked for with its ending loose.
        spaced = text.translate({ord(particle): " " for particle in "을를"})
        rest = whole(label).sub(" ", spaced)
        for other in job.other_labels:
            longer = whole(label).search(other)
            if whole(other).search(spaced if longer else rest) and (longer or not showing([spaced], label)):
                return True
        return False
