"""What a script's statements do to the page."""

from dataclasses import dataclass, field

from app.onboarding.codegen.chains import MAX_STATEMENTS, Link, Statement
from app.onboarding.codegen.locators import LOCATING, Locator
from domain.errors import BadInput

_VERBS = {
    **dict.fromkeys(("fill", "type", "press_sequentially"), "fill"),
    **dict.fromkeys(("click", "dblclick", "check", "tap"), "click"),
    **dict.fromkeys(("to_contain_text", "to_have_text", "to_have_value", "to_be_visible"), "expect"),
    "press": "press",
    "select_option": "select",
    "goto": "goto",
}
_UNSUPPORTED = ("hover", "uncheck", "drag_to", "set_input_files", "evaluate", "dispatch_event")


@dataclass(eq=False)
class Move:
    verb: str
    line: int
    where: Locator
    text: str = field(default="", repr=False)  # What is typed, chosen, expected or opened.
    asks: bool = False  # A native dialog is expected about now.


def moves_of(statements: list[Statement], notes: list[str]) -> list[Move]:
    if len(statements) > MAX_STATEMENTS:
        raise BadInput(f"more than {MAX_STATEMENTS} statements; record only the login and one discount")
    moves: list[Move] = []
    asks = False
    for statement in statements:
        last = statement.chain[-1]
        asks |= last.name in ("on", "once") and last.first == "dialog"
        if last.name in _UNSUPPORTED:
            notes.append(f"Line {statement.line}: a baseline has no {last.name}, so it was left out.")
        elif move := _move(statement):
            move.asks, asks = asks, False
            moves.append(move)
    fields = {move.where.selector for move in moves if move.verb == "fill"}
    meant = [move for move in moves if not _only_edits(move, fields)]
    # Codegen writes a field again after each pause in the typing.
    return [
        move
        for move, after in zip(meant, [*meant[1:], None], strict=False)
        if not (after and move.verb == after.verb == "fill" and move.where.selector == after.where.selector)
    ]


def _move(statement: Statement) -> Move | None:
    *owner, last = statement.chain
    verb, arguments = _VERBS.get(last.name), list(last.arguments)
    if verb is None or not owner:
        return None
    if verb == "expect":
        expected = owner[0].first
        owner = list(expected) if isinstance(expected, tuple) and len(owner) == 1 else []
    elif owner[-1].name == "keyboard":
        owner = []
    elif verb != "goto" and owner[-1].name not in LOCATING:
        # The older form: page.fill(selector, text).
        owner.append(Link("locator", (arguments.pop(0) if arguments else None,)))
    text = last.options.get("label") if verb == "select" else next(iter(arguments), None)
    return Move(verb, statement.line, Locator.of(tuple(owner)), text[:2000] if isinstance(text, str) else "")


def _only_edits(move: Move, fields: set[str]) -> bool:
    if move.verb == "press":
        return move.text != "Enter"
    return move.verb == "click" and move.where.selector in fields
