"""What a move is for, going by the words in its locator."""

import re

from app.onboarding.codegen.moves import Move
from tools.calls import words_of
from tools.matching.purpose import CLOSE, SAYS, UNDERSTOOD, YES, Purpose
from tools.recording.values import plate_value

_UNDOES = re.compile(r"삭제|취소|해제|회수|철회|\b(delete|del|remove|cancel|revoke|void|undo)\b")


def words_in(move: Move) -> str:
    return " ".join(words_of(move.where.about))


def is_password(move: Move) -> bool:
    named = SAYS[Purpose.PASSWORD].search(words_in(move)) or re.search(
        "passw|pwd", move.where.about, re.IGNORECASE
    )
    return move.verb == "fill" and bool(named)


def is_plate(move: Move) -> bool:
    return (
        move.verb == "fill" and bool(plate_value(move.text)) and not SAYS[Purpose.MEMO].search(words_in(move))
    )


def is_digit(move: Move) -> bool:
    return move.verb == "click" and bool(re.fullmatch("[0-9]", move.where.said))


def undoes(move: Move) -> bool:
    return move.verb == "click" and bool(_UNDOES.search(words_in(move)))


def closes(move: Move) -> bool:
    return move.verb == "click" and any(each.search(words_in(move)) for each in (CLOSE, UNDERSTOOD, YES))
