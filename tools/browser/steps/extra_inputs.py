"""What a site may have begun to ask for beside the coupon, and what we can truly give."""

from baselines.actions import Action
from domain import messages
from tools.browser.trail import UNNAMED
from tools.browser.walk import Walk
from tools.matching.controls import fit
from tools.matching.dom import CHECKED, Node
from tools.matching.fingerprint import label_of, name_of
from tools.matching.purpose import Purpose

_REQUIRED = messages.words(r"\*|필수|required")
_CHECKED_IT = messages.words(
    r"확인(했|함|하였)|맞(아요|습니다|음)|\bI (have )?(checked|verified|confirm)|is correct"
)


async def fill_new_memo(walk: Walk) -> bool:
    """Only where the site wants one: a field that we were not told of may belong to something else."""
    stage, actions = walk.stage, (*walk.trail.actions, *walk.script.actions)
    if stage.capturing or any(action.fill and "ticket_id" in action.values for action in actions):
        return False
    for field in stage.view.fields:
        is_empty_memo = field.visible and not field.data and fit(field, Purpose.MEMO) and not field.disabled
        if is_empty_memo and (stage.input_asked or _is_required(field)):
            memo = Action.model_validate({"fill": UNNAMED, "with": "{ticket_id}"})
            await walk.act(memo, field, Purpose.MEMO, added=True)
            return True
    return False


async def fill_ahead(walk: Walk) -> bool:
    """For a choice that has become a button which applies: after it, the memo and the quantity come too late."""
    filled = False
    for action, purpose in walk.left[1:]:
        is_input = action.fill and purpose in (Purpose.MEMO, Purpose.QUANTITY)
        if is_input and (field := await walk.probe(action, purpose, True)):
            await walk.act(action, field, purpose)
            walk.left.remove((action, purpose))
            filled = True
    return filled


async def acknowledge(walk: Walk) -> None:
    """A box that says "I checked the plate" is true of us. One that agrees to anything is left."""
    stage = walk.stage
    shown = [] if stage.capturing else [node for node in stage.view.controls if node.visible]
    for box in (node for node in shown if node.type == "checkbox" and not node.flags & CHECKED):
        label = label_of(box)
        holds_up = stage.input_asked or any(node.disabled and fit(node, Purpose.APPLY) for node in shown)
        if _CHECKED_IT.search(label) and not messages.is_risky(label) and (holds_up or _is_required(box)):
            await walk.act(Action(click=UNNAMED), box, Purpose.OTHER, added=True)
            return


def _is_required(field: Node) -> bool:
    marked = "required" in field.attrs or field.attr("aria-required") == "true"
    return marked or bool(_REQUIRED.search(f"{label_of(field)} {name_of(field)}"))
