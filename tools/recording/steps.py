"""Cuts a recording into the four steps, leaving out the person's slips and detours."""

from collections.abc import Iterable, Sequence
from itertools import takewhile

from domain.errors import BadInput
from domain.labels import token
from domain.plate import normalize
from tools.matching.layers import declining
from tools.matching.purpose import UNDERSTOOD
from tools.matching.rows import is_harmless
from tools.recording.draft import Draft, Json, as_commit
from tools.recording.gestures import Gesture
from tools.recording.landmarks import (
    History,
    Pick,
    car_pick,
    choice_like,
    committing,
    coupon_pick,
    other_labels,
    selected_car,
    shows_car,
)
from tools.recording.values import TODO, login_values, plate_value, work_value
from tools.recording.writing import Writer, about, dismisses, is_idle, is_key, pressed


def draft_of(url: str, gestures: Sequence[Gesture], label: str | None = None) -> Draft:
    """`label` names the coupon that was applied, for a portal that does not make it plain."""
    return _Cutter(list(gestures)).draft(url, label)


class _Cutter:
    def __init__(self, gestures: list[Gesture]) -> None:
        self.all = gestures
        self.entries = _plate_entries(gestures)
        passwords = [each for each in gestures if each.kind == "password"]
        if not passwords:
            raise BadInput("No password was typed. Record from the login page on.")
        self.entries = {
            each: text for each, text in self.entries.items() if self._is_before(passwords[0], each)
        }
        if not self.entries:
            raise BadInput("No search found a car. Search for a parked car by its plate or last four digits.")
        self.first_entry = next(iter(self.entries))
        self.password = [each for each in passwords if self._is_before(each, self.first_entry)][-1]
        later = self._between(self.password, self.first_entry)
        self.sign_in = next((each for each in later if each.calls and not each.is_typing), self.password)
        self.typed = _last_in_each_field([*self._between(None, self.sign_in), self.password])
        plain = [each for each in self.typed if each.kind == "type"]
        self.values = dict(zip(plain, login_values([about(each.node) for each in plain]), strict=True))
        self.username = next((each.text for each in plain if self.values[each] == "{username}"), "")
        self.write = Writer([each.text for each in plain])
        self.notes: list[str] = []

    def draft(self, url: str, label: str | None) -> Draft:
        work = self._between(self.first_entry, None)
        found = coupon_pick(work, self.entries[self.first_entry][-4:], self.username, label)
        if not found:
            raise BadInput("No coupon was seen to be applied. Record again, or name it with --label.")
        coupon, history = found
        entry = [each for each in self.entries if self._is_before(each, coupon.gesture)][-1]
        coupon = self._last_choice(entry, coupon, history)
        digits, to_coupon = self.entries[entry][-4:], self._between(entry, coupon.gesture)
        picks = [pick for each in to_coupon if (pick := car_pick(each, digits))]
        car = next((each for each in reversed(picks) if each.row.tag == picks[0].row.tag), None)
        search, rest = self._search(entry, car, to_coupon)
        discount, opening = self._discount(rest, coupon, history)
        steps = {
            "login": self._login(),
            "search": search,
            "discount": discount,
            "check": self._check(coupon, history, opening, digits, car),
        }
        return Draft(url, coupon.shown, steps=steps, other_labels=other_labels(coupon), notes=self.notes)

    def _login(self) -> list[Json]:
        before = self._between(None, self.sign_in)
        # After a wrong password, the clicks of the earlier tries are not part of the way in.
        first_try = next(each for each in self.all if each.kind == "password")
        slips = [] if first_try is self.password else self._between(first_try, self.password)
        kept = [each for each in before if each in self.typed or not (each.is_typing or each in slips)]
        kept.sort(key=self._first_in_field)
        values = self.values | {self.password: "{password}"}
        actions = [self.write.action(each, values.get(each)) for each in _meant(kept)]
        return actions + self._actions(
            [each for each in (self.sign_in,) if not each.is_typing] + self._way_in()[0]
        )

    def _way_in(self) -> tuple[list[Gesture], list[Gesture]]:
        """A search starts by loading the page that login led to, so what stays on that page belongs to it."""
        way = [each for each in self._between(self.sign_in, self.first_entry) if not is_key(each)]
        home = self.first_entry.address
        searching = [each for each in way if each.address == home and not dismisses(each)]
        return [each for each in way if each not in searching], searching

    def _search(
        self, entry: Gesture, car: Pick | None, later: list[Gesture]
    ) -> tuple[list[Json], list[Gesture]]:
        value, digits = plate_value(self.entries[entry]) or "{plate}", self.entries[entry][-4:]
        typing = self.write.action(entry, value) if entry.is_typing else self.write.keypad(entry, value)
        before = self._way_in()[1]
        if not entry.is_typing:
            before = [
                each for each in before if not entry.node.parent or not entry.node.parent.holds(each.node)
            ]
        actions = [*self._actions(each for each in before if not self._same_field(each, entry)), typing]
        if car:
            submitting = takewhile(lambda each: not car_pick(each, digits), later)
            actions += [*self._actions(submitting), self.write.pick(car, "{plate}")]
            later = later[later.index(car.gesture) + 1 :]
        else:
            self.notes.append(
                "The search went straight to the car, so its list of several cars was not seen. "
                "It is found when a ticket first meets it, and proposed as a change."
            )
        opening = list(takewhile(lambda each: not selected_car(each.view, digits, car), later))
        opening = opening if len(opening) < len(later) or not car else self._until_called(opening)
        return actions + self._actions(opening), later[len(opening) :]

    def _discount(
        self, before: list[Gesture], coupon: Pick, history: History | None
    ) -> tuple[list[Json], list[Gesture]]:
        before = [each for each in before if each.is_typing or is_harmless(pressed(each.node) or each.node)]
        span = self._until_shown(coupon, history)
        commit = committing([coupon.gesture, *span])
        actions = [*self._actions(before), self.write.pick(coupon, "{coupon}")]
        if commit is not coupon.gesture:
            actions += [*self._actions(self._between(coupon.gesture, commit)), self.write.action(commit)]
        actions[-1] = as_commit(actions[-1])
        after = _meant(self._between(commit, None))
        closing = list(takewhile(_closes, after))[:2]
        opening = [each for each in after[len(closing) :] if each in span and history]
        # A person may search again to see the result, as every fresh read does anyway.
        for index, each in reversed(list(enumerate(opening))):
            if each in self.entries or car_pick(each, self.entries[self.first_entry][-4:]):
                opening = opening[index + 1 + (each in self.entries) :]
                break
        return actions + self._actions(closing), opening

    def _until_shown(self, coupon: Pick, history: History | None) -> list[Gesture]:
        later = self._between(coupon.gesture, None)
        shown_at = later.index(history.after) + 1 if history and history.after in later else 0
        return later[:shown_at] if history else list(takewhile(lambda each: each not in self.entries, later))

    def _last_choice(self, entry: Gesture, coupon: Pick, history: History | None) -> Pick:
        """Forgets a choice that was given up, which would otherwise be pressed for every ticket."""
        span = [*self._between(entry, coupon.gesture), coupon.gesture, *self._until_shown(coupon, history)]
        commit = committing(span[span.index(coupon.gesture) :])
        choices = [pick for each in span[: span.index(commit) + 1] if (pick := choice_like(coupon, each))]
        first, last = choices[0], choices[-1]
        if last.shown != coupon.shown:
            raise BadInput("More than one coupon was applied. Record again, with one.")
        given_up = span[span.index(first.gesture) : span.index(last.gesture)]
        self.all = [each for each in self.all if each.is_typing or each not in given_up]
        return last

    def _check(
        self, coupon: Pick, history: History | None, opening: list[Gesture], digits: str, pick: Pick | None
    ) -> Json:
        views = [*([history.view] if history else []), coupon.gesture.view]
        car = next(filter(None, (selected_car(view, digits, pick) for view in views)), None)
        selectors = self.write.selectors
        check: Json = {
            "car": selectors.of(car) if car else TODO,
            "applied": selectors.of_rows(history.rows) if history else TODO,
        }
        if history and self.username and any(token(self.username).search(row.text) for row in history.rows):
            check["ours"] = "{username}"
        elif history:
            self.notes.append(
                "The discount's row does not show the account's name, so every row counts as ours. "
                'If other stores\' rows are listed too, set "ours" in check.'
            )
        if opened := self._actions(each for each in opening if is_harmless(pressed(each.node) or each.node)):
            check["open"] = opened
        return check | self.write.frame(history.rows[0] if history else coupon.row)

    def _actions(self, gestures: Iterable[Gesture]) -> list[Json]:
        meant = _meant(gestures)
        typed = _last_in_each_field(meant)
        return [self.write.action(each) for each in meant if each in typed or not each.is_typing]

    def _between(self, start: Gesture | None, end: Gesture | None) -> list[Gesture]:
        return self.all[self.all.index(start) + 1 if start else 0 : self.all.index(end) if end else None]

    def _is_before(self, one: Gesture, other: Gesture) -> bool:
        return self.all.index(one) < self.all.index(other)

    def _first_in_field(self, gesture: Gesture) -> int:
        return next(
            i for i, each in enumerate(self.all) if each is gesture or self._same_field(each, gesture)
        )

    @staticmethod
    def _same_field(one: Gesture, other: Gesture) -> bool:
        return one.is_typing and other.is_typing and about(one.node) == about(other.node)

    @staticmethod
    def _until_called(gestures: list[Gesture]) -> list[Gesture]:
        return gestures[: max((i + 1 for i, each in enumerate(gestures) if each.calls), default=0)]


def _plate_entries(gestures: list[Gesture]) -> dict[Gesture, str]:
    """Each typing of a plate that brought such a car up. On a keypad, it is the last key."""
    entries, keyed = {}, ""
    for index, gesture in enumerate(gestures):
        keyed = keyed + (pressed(gesture.node) or gesture.node).text if is_key(gesture) else ""
        text = normalize(gesture.text or keyed[-4:])
        following = gestures[index + 1 : index + 2]
        if not plate_value(text) or (keyed and any(map(is_key, following))):
            continue
        is_memo = work_value(text, about(gesture.node)) == "{ticket_id}"
        views = (view for each in gestures[index : index + 4] for view in each.after.values())
        if not (gesture.is_typing and is_memo) and any(shows_car(view, text[-4:]) for view in views):
            entries[gesture] = text
    return entries


def _last_in_each_field(gestures: list[Gesture]) -> list[Gesture]:
    last = {about(each.node): each for each in gestures if each.is_typing}
    return [each for each in last.values() if each.text or each.kind == "password"]


def _meant(gestures: Iterable[Gesture]) -> list[Gesture]:
    """Without clicks on nothing, and the second half of a double click."""
    meant: list[Gesture] = []
    for each in gestures:
        last = meant[-1] if meant else None
        again = last and last.kind == each.kind == "click" and last.node.key == each.node.key
        if not is_idle(each) and not (again and last and last.view.lines == each.view.lines):
            meant.append(each)
    return meant


def _closes(gesture: Gesture) -> bool:
    node = pressed(gesture.node) or gesture.node
    return gesture.kind == "click" and bool(
        dismisses(gesture) or declining(node) or UNDERSTOOD.search(node.text)
    )
