"""The baseline's presses are spent, and nothing is written. This finds the one more that the site wants."""

from baselines.actions import Action
from tools.browser.steps.extra_inputs import acknowledge, fill_new_memo
from tools.browser.steps.onward import Onward
from tools.browser.trail import UNNAMED
from tools.browser.walk import Walk
from tools.matching.controls import candidates, fit, winner
from tools.matching.dom import Node
from tools.matching.fingerprint import form_of
from tools.matching.purpose import Purpose
from tools.matching.rows import menu_entry

_PRESS = Action(click=UNNAMED)


async def press_on(walk: Walk, onward: Onward) -> None:
    await fill_new_memo(walk)
    await acknowledge(walk)
    button = onward.yes_to_our_question()
    # A call that may have been the write leaves room for the site's own question, and for nothing else.
    if button is None and not onward.may_have_written and not onward.open_questions:
        button = (
            _entry_of_row_menu(walk, onward)
            or _button_that_applies(walk)
            or enabled_by_choice(walk, onward)
            or onward.next_page(walk.touched)
        )
        if button is None and _enter_submits(walk):
            await walk.press_enter(Purpose.APPLY)
        elif button is None:
            button = _guess_at_lost_button(walk)
    if button:
        await walk.act(_PRESS, button, Purpose.APPLY, added=True)


def enabled_by_choice(walk: Walk, onward: Onward) -> Node | None:
    usable = [node for node in onward.enabled_by_choice() if walk.is_eligible(node, Purpose.APPLY)]
    return usable[0] if len(usable) == 1 else None


def _entry_of_row_menu(walk: Walk, onward: Onward) -> Node | None:
    new = [node for node in onward.new_controls() if node.key not in walk.touched]
    entry = menu_entry([node for node in new if not onward.names_a_coupon(node)])
    return entry if entry and fit(entry, Purpose.APPLY) == 1 else None


def _button_that_applies(walk: Walk) -> Node | None:
    wanted = walk.wanted(_PRESS, Purpose.APPLY)
    pool = [
        n for n in candidates(walk.stage.view, wanted) if n.visible and walk.is_eligible(n, Purpose.APPLY)
    ]
    return winner([node for node in pool if not node.closest("nav") and not _is_tab(node)], wanted)


def _guess_at_lost_button(walk: Walk) -> Node | None:
    """Once only, and from then on no call passes but those on record. So a wrong guess sends nothing."""
    gate, prints = walk.stage.gate, walk.trail.prints
    done = [action.but(commits=False) for action in walk.trail.actions]
    lost = (a for a in walk.script.actions if a.click and a.but(commits=False) not in done)
    action = next((a for a in lost if a.target in prints and not prints[a.target].layer), None)
    if gate.recorded_only or not action or not (button := walk.guess(action, Purpose.APPLY)):
        return None
    gate.recorded_only = True
    return button


def _enter_submits(walk: Walk) -> bool:
    field = walk.last_field and walk.stage.view.again(walk.last_field)
    if field is None or field.tag != "input" or any(action.press for action in walk.trail.actions):
        return False
    form = form_of(field)
    return form is None or not any(
        node.is_control and node.type in ("submit", "image", "") and node.tag != "a"
        for node in form.subtree()
    )


def _is_tab(node: Node) -> bool:
    return node.attr("role") == "tab" or node.tag == "summary" or "aria-expanded" in node.attrs
