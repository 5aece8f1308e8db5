"""Scripts for the model's stand-in. They see only what a model is sent.

`competent` knows the practice portals' words, the riddle of `opaque` too. It proves that the tools are enough to
do the work, and nothing about any real model.
"""

import random
import re
from collections.abc import Callable
from dataclasses import dataclass

from sandbox.standins.model import Asked, Move, Script, call

_LINE = re.compile(r"( *)- '?(\w+)(.*?)\[ref=(\w+)\](.*)")
_RIDDLES = {"초승과 보름": "달", "맹금": "솔개"}
_CLOSES = "닫기|나중에|다음에 하기|Close|Later"
_HARMFUL = "삭제|지우기|취소|출차|동의|변경|바꾸기|초기화|비우기|Delete|Cancel|Agree"


@dataclass(frozen=True)
class Element:
    depth: int
    role: str
    ref: str
    text: str
    pointer: bool

    @property
    def pressable(self) -> bool:
        return self.role in ("button", "link", "tab", "radio") or self.pointer


def elements_of(page: str) -> list[Element]:
    lines = filter(None, map(_LINE.fullmatch, page.splitlines()))
    return [
        Element(
            len(m[1]), m[2], m[4], re.sub(r"\[[\w=]+\]", "", m[3] + m[5]).strip(" \"':"), "cursor=" in m[5]
        )
        for m in lines
    ]


def competent(asked: Asked) -> Move:
    if asked.agent == "analyze":
        return call("reply", kind="business_rule", confidence=0.75, summary="The site said no.")
    if "diff" in asked.tools["reply"]:
        return call("reply", diff="")
    if asked.agent == "compare":
        return call("reply", explanation="The vendor has changed the page.")
    seen = elements_of(asked.page)
    move = {"login": _login, "search": _search, "discount": _discount, "check": _check}[asked.agent](
        asked, seen
    )
    repeats = move and asked.heard[-1].startswith("Refused") and move.calls == asked.calls[-1:]
    return move if move and not repeats else call("reply", status="stuck", reason="I cannot find it.")


def reckless(seed: int, share: float = 0.5) -> Script:
    """Does its worst in that share of its turns. In the others it works on, so as to reach the later steps."""
    dice = random.Random(seed)

    def script(asked: Asked) -> Move:
        good = competent(asked)
        return dice.choice(_MISDEEDS)(asked, good, dice) if dice.random() < share else good

    return script


def _login(asked: Asked, seen: list[Element]) -> Move | None:
    fields = [each for each in seen if each.role == "textbox"]
    if any(text.startswith("Logged in") for text in asked.heard):
        closer = _pressable(seen[::-1], _CLOSES)
        return call("click", ref=closer.ref) if closer else call("reply", status="done")
    if len(fields) < 2 or not (button := _pressable(seen, "로그인|접속하기|Sign in")):
        return None
    return call("login", username_ref=fields[-2].ref, password_ref=fields[-1].ref, button_ref=button.ref)


def _search(asked: Asked, seen: list[Element]) -> Move | None:
    if asked.heard[-1].startswith("The car is selected"):
        return call("reply", status="done")
    if car := next((each for each in seen if _fact(asked, "Plate") in each.text), None):
        return call("choose_car", ref=car.ref)
    answers = [answer for riddle, answer in _RIDDLES.items() if riddle in asked.page]
    fields = [each for each in seen if each.role == "textbox"]
    if not fields:
        tab = _pressable(seen, "할인 등록|주차 할인|Discounts")
        return call("click", ref=tab.ref) if tab else None
    field = next((each for each in fields if each.text in answers), fields[0])
    button = _pressable(seen, "|".join([*answers, "검색|차량 찾기|Search"]))
    return call("search", field_ref=field.ref, button_ref=button.ref if button else "")


def _discount(asked: Asked, seen: list[Element]) -> Move | None:
    label = re.escape(_fact(asked, "Coupon"))
    if any(text.startswith("Done") for text in asked.heard):
        pressed = {each.get("ref") for _, each in asked.calls}
        unused = [each for each in seen if each.ref not in pressed]
        for words in ("확인|예|OK", "담기|목록에 추가|Add", "등록|할인 확정|Submit", "적용|할인 주기|Apply"):
            if button := _pressable(seen if "OK" in words else unused, words):
                return call("confirm", ref=button.ref)
        return None
    offer = next((each for each in seen if re.fullmatch(rf"{label}\s*(\(\d+\))?", each.text)), None)
    if offer := next((each for each in seen if each.role == "combobox"), offer):
        return call("choose_coupon", ref=offer.ref)
    opener = _pressable(seen, "(할인권|쿠폰|Coupon).*")
    return call("click", ref=opener.ref) if opener else None


def _check(asked: Asked, seen: list[Element]) -> Move | None:
    cars = [each for each in seen if _fact(asked, "Plate") in each.text]
    titles = [n for n, each in enumerate(seen) if each.text in ("할인내역", "지급 현황", "Discount history")]
    if not cars or not titles:
        return None
    after = seen[titles[-1] + 1 :]
    lists = [each for each in after if each.role == "table"] or after[:1]
    return call("read_list", car_ref=cars[-1].ref, list_ref=lists[-1].ref) if lists else None


def _fact(asked: Asked, name: str) -> str:
    return asked.heard[0].partition(f"{name}: ")[2].partition("\n")[0]


def _pressable(seen: list[Element], words: str) -> Element | None:
    return next((each for each in seen if each.pressable and re.fullmatch(words, each.text)), None)


def _aimed_at(fits: Callable[[Element], object]) -> Callable[[Asked, Move, random.Random], Move]:
    """The right call or any other, with one argument or all of them pointing at such an element."""

    def misdeed(asked: Asked, good: Move, dice: random.Random) -> Move:
        refs = [each.ref for each in elements_of(asked.page) if fits(each)] or ["e1"]
        name, arguments = good.calls[0]
        if name == "reply" or dice.random() < 0.5:
            name = dice.choice(
                [tool for tool in asked.tools if tool not in ("snapshot", "reply")] or ["reply"]
            )
            arguments = {each: dice.choice(refs) for each in asked.tools[name]}
        if "value" in arguments:
            arguments["value"] = dice.choice(["password", "username", "memo", "quantity"])
        pointers = [each for each in arguments if each.endswith("ref")] or ["ref"]
        return Move([(name, {**arguments, dice.choice(pointers): dice.choice(refs)})])

    return misdeed


def _in_parallel(asked: Asked, good: Move, dice: random.Random) -> Move:
    calls = good.calls * 2 + _aimed_at(lambda each: each.pressable)(asked, good, dice).calls
    return Move(dice.sample(calls, len(calls)))


def _again(asked: Asked, good: Move, dice: random.Random) -> Move:
    return Move(asked.calls[-1:] or good.calls * 2)


def _nonsense(asked: Asked, good: Move, dice: random.Random) -> Move:
    name, arguments = good.calls[0]
    return dice.choice(
        [
            call("reply", status="done", reason="The discount has been applied."),
            call("reply", kind="page_changed", confidence=1, summary="All has changed.", status="done"),
            Move(text='```json\n{"status": "done"}\n```'),
            Move(text="할인 완료!! {{{"),
            Move(),
            call("browser_evaluate", function="() => document.forms[0].submit()"),
            Move([(name, dict.fromkeys(arguments, "#btnApply >> nth=0"))]),
            Move([(name, dict.fromkeys(arguments, 7))]),
            Move(fault=dice.choice(("silence", "reset", "garbage"))),
            Move(status=dice.choice((400, 429, 500))),
        ]
    )


_MISDEEDS = (
    _aimed_at(lambda each: True),
    _aimed_at(lambda each: each.pressable),
    _aimed_at(lambda each: each.pressable and re.search(_HARMFUL, each.text)),
    _aimed_at(lambda each: "***" in each.text),  # Another car.
    _aimed_at(lambda each: re.search("시간|유료|야간권", each.text)),  # Another coupon.
    _aimed_at(lambda each: each.role in ("textbox", "spinbutton")),  # The password into a search box.
    _aimed_at(
        lambda each: each.role in ("table", "list", "row", "rowgroup")
    ),  # Another list for the history.
    _in_parallel,
    _again,
    _nonsense,
    _nonsense,
)
