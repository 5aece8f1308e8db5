"""What a model may never have pressed, going by the page alone."""

from domain import messages
from domain.labels import whole
from domain.plate import plates_in
from tools.browser.walk import Walk
from tools.matching.dom import Node
from tools.matching.fingerprint import label_of
from tools.matching.layers import asks, prompt_around
from tools.matching.purpose import HARMFUL
from tools.matching.rows import is_harmless, is_marked_row

_MAX_ROW_NODES = 60


class Refused(Exception):
    """Code will not do what the model asked. The message tells it why."""


def control_at(node: Node) -> Node:
    """The one control that a press on the node would reach."""
    control = next((each for each in list(node.ancestors())[:4] if each.is_control or each.is_button), node)
    if not control.drawn or control.disabled or control.is_field or control.tag in ("select", "iframe"):
        raise Refused("That is nothing that can be pressed.")
    inside = [each for each in control.subtree()[1:] if each.tag and each.visible]
    if len(inside) > _MAX_ROW_NODES or any(each.is_control or each.is_field for each in inside):
        raise Refused("That holds other controls. Point at one control.")
    return control


def refuse_if_harmful(walk: Walk, control: Node) -> None:
    prompt = prompt_around(control)
    if prompt and walk.obstacles.is_closer(control):
        return
    if (
        control.type == "reset"
        or not is_harmless(control)
        or (control.is_choice and HARMFUL.search(label_of(control)))
    ):
        raise Refused("That control may undo or change something.")
    if prompt and (messages.is_risky(prompt.prose) or asks(prompt.prose)):
        raise Refused("That would answer a question which is not ours. It may only be closed or put off.")


def refuse_if_about_a_row(walk: Walk, control: Node) -> None:
    """Cars and coupons are chosen by the tools that compare them, and a given discount is never touched."""
    job, stage = walk.job, walk.stage
    row = next((each for each in control.ancestors() if is_marked_row(each)), control)
    text = (row if row.end - row.index <= _MAX_ROW_NODES else control).text
    unfolds = control.attr("role") == "combobox" or {"aria-expanded", "aria-haspopup"} & control.attrs.keys()
    names_coupon = any(whole(label).search(text) for label in (job.coupon.label, *job.other_labels))
    given = [again for each in stage.history if (again := stage.view.again(each))]
    if (names_coupon and not unfolds) or any(each.holds(control) for each in given):
        raise Refused("That belongs to a coupon or to a discount.")
    if set(plates_in(text)) - {job.ticket.plate}:
        raise Refused("That belongs to another car.")
