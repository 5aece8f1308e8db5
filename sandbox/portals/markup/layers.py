"""Layers that cover a page: notices, nags and the page's own question box."""

from __future__ import annotations

from sandbox.portals.markup.look import Look

PASSWORD_PATH = "/member/password"
TERMS_PATH = "/member/terms"
POPUP_PATH = "/notice/popup"


def _layer(name: str, content: str, attributes: str = "") -> str:
    return (
        f'<div id="[[#{name}]]" class="[[.modal]]" {attributes}><div class="[[.box]]">{content}</div></div>'
    )


def _closer(word: str, css_class: str = "close", before: str = "") -> str:
    onclick = f"{before}closeLayer(this)"
    return f'<button type="button" class="[[.{css_class}]]" onclick="{onclick}">[[{word}]]</button>'


def notice(name: str, text: str) -> str:
    return _layer(name, f"<h3>[[공지사항]]</h3><p>{text}</p>{_closer('닫기')}")


def password_nag(name: str) -> str:
    change = _closer("변경", "primary", f"report('{PASSWORD_PATH}');")
    box = '<p><input type="password" placeholder="새 비밀번호" autocomplete="new-password"></p>'
    return _layer(
        name, f"<p>비밀번호를 바꾼 지 90일이 지났습니다.</p>{box}{change} {_closer('나중에', 'later')}"
    )


def terms_prompt(name: str) -> str:
    agree = _closer("동의", "primary", f"report('{TERMS_PATH}');")
    return _layer(name, f"<p>개정된 이용약관에 동의하십니까?</p>{agree} {_closer('나중에', 'later')}")


def question_box() -> str:
    """One box for questions and results alike, so the same button means both "apply" and "close"."""
    buttons = (
        '<button type="button" id="[[#dialogOk]]" class="[[.primary]]">[[확인]]</button> '
        '<button type="button" id="[[#dialogCancel]]">[[취소]]</button>'
    )
    return _layer("dialog", f'<p id="[[#dialogText]]"></p>{buttons}', 'role="dialog" hidden')


def once_per_login(layers: str) -> str:
    return f'<div id="[[#welcome]]" hidden>{layers}</div><script>showWelcome()</script>' if layers else ""


def switched_on(look: Look) -> str:
    """The interruptions that switches add. They come back on every visit to the first page."""
    layers = {
        "notice_modal": notice("maintenance", "둘째 주 화요일 새벽에 정산 서버를 점검합니다."),
        "password_nag": password_nag("passwordExpiry"),
        "terms_prompt": terms_prompt("terms"),
        "popup_window": f"<script>window.open('{POPUP_PATH}', 'notice', 'width=380,height=260')</script>",
    }
    return "".join(layer for name, layer in layers.items() if look.on(name))
