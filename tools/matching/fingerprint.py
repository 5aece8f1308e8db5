"""What an element is called, what stands around it, and the print that is kept of it."""

import re
from bisect import bisect_left
from collections.abc import Callable
from weakref import WeakKeyDictionary

from baselines.recorded import Fingerprint
from domain.labels import tidy
from tools.calls import words_of
from tools.matching.dom import Node, Pane
from tools.matching.layers import prompt_around

# Takes the ticket, the account and numbers out of a text.
Generalize = Callable[[str], str]
_KEPT = ("id", "name", "type", "class", "placeholder", "aria-label", "title", "data-testid", "autocomplete")
_POINTING = ("onclick", "href", "src", "formaction", "data-action", "data-act", "hx-post", "hx-get")
_HEADING_TAGS = ("h1", "h2", "h3", "h4", "h5", "h6", "legend", "caption", "summary")
_HEADING_CLASS = re.compile(r"(^|[\s_-])(title|tit|heading|header|head|caption)($|\s)", re.IGNORECASE)
BULLETS = "■□▣◆◇●◎◈"
_BULLETED = re.compile(rf"[{BULLETS}]\s*[^\d:]{{2,24}}")
_NEARBY = 24
_headings: WeakKeyDictionary[Pane, list[int]] = WeakKeyDictionary()


def role_of(node: Node) -> str:
    if node.attr("role"):
        return node.attr("role")
    if node.is_field:
        return "textbox"
    if node.is_choice:
        return node.type
    return {"a": "link", "select": "combobox"}.get(node.tag) or ("button" if node.clickable else "")


def name_of(node: Node) -> str:
    """What it says itself."""
    named = node.attr("aria-label") or node.attr("title")
    if node.is_field or node.tag == "select":
        return tidy(node.attr("placeholder") or named)[:80]
    text = node.text
    if not re.search(r"\w", text):
        inner = next((each.attr("aria-label") or each.attr("title") for each in node.elements), "")
        text = named or inner or text
    return text[:80]


def label_of(node: Node) -> str:
    """What a person reads beside a field, whether or not the markup ties the two."""
    pane = node.pane
    if node.is_choice and node.children:
        return node.text[:60]
    tied = pane.labels.get(node.attr("id")) or pane.by_name.get(node.attr("aria-labelledby"))
    if label := tied or node.closest("label"):
        return label.text[:60]
    before = reversed(pane.nodes[max(node.index - _NEARBY, 0) : node.index])
    after = pane.nodes[node.end : node.parent.end if node.parent else 0][:_NEARBY]
    for side in (after, before) if node.is_choice else (before, after):
        for other in side:
            if other.is_field or other.tag == "select":
                break
            said = not other.tag and other.visible == node.visible and re.search(r"[^\W\d]", other.data)
            if said and other.parent and not other.parent.is_button:
                return other.text[:60]
    return ""


def is_heading(node: Node) -> bool:
    if node.tag in _HEADING_TAGS or node.attr("role") == "heading":
        return True
    return node.end - node.index < 10 and bool(_HEADING_CLASS.search(node.attr("class")))


def heading_of(node: Node) -> str:
    """The last heading before it whose own section reaches it."""
    pane = node.pane
    if pane not in _headings:
        titles = (each for each in pane.by_id.values() if each.visible)
        _headings[pane] = [each.index for each in titles if is_heading(each) or _is_bulleted_title(each)]
    indexes = _headings[pane]
    place = bisect_left(indexes, node.index + (2 if node.tag in ("table", "fieldset") else 0))
    for index in reversed(indexes[max(place - 8, 0) : place]):
        heading = pane.nodes[index]
        section = next(
            (each for each in heading.ancestors() if each.end - each.index > heading.end - heading.index + 6),
            None,
        )
        if not is_heading(heading) and not _follows_closely(node, heading):
            continue
        if (section is None or section.holds(node)) and not heading.holds(node):
            return (heading.prose or heading.text)[:60]
    return _title_above(node)


def _follows_closely(node: Node, title: Node) -> bool:
    """A title with no markup has no section either, so it heads its next neighbour and that one's like."""
    later = [each for each in title.parent.elements if each.index > title.index] if title.parent else []
    return any(each.holds(node) and (each is later[0] or each.tag == later[0].tag != "div") for each in later)


def _is_bulleted_title(node: Node) -> bool:
    """Old portals mark a section with a bullet, and no heading tag."""
    first = node.children[0] if node.children else node
    is_line = not first.tag and node.end - node.index <= 4 and not node.clickable
    return is_line and bool(_BULLETED.fullmatch(first.data.strip()))


def _title_above(node: Node) -> str:
    """For pages of nothing but divs: a short line that opens a box, and is not one of its items."""
    if (box := node.closest("table", "ul", "ol")) and (line := _line_before(box)):
        return line
    for inner in list(node.ancestors())[:4]:
        first = (
            next((each for each in inner.parent.children[:3] if each.tag), inner) if inner.parent else inner
        )
        is_item = (first.tag, first.classes, len(first.elements)) == (
            inner.tag,
            inner.classes,
            len(inner.elements),
        )
        is_line = first.end - first.index <= 4 and first.visible and 0 < len(first.text) <= 30
        if (
            is_line
            and not is_item
            and not first.clickable
            and first.tag not in ("td", "tr", "thead", "li", "option")
        ):
            return first.text
    return ""


def _line_before(box: Node) -> str:
    earlier = (
        [each for each in box.parent.children if each.index < box.index and each.text] if box.parent else []
    )
    line = earlier[-1] if earlier else box
    is_plain = line.tag in ("", "p", "b", "strong", "font") and not any(
        n.clickable or n.is_field for n in line.subtree()
    )
    return (
        line.text
        if is_plain and line.visible and len(line.text) <= 20 and not re.search(r"\d", line.text)
        else ""
    )


def markup_words(node: Node) -> list[str]:
    """The words that its author, rather than its reader, knows it by."""
    names = ("id", "name", "data-testid", "data-test", "data-role", "formcontrolname", "autocomplete")
    return words_of(" ".join(map(node.attr, names)))


def hint_words(node: Node) -> list[str]:
    """From its handler, link and icon. Arguments and queries hold values, and are left out."""
    parts = []
    for each in node.subtree()[:6]:
        parts += [re.split(r"[(?;]", each.attr(name))[0].rsplit("/", 2)[-2:] for name in _POINTING]
        parts += [each.classes] if each is not node else []
    text = re.sub(r"\w*\d\w*", " ", " ".join(part for group in parts for part in group))
    return [word for word in dict.fromkeys(words_of(text)) if 1 < len(word) < 20 and word != "javascript"]


def words_on(control: Node) -> str:
    """Its name, or for an icon the words of its markup, which are all that tell what it does."""
    name = name_of(control)
    if re.search(r"..|[가-힣]", name):
        return name
    return " ".join([name, *hint_words(control), *markup_words(control), *words_of(control.attr("class"))])


def form_of(node: Node) -> Node | None:
    return node.pane.by_name.get(node.attr("form")) or node.closest("form")


def fingerprint(node: Node, generalize: Generalize) -> Fingerprint:
    name, form, prompt = name_of(node), form_of(node), prompt_around(node)
    labelled = node.is_field or node.is_choice or node.tag == "select"
    return Fingerprint(
        tag=node.tag,
        role=role_of(node),
        name=generalize(name),
        label=generalize(label_of(node)) if labelled else "",
        attributes={key: generalize(node.attrs[key])[:80] for key in _KEPT if node.attr(key)},
        hints=generalize(" ".join(hint_words(node)[:8])),
        form=generalize(" ".join(markup_words(form) or hint_words(form)[:2])) if form else "",
        section=generalize(heading_of(node)),
        layer=generalize(prompt.prose)[:160] if prompt else "",
        place=f"{node.box[0]},{node.box[1]}",
        clickable=node.clickable,
    )


def list_print(member: Node, generalize: Generalize) -> Fingerprint:
    """For a row, its list, or the car's plate. What they say is a value, so only their setting is kept."""
    table = member.closest("table")
    siblings = member.parent.elements if member.parent else []
    header = _header_cell(table) if table else None
    return Fingerprint(
        tag=member.tag,
        label=generalize(header.parent.text[:100])
        if header and header.parent and not header.parent.holds(member)
        else "",
        attributes={key: generalize(member.attrs[key])[:80] for key in ("id", "class") if member.attr(key)},
        hints=generalize(" ".join(setting_words(member)[:8])),
        section=generalize(heading_of(member)),
        beside_heading=any(is_heading(each) and each.index < member.index for each in siblings),
        clickable=member.visible if member.tag == "select" else member.clickable,
    )


def _header_cell(table: Node) -> Node | None:
    """Old portals make their header of ordinary cells."""
    start = table.subtree()[:40]
    if header := next((each for each in start if each.tag == "th"), None):
        return header
    row = next((each for each in start if each.tag == "tr"), None)
    is_header = row and len(row.elements) > 2 and len(row.text) < 50 and not re.search(r"\d", row.text)
    return row.elements[0] if row and is_header and not any(n.is_control for n in row.subtree()) else None


def setting_words(node: Node) -> list[str]:
    """The markup's words for the node and the few elements around it."""
    around = [each for each in list(node.ancestors())[:5] if each.tag not in ("body", "html")]
    said = " ".join(
        f"{each.attr('id')} {each.attr('aria-label')} {each.attr('data-testid')}" for each in around
    )
    return list(dict.fromkeys(words_of(said + " " + " ".join(each.attr("class") for each in around[:4]))))
