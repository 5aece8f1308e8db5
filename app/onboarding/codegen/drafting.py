"""Cuts a script into the four steps, by the words in its locators. Unlike a recording, it has no page to see."""

import re
from collections.abc import Callable
from itertools import takewhile
from urllib.parse import urlsplit

from app.onboarding.codegen import javascript
from app.onboarding.codegen import python as python_syntax
from app.onboarding.codegen.locators import text_of
from app.onboarding.codegen.meanings import closes, is_digit, is_password, is_plate, undoes, words_in
from app.onboarding.codegen.moves import Move, moves_of
from app.onboarding.secrecy import Secrets, is_opaque, plain_address
from domain.errors import BadInput
from domain.labels import whole, without_stock
from tools.matching.purpose import CLOSE, NOT_AGAIN, SAYS, YES, Purpose
from tools.recording.draft import Draft, Json, as_commit
from tools.recording.landmarks import is_verb
from tools.recording.values import (
    COUPON_LIKE,
    TODO,
    account_value,
    fixed_choice,
    login_values,
    plate_value,
    work_value,
)

_PLATE_LIKE = r"[가-힣]\s*\d{3}"
_COUPON_TEXTS = r"시간|\d분|\d원|권"
_ANY_COUPON = re.compile(r"(할인|주차)권\s*(선택|목록|종류|등록|적용)?")
# Codegen cuts the digits off a text's start: "가9070", "-01-04 20:11".
_CAR_ROW = re.compile(r"[가-힣]\s?\d{4}(?!\d)|\d\d:\d\d")


def draft_from_script(text: str, label: str | None, *, python: bool) -> Draft:
    try:
        statements = (python_syntax if python else javascript).statements_in(text)
    except RecursionError:
        raise BadInput("nested too deeply") from None
    notes: list[str] = []
    return _Cutter(moves_of(statements, notes), label, notes).draft()


class _Cutter:
    def __init__(self, moves: list[Move], label: str | None, notes: list[str]) -> None:
        self.expected = [move for move in moves if move.verb == "expect"]
        self.left = [move for move in moves if move.verb != "expect"]
        self.label, self.notes = label, notes
        self.secrets = Secrets()
        self.digits = ""
        self.typed: dict[str, Move] = {}  # By the field's selector.
        self.last_field = TODO
        self.frame: Json = {}  # Of the last move that was taken.

    def draft(self) -> Draft:
        *_, start = self._through(lambda move: move.verb == "goto" and bool(move.text), "opens an address")
        steps: Json = {"login": self._login(), "search": self._search(), "discount": self._discount()}
        steps = {name: list(map(self._discreet, actions)) for name, actions in steps.items()}
        steps["check"] = self._discreet(self._check())
        return Draft(
            plain_address(start.text, self.secrets), self.label or TODO, steps=steps, notes=self.notes
        )

    def _login(self) -> list[Json]:
        typing = self._through(is_password, "types into a field that is called a password")
        password = typing[-1]
        typing += self._through(lambda move: move.verb in ("click", "press"), "submits the login")
        last_fills = {move.where.selector: move for move in typing if move.verb == "fill"}
        fields = [move for move in last_fills.values() if move.where.selector != password.where.selector]
        values = dict(zip(fields, login_values([move.where.about for move in fields]), strict=True))
        self.secrets.add(password.text, *(move.text for move in last_fills.values()))
        values[password] = "{password}"
        way_in = self._take(lambda move: move.verb != "fill" and not self._keyed())
        return self._actions([m for m in typing if m in values or m.verb != "fill"] + way_in, values)

    def _search(self) -> list[Json]:
        actions = self._actions(self._take(lambda move: not is_plate(move) and not self._keyed()))
        if self._keyed():
            keys = self._take(is_digit)
            self.digits, where = "".join(key.where.said for key in keys)[-4:], keys[0].where
            at = max(index for index, link in enumerate(where.links) if text_of(link))
            actions.append(
                {"keypad": where.as_pick(at, r"^\d$")["pick"], "with": "{plate_last4}"} | where.frame
            )
        else:
            *_, entry = self._through(is_plate, "types a plate, or its last four digits")
            self.digits = entry.text.strip()[-4:]
            actions += self._actions([entry], {entry: plate_value(entry.text) or "{plate}"})
        actions += self._actions(
            self._through(lambda move: move.verb in ("click", "press"), "submits the search")
        )
        ahead = list(takewhile(lambda move: not self._names_coupon(move), self.left))
        car = next((move for move in ahead if self._names_car(move.where.said)), None)
        car = car or next(
            (move for move in ahead[:1] if move.verb == "click" and move.where.is_by_place), None
        )
        if car is None:
            self.notes.append(
                "No car is chosen from a list in the script. Add a pick, if the portal lists cars."
            )
            return actions
        actions += self._actions(self._through(lambda move: move is car, "")[:-1])
        return [*actions, self._pick(car, self._names_car, _PLATE_LIKE, "{plate}")]

    def _discount(self) -> list[Json]:
        *before, coupon = self._through(self._names_coupon, "chooses a coupon; name its label with --label")
        said = (
            coupon.text
            if coupon.verb == "select"
            else next(filter(self._is_coupon, map(text_of, coupon.where.links)))
        )
        words = [word for word in without_stock(said).split() if not word.isdigit() and not is_verb(word)]
        self.label = self.label or self.secrets.without(" ".join(words)) or TODO
        if coupon.verb == "select":
            choice = {"select": coupon.where.selector, "showing": "{coupon}"} | coupon.where.frame
        else:
            like = (
                _COUPON_TEXTS
                if re.search(_COUPON_TEXTS, self.label)
                else f"{_COUPON_TEXTS}|{re.escape(self.label)}"
            )
            choice = self._pick(coupon, self._is_coupon, like, "{coupon}")

        rest = [coupon, *self._take(lambda move: move.verb != "goto" and not is_plate(move))]
        alike = [m for m in rest[1:] if m.verb == "click" or m.where.selector == coupon.where.selector]
        if again := [move for move in alike if self._names_coupon(move)]:
            # As a plain click, it would give that coupon to every ticket.
            raise BadInput(f"lines {coupon.line} and {again[0].line} both choose a coupon; leave one")
        if undoing := next(filter(undoes, before), None):
            raise BadInput(f"line {undoing.line} deletes or cancels, as every ticket then would; remove it")
        # People take a test discount back, with a button such as 할인 취소 that says "discount" too.
        commit = self._committing([coupon, *takewhile(lambda move: not undoes(move), rest[1:])])
        actions = [*self._actions(before), choice, *self._actions(rest[1 : commit + 1])]
        actions[-1] = as_commit(actions[-1])
        closing = list(takewhile(closes, rest[commit + 1 :]))
        if dropped := rest[commit + 1 + len(closing) :] + self.left:
            self.notes.append(
                f"From line {dropped[0].line} on, the script was left out. If that leads to the car's discounts, put it in check's \"open\"."
            )
        return actions + [action | {"optional": True} for action in self._actions(closing)]

    def _committing(self, moves: list[Move]) -> int:
        """The last press that says "apply", or the OK after it if that answers a question."""
        last = 0
        for index, move in enumerate(moves[1:], 1):
            if move.verb in ("fill", "select"):
                continue
            if last and closes(move):
                break
            if move.verb == "press" or SAYS[Purpose.APPLY].search(words_in(move)):
                last = index
        oks = len(list(takewhile(lambda move: bool(YES.search(words_in(move))), moves[last + 1 :])))
        asked = any(move.asks for move in moves[: last + 1])
        last += oks > 1 or (oks == 1 and not asked)
        if oks == 1 or (last == 0 and len(moves) > 1 and not oks):
            self.notes.append(
                f"Line {moves[last].line} is taken to be the press that sends the discount. Check that."
            )
        return last

    def _check(self) -> Json:
        def shown(is_it: Callable[[str], object]) -> Move | None:
            return next(
                (m for m in reversed(self.expected) if is_it(m.text) and not is_it(m.where.said)), None
            )

        history = shown(whole(self.label or TODO).search)
        car = shown(lambda text: self.digits in text and not whole(self.label or TODO).search(text))
        rows = history.where.selector if history else TODO
        if rows != TODO and not re.search(r"\b(tr|li|row|listitem)\b[^ ]*$", rows):
            rows += " >> tr" if "=" in rows else " tr"
        self.notes.append(
            'check has "ours": "{username}". Change it if our rows show something else, such as a store.'
        )
        check = {"car": car.where.selector if car else TODO, "applied": rows}
        seen = history or car
        return check | {"ours": "{username}"} | (seen.where.frame if seen else self.frame)

    def _pick(self, move: Move, is_it: Callable[[str], object], like: str, value: str) -> Json:
        links = move.where.links
        by_text = [index for index, link in enumerate(links) if is_it(text_of(link))]
        by_place = [index for index, link in enumerate(links) if link.name in ("first", "last", "nth")]
        rows = move.where.as_pick((by_text or by_place)[0], like)
        return {"pick": rows["pick"], "showing": value} | rows | move.where.frame

    def _actions(self, moves: list[Move], values: dict[Move, str] | None = None) -> list[Json]:
        actions = []
        for move in moves:
            about, selector = move.where.about, move.where.selector
            if move.verb == "goto":
                address = urlsplit(plain_address(move.text, self.secrets))
                actions.append({"goto": address._replace(scheme="", netloc="").geturl() or "/"})
                continue
            if move.verb == "fill":
                more: Json = {"with": self._value(move, (values or {}).get(move))}
            elif move.verb == "press":
                selector = selector if move.where.links else self.last_field
                more = {"with": "Enter"}
            elif move.verb == "select":
                more = {"showing": fixed_choice(move.text, about) or TODO}
            else:
                more = {"optional": True} if CLOSE.search(words_in(move)) or NOT_AGAIN.search(about) else {}
            self.last_field = selector if move.verb == "fill" else self.last_field
            actions.append({move.verb: selector} | more | move.where.frame)
        return actions

    def _value(self, move: Move, known: str | None) -> str:
        first = self.typed.setdefault(move.where.selector, move)
        if value := known or work_value(move.text, move.where.about):
            return value
        if first is not move and move.where.selector != TODO:
            # A second try at the password, or another car, would pass for a field of the account.
            raise BadInput(f"lines {first.line} and {move.line} type into the same field; leave one try")
        return account_value(move.where.about)

    def _discreet(self, action: Json) -> Json:
        """With TODO for each text that holds the account, a session or the test car."""

        def is_private(key: str, text: object) -> bool:
            if not isinstance(text, str) or key in ("with", "ours") or text in ("{plate}", "{coupon}"):
                return False
            names_car = self.digits in re.findall(r"\d+", text)
            return names_car or self.secrets.are_in(text) or (key == "frame" and is_opaque(text))

        return {key: TODO if is_private(key, each) else each for key, each in action.items()}

    def _take(self, fits: Callable[[Move], bool]) -> list[Move]:
        taken = []
        while self.left and fits(self.left[0]):
            taken.append(self.left.pop(0))
            self.frame = taken[-1].where.frame
        return taken

    def _through(self, is_last: Callable[[Move], bool], what: str) -> list[Move]:
        taken = self._take(lambda move: not is_last(move))
        if not self.left:
            raise BadInput(f"found no line that {what}")
        self.frame = self.left[0].where.frame
        return [*taken, self.left.pop(0)]

    def _keyed(self) -> bool:
        return len(self.left) > 3 and all(map(is_digit, self.left[:4]))

    def _names_car(self, text: str) -> bool:
        return bool(_CAR_ROW.search(text)) or self.digits in text

    def _names_coupon(self, move: Move) -> bool:
        texts = map(text_of, move.where.links)
        return (move.verb == "select" and not SAYS[Purpose.QUANTITY].search(words_in(move))) or (
            move.verb == "click" and any(map(self._is_coupon, texts))
        )

    def _is_coupon(self, text: str) -> bool:
        if not text or self._names_car(text):
            return False
        if self.label and (whole(self.label).search(text) or (len(text) > 1 and self.label.endswith(text))):
            return True
        return bool(COUPON_LIKE.search(_ANY_COUPON.sub("", text)))
