"""Signing in and out, the first account, a new password, and the language."""

import asyncio
from datetime import timedelta

from starlette.responses import Response

from app.console.door import TooManyTries
from app.console.visit import LANGUAGE_COOKIE, ROOT, SESSION_COOKIE, Visit, go_to, link
from app.store import operators
from app.store.operators import SESSION_LIFE, BadOperator


class _TurnedAway(BadOperator):
    def __init__(self, status: int, english: str, korean: str) -> None:
        super().__init__(english, korean)
        self.status = status


async def show(visit: Visit) -> Response:
    door = visit.console.door
    names = await visit.database.read(operators.list_operators)
    if names and door.offers_setup:
        door.end_setup()
    return await visit.page("setup" if door.offers_setup else "sign_in", form=dict(visit.query), error="")


async def enter(visit: Visit) -> Response:
    form = await visit.form()
    try:
        await _check(visit, form.get("name", ""), form.get("password", ""))
    except BadOperator as error:
        return await _again(visit, "sign_in", form, error)
    return await _signed_in(visit, form["name"], go_to(form.get("next")))


async def set_up(visit: Visit) -> Response:
    form, door = await visit.form(), visit.console.door
    if not door.offers_setup:
        return go_to(link("sign-in"))
    try:
        if not door.is_setup_code(form.get("code", "")):
            raise _TurnedAway(403, "That is not the setup code.", "설정 코드가 맞지 않습니다.")
        name, password = form.get("name", ""), _new_password(form)
        await asyncio.to_thread(operators.create_operator, visit.database, name, password, only_if_first=True)
    except BadOperator as error:
        return await _again(visit, "setup", form, error)
    door.end_setup()
    return await _signed_in(visit, name, go_to(ROOT))


async def account(visit: Visit) -> Response:
    return await visit.page("account", error="")


async def change_password(visit: Visit) -> Response:
    form = await visit.form()
    try:
        await _check(visit, visit.operator, form.get("current", ""))
        await asyncio.to_thread(operators.set_password, visit.database, visit.operator, _new_password(form))
    except BadOperator as error:
        return await _again(visit, "account", form, error)
    return await _signed_in(visit, visit.operator, go_to(link("account"), "password"))


async def leave(visit: Visit) -> Response:
    await visit.database.write(operators.close_session, visit.request.cookies[SESSION_COOKIE])
    return visit.keep(go_to(link("sign-in")), SESSION_COOKIE, "", 0)


async def choose_language(visit: Visit) -> Response:
    language = "en" if visit.query.get("to") == "en" else "ko"
    return visit.keep(
        go_to(visit.query.get("next")), LANGUAGE_COOKIE, language, timedelta(365).total_seconds()
    )


async def _check(visit: Visit, name: str, password: str) -> None:
    client = visit.request.client
    try:
        if not await visit.console.door.admits(name, password, client.host if client else ""):
            raise _TurnedAway(
                403, "The name or the password is wrong.", "이름 또는 비밀번호가 맞지 않습니다."
            )
    except TooManyTries:
        raise _TurnedAway(
            429,
            "Too many tries. Wait a few minutes.",
            "여러 번 실패해 잠시 제한되었습니다. 몇 분 뒤에 다시 시도해 주세요.",
        ) from None


def _new_password(form: dict[str, str]) -> str:
    if form.get("password") != form.get("again"):
        raise BadOperator("The two passwords differ.", "두 비밀번호가 서로 다릅니다.")
    return form.get("password", "")


async def _again(visit: Visit, template: str, form: dict[str, str], error: BadOperator) -> Response:
    status = error.status if isinstance(error, _TurnedAway) else 422
    return await visit.page(template, status=status, form=form, error=visit.t(str(error), error.korean))


async def _signed_in(visit: Visit, name: str, response: Response) -> Response:
    cookie = await visit.database.write(operators.open_session, name)
    return visit.keep(response, SESSION_COOKIE, cookie, SESSION_LIFE.total_seconds())
