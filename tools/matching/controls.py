"""Finds a control again.

As in Similo (Nass, Alégroth, Feldt and others), every candidate is scored by a weighted sum of likenesses to the
recorded element, and elements drawn as one are counted as one. Added here: what the control is for in its step,
the form that it belongs to, and words that rule it out.
"""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from math import dist

from rapidfuzz.fuzz import ratio

from baselines.recorded import Fingerprint
from domain.labels import squeeze
from domain.messages import CHALLENGE
from tools.calls import words_of
from tools.matching.dom import Node, View
from tools.matching.fingerprint import (
    Generalize,
    form_of,
    heading_of,
    hint_words,
    label_of,
    markup_words,
    name_of,
    role_of,
    words_on,
)
from tools.matching.purpose import HARMFUL, HINTS_AT, NO, SAYS, SYNONYMS, Purpose, says_only

ENOUGH = 3.5
CLEAR_LEAD = 0.9
_WORTH_A_GUESS = 1.5
_FIELD_PURPOSES = (Purpose.USERNAME, Purpose.PLATE, Purpose.MEMO, Purpose.QUANTITY, Purpose.DATE)
_PRESS_PURPOSES = (Purpose.SIGN_IN, Purpose.SEARCH, Purpose.APPLY, Purpose.DISMISS)
_PLAIN_WORDS = {
    "btn",
    "button",
    "input",
    "txt",
    "text",
    "field",
    "form",
    "control",
    "id",
    "type",
    "nth",
    "of",
}


@dataclass(frozen=True)
class Wanted:
    purpose: Purpose
    verb: str
    selector: str
    generalize: Generalize
    print: Fingerprint | None = None
    near: Node | None = None  # What the step touched last.
    taken: Collection[tuple[str, int]] = ()  # Fields that it has filled.

    @property
    def is_field(self) -> bool:
        return self.verb in ("fill", "press")


def is_unchanged(node: Node, wanted: Wanted) -> bool:
    """For a selector's match: does it still say what it said? If so, no rival need be scored."""
    if not can_be(node, wanted):
        return False
    if (recorded := wanted.print) is None:
        return not _contradicts(node, wanted)
    said = wanted.generalize(name_of(node)), wanted.generalize(label_of(node)) if recorded.label else ""
    return said == (recorded.name, recorded.label) and (any(said) or node.tag == recorded.tag)


def can_be(node: Node, wanted: Wanted) -> bool:
    if wanted.verb == "select":
        return node.tag == "select"
    if wanted.verb == "press" and not node.is_field:
        return not is_harmful(node, wanted)
    if wanted.is_field:
        is_password = node.type == "password"
        if wanted.purpose is Purpose.OTHER or wanted.verb == "press":
            return node.is_field
        return node.is_field and is_password == (wanted.purpose is Purpose.PASSWORD)
    return not is_harmful(node, wanted)


def is_challenge(field: Node) -> bool:
    """It asks for a CAPTCHA or a one-time code."""
    return bool(CHALLENGE.search(f"{name_of(field)} {label_of(field)} {' '.join(markup_words(field))}"))


def is_harmful(node: Node, wanted: Wanted) -> bool:
    """By words that the recorded control did not have."""
    name, recorded = name_of(node), wanted.print
    if wanted.purpose is Purpose.DISMISS and (NO.search(name) or SAYS[Purpose.DISMISS].search(name)):
        return False
    if recorded is None and wanted.purpose in (Purpose.OTHER, Purpose.DISMISS):
        return False  # A person chose it, and nothing says that it has changed.
    if recorded and name and wanted.generalize(name) == recorded.name:
        return False
    if recorded and wanted.purpose is Purpose.OTHER and _leads_to_same_page(node, recorded):
        return False
    known = " ".join([recorded.name, recorded.hints, *recorded.attributes.values()]) if recorded else ""
    known = squeeze(f"{known} {wanted.selector}")
    said = words_on(node)
    return node.type == "reset" or any(squeeze(found[0]) not in known for found in HARMFUL.finditer(said))


def candidates(view: View, wanted: Wanted) -> list[Node]:
    if wanted.verb == "select":
        pool = [node for node in view.elements if node.tag == "select"]
    else:
        pool = [node for node in view.fields if not is_challenge(node)] if wanted.is_field else view.controls
    if wanted.print and wanted.print.name and not wanted.is_field:
        # A handler on the document leaves no trace on the element, but its words are still there.
        name = wanted.print.name
        pool = pool + [node for node, text in view.texts if text.strip() == name and not _in_control(node)]
    return [node for node in pool if node.key not in wanted.taken and can_be(node, wanted)]


def winner(nodes: Iterable[Node], wanted: Wanted, matched: Collection[Node] = ()) -> Node | None:
    """The one that is both good enough and clearly the best. A missing control has no winner."""
    nodes = list(dict.fromkeys(nodes))
    open_to_it = [node for node in nodes if not _contradicts(node, wanted)] if wanted.is_field else nodes
    scored = [
        (_score(node, wanted, alone=open_to_it == [node]) + 2 * (node in matched), node) for node in nodes
    ]
    scored = [
        each for each in scored if each[0] >= ENOUGH - CLEAR_LEAD and _has_cause(each[1], wanted, matched)
    ]
    if not scored:
        return None
    top, best = max(scored, key=lambda each: each[0])
    rivals = [score for score, node in scored if not _is_one_with(node, best)]
    return best if top >= ENOUGH and top - max(rivals, default=0) >= CLEAR_LEAD else None


def likeliest(nodes: Iterable[Node], wanted: Wanted) -> Node | None:
    """For words that we do not know. It is a guess, for a press whose calls the gate will judge."""
    open_to_it = [n for n in nodes if not (_contradicts(n, wanted) or _says_more(n, wanted) or n.is_choice)]
    best = max(open_to_it, key=lambda node: _score(node, wanted, alone=False), default=None)
    return best if best and wanted.print and _score(best, wanted, alone=False) >= _WORTH_A_GUESS else None


def fit(node: Node, purpose: Purpose) -> float:
    """1 if it says what it is for, less if only its markup does."""
    shown = name_of(node) + (f" {label_of(node)}" if node.is_field else "")
    marked = " ".join([*markup_words(node), *hint_words(node), *words_of(node.attr("class"))])
    for pattern, weight in ((SAYS.get(purpose), 1.0), (HINTS_AT.get(purpose), 0.5)):
        if pattern and pattern.search(shown):
            return weight
        if pattern and pattern.search(marked):
            return weight * 0.6
    return 0.0


def overlap(one: Iterable[str], other: Iterable[str]) -> float:
    first, second = set(one) - _PLAIN_WORDS, set(other) - _PLAIN_WORDS
    return len(first & second) / max(len(first), len(second)) if first and second else 0.0


def text_likeness(one: str, other: str) -> float:
    meanings = [
        next((each for each in SYNONYMS if len(text) < 20 and each.search(text)), None)
        for text in (one, other)
    ]
    synonymous = meanings[0] is not None and meanings[0] is meanings[1]
    one, other = squeeze(one), squeeze(other)
    if not one or not other:
        return 0.0
    likeness = ratio(one, other) / 100
    return (
        1.0
        if one == other
        else max(likeness * 0.8 if likeness > 0.55 else 0, 0.5 * (synonymous or one in other or other in one))
    )


def _score(node: Node, wanted: Wanted, *, alone: bool) -> float:
    score = (
        3 * fit(node, wanted.purpose)
        - 3 * _contradicts(node, wanted)
        + _belonging(node, wanted)
        - 2 * _says_more(node, wanted)
    )
    if wanted.is_field:
        # The one field that no other purpose claims is ours by elimination, unless ours may simply have gone.
        by_elimination = {Purpose.OTHER: 2.5, Purpose.MEMO: 0, Purpose.QUANTITY: 0, Purpose.DATE: 0}.get(
            wanted.purpose, 1.5
        )
        score += (
            by_elimination * alone
            + 3 * (wanted.purpose is Purpose.PASSWORD)
            - 1.5 * ("readonly" in node.attrs)
        )
    if (recorded := wanted.print) is None:
        return score + 0.7 + 2 * overlap(words_of(wanted.selector), markup_words(node))
    return score + _likeness(node, recorded, wanted.generalize)


def _likeness(node: Node, recorded: Fingerprint, generalize: Generalize) -> float:
    was, name = recorded.attributes, generalize(name_of(node))
    label = generalize(label_of(node)) if node.is_field or node.tag == "select" else ""
    marked = words_of(" ".join(was.get(key, "") for key in ("id", "name", "data-testid", "autocomplete")))
    form, same_call = form_of(node), overlap(recorded.hints.split(), hint_words(node))
    place = [int(part) for part in (recorded.place or "0,0").split(",")]
    return (
        # A label that became a placeholder, or the reverse, is still the same words.
        3.0 * max(text_likeness(old, new) for old in (recorded.name, recorded.label) for new in (name, label))
        + 1.5 * bool(was.get("name") and was["name"] == generalize(node.attr("name")))
        + 1.5 * overlap(marked, markup_words(node))
        + (2.5 if same_call == 1 and len(recorded.hints) > 4 else same_call)
        + 0.6 * overlap(words_of(was.get("class", "")), words_of(node.attr("class")))
        + 0.4 * (node.tag == recorded.tag and node.attr("type") == was.get("type", ""))
        + 0.3 * (role_of(node) == recorded.role)
        + 0.4 * (overlap(recorded.form.split(), markup_words(form)) if form else 0)
        + 0.5 * text_likeness(recorded.section, generalize(heading_of(node)))
        + 0.6 * (max(0.0, 1 - dist(place, node.box[:2]) / 300) if node.visible else 0)
    )


def _belonging(node: Node, wanted: Wanted) -> float:
    """A button belongs with the field before it, and an account's name with the password."""
    if wanted.purpose is Purpose.USERNAME:
        fields = [
            each for each in node.pane.nodes[node.end : node.end + 80] if each.is_field and each.visible
        ]
        return 2.5 * (bool(fields) and fields[0].type == "password")
    near, score = wanted.near, 0.0
    if wanted.purpose is Purpose.PLATE:
        score = (
            1.0 * (node.attr("maxlength") == "4")
            + 1.0 * bool(SAYS[Purpose.PLATE].search(heading_of(node)))
            - 1.5 * bool(node.closest("nav", "header", "aside"))
        )
    if near is None or near.pane.document != node.pane.document or wanted.purpose is Purpose.OTHER:
        return score
    form = form_of(node)
    if form and form.holds(near):
        submits = node.type in ("submit", "image") or (node.tag == "button" and not node.type)
        score += 1.0 + 1.0 * submits
    steps_up = next((count for count, each in enumerate(near.ancestors()) if each.holds(node)), 9)
    return score + max(0.0, 2.0 - 0.4 * steps_up) + 0.3 * (node.index > near.index)


def _contradicts(node: Node, wanted: Wanted) -> bool:
    """It says that it is for something else."""
    family = _FIELD_PURPOSES if wanted.is_field else _PRESS_PURPOSES
    if wanted.is_field and wanted.purpose is Purpose.OTHER and wanted.print:
        was = f"{wanted.print.name} {wanted.print.label}"
        return node.type == "password" or any(
            fit(node, each) == 1 and not SAYS[each].search(was) for each in family
        )
    if wanted.purpose not in family or fit(node, wanted.purpose) == 1:
        return False
    if wanted.is_field and node.type in ("date", "datetime-local"):
        return wanted.purpose is not Purpose.DATE
    return any(fit(node, other) == 1 for other in family if other is not wanted.purpose)


def _has_cause(node: Node, wanted: Wanted, matched: Collection[Node]) -> bool:
    """Being near is no reason to press a button where a press can spend money, or lead anywhere."""
    if wanted.purpose is Purpose.APPLY and _says_more(node, wanted):
        return False
    if wanted.is_field or fit(node, wanted.purpose):
        return True
    is_plain_submit = node in matched or node.type in ("submit", "image") or len(name_of(node)) < 2
    if wanted.purpose in (Purpose.SIGN_IN, Purpose.SEARCH) and (
        is_plain_submit or (node.tag == "button" and not node.type and form_of(node))
    ):
        return True
    if wanted.purpose is Purpose.OTHER and node in matched:
        return True
    recorded = wanted.print
    if recorded is None:
        return overlap(words_of(wanted.selector), markup_words(node)) > 0.5
    if wanted.purpose is Purpose.OTHER and overlap(recorded.hints.split(), hint_words(node)) == 1:
        return True
    return text_likeness(recorded.name, wanted.generalize(name_of(node))) >= 0.5 or wanted.verb == "select"


def _says_more(node: Node, wanted: Wanted) -> bool:
    """It names our purpose among other things, which no list of harmful words can cover."""
    name, pattern = name_of(node), SAYS.get(wanted.purpose)
    if wanted.is_field or pattern is None or (wanted.print and wanted.generalize(name) == wanted.print.name):
        return False
    return bool(pattern.search(name)) and not says_only(
        wanted.generalize(name).replace("{coupon}", ""), pattern
    )


def _leads_to_same_page(link: Node, recorded: Fingerprint) -> bool:
    """Whatever a link is now called, its address says what it does."""
    is_plain = link.tag == recorded.tag == "a" and link.attr("href").startswith("/")
    return is_plain and bool(recorded.hints) and recorded.hints.split() == hint_words(link)


def _is_one_with(node: Node, other: Node) -> bool:
    """Drawn as one, or the same button above and below a form."""
    twins = (
        node.tag == other.tag and node.attrs == other.attrs and bool(node.attr("href") or node.attr("name"))
    )
    return node.holds(other) or other.holds(node) or (twins and node.text == other.text)


def _in_control(node: Node) -> bool:
    return any(each.is_control or each.is_button for each in list(node.ancestors())[:4])
