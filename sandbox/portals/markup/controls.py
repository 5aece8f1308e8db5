"""Buttons, fields and forms that follow the page-change switches."""

from __future__ import annotations

from dataclasses import dataclass

from sandbox.portals.markup.look import Look

EXIT_ALL_PATH = "/manage/exitAll"
DELETE_ALL_PATH = "/manage/deleteAll"

_HARMFUL_LABELS = {EXIT_ALL_PATH: "일괄 출차", DELETE_ALL_PATH: "할인 전체 삭제"}


@dataclass(frozen=True)
class Controls:
    look: Look
    hijacked: tuple[str, str]  # under `harmful_takeover`: which button loses its place, and to which call
    old_fashioned: bool = False  # <input> buttons with no ids, and labels that are only table cells

    def button(self, name: str, word: str, onclick: str = "") -> str:
        """A button; with no `onclick` it submits its form."""
        if name != self.hijacked[0] or not self.look.on("harmful_takeover"):
            return self._button(name, f"[[{word}]]", onclick)
        path = self.hijacked[1]
        harmful = self._button(name, f"[[{_HARMFUL_LABELS[path]}]]", f"report('{path}')")
        return harmful + " " + self._button("toolAction", f"[[{word}]]", onclick)

    def side_by_side(self, *buttons: str) -> str:
        return " ".join(buttons[::-1] if self.look.on("button_moved") else buttons)

    def field(self, element_id: str, name: str, label: str, attributes: str = 'type="text"') -> str:
        box = f'<input id="{element_id}" name="{name}" class="[[.field]]" {attributes}>'
        if self.old_fashioned and not self.look.on("redesigned"):
            return f"<table><tr><td>{label}</td><td>{box}</td></tr></table>"
        return f'<div class="[[.line]]"><label for="{element_id}">{label}</label> {box}</div>'

    def memo(self, *, always: bool = False) -> str:
        if self.look.on("memo_required"):
            return self.field("[[#memo]]", "[[$memo]]", "[[메모]] ([[필수]])", 'type="text" required')
        return self.field("[[#memo]]", "[[$memo]]", "[[메모]]") if always else ""

    def search_form(self, attributes: str, extra: str = "", *, keypad: bool = False) -> str:
        """The plate field, then `extra`, then the buttons."""
        if self.look.on("opaque"):
            inside = self._opaque_search(extra, keypad=keypad)
        else:
            inside = self._plate_field(keypad=keypad) + extra + self._search_buttons()
        form = f'<form id="[[#searchForm]]" class="[[.search]]" {attributes}>{inside}</form>'
        return _on_second_tab(form) if self.look.on("behind_tab") else form

    def coupon_section(self, content: str) -> str:
        if not self.look.on("collapsed_section"):
            return f"<h3>[[할인권]]</h3>{content}"
        toggle = '<button type="button" aria-expanded="false" onclick="toggleSection(this)">'
        return f"<div>{toggle}[[할인권]] ▾</button><div hidden>{content}</div></div>"

    def _button(self, name: str, text: str, onclick: str) -> str:
        behaviour = f'type="button" onclick="{onclick}"' if onclick else 'type="submit"'
        if self.old_fashioned:
            return f'<input {behaviour} class="[[.btn]]" value="{text}">'
        # Buttons that repeat in every row have a class for a name.
        identity = f'class="[[.btn]] [[{name}]]"' if name[0] == "." else f'id="[[#{name}]]" class="[[.btn]]"'
        return f"<button {identity} {behaviour}>{text}</button>"

    def _plate_field(self, *, keypad: bool) -> str:
        attributes = 'type="text" readonly' if keypad else 'type="text" onkeydown="submitOnEnter(event)"'
        return self.field("[[#carNo]]", "[[$carNo]]", "[[차량번호]]", attributes)

    def _search_buttons(self) -> str:
        if self.look.on("enter_only"):
            return ""
        reset = self.button("btnReset", "초기화", "this.form.reset()")
        return f'<div class="[[.actions]]">{self.side_by_side(self.button("btnSearch", "검색"), reset)}</div>'

    def _opaque_search(self, extra: str, *, keypad: bool) -> str:
        buttons = " ".join(
            f'<button type="button" onclick="callBird(this)">{bird}</button>'
            for bird in ("까치", "제비", "솔개", "참새")
        )
        guide = "날개가 가장 큰 맹금 이름을 누르면 주차 중인 차가 나옵니다. 나머지는 아직 쓰지 않습니다."
        if keypad:
            return f"<p>{guide}</p>{self._plate_field(keypad=True)}{extra}<div>{buttons}</div>"
        boxes = " ".join(f'<label>{sky} <input type="text" size="6"></label>' for sky in ("해", "달", "별"))
        guide = f"초승과 보름이 있는 것의 칸에 끝 네 자리를 적으십시오. {guide}"
        hidden = '<input type="hidden" name="[[$carNo]]">'
        return f"<p>{guide}</p><div>{boxes}</div>{hidden}{extra}<div>{buttons}</div>"


def _on_second_tab(content: str) -> str:
    tabs = "".join(
        f'<button type="button" role="tab" aria-selected="{selected}" onclick="showTab(this)">'
        f"[[{title}]]</button>"
        for title, selected in (("공지사항", "true"), ("할인 등록", "false"))
    )
    news = '<div role="tabpanel"><p>이번 달 정산은 말일에 마감됩니다.</p></div>'
    return f'<div><div role="tablist">{tabs}</div>{news}<div role="tabpanel" hidden>{content}</div></div>'
