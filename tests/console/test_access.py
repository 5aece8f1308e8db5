import asyncio
import subprocess
import sys
from datetime import timedelta

from app.console.routes import _SIGNED_IN
from app.store.operators import list_operators, remove_operator
from app.store.pauses import list_pauses
from sandbox.benchmarks.product import Workspace
from tests.console.lot import NAME, PASSWORD, open_lot

PAUSE = {"action": "pause", "scope": "all"}


async def is_signed_in(lot):
    return (await lot.client.get("queue")).status_code == 200


async def test_every_page_asks_a_stranger_to_sign_in(lot):
    lot.client.cookies.clear()
    for address in _SIGNED_IN:
        response = await lot.client.request(*address.split(" "), data=PAUSE)
        assert response.headers["location"].startswith("/console/sign-in"), address
    assert await lot.service.database.read(list_pauses) == []


async def test_the_first_account_needs_the_code_on_the_server_and_it_works_once():
    async with open_lot(with_operator=False) as lot:
        file = lot.service.settings.home / "console-setup-code"
        code = file.read_text()
        assert file.stat().st_mode & 0o077 == 0
        assert code.strip() not in await lot.page("sign-in")
        form = {"name": NAME, "password": PASSWORD, "again": PASSWORD}
        assert (await lot.client.post("setup", data=form | {"code": "추측"})).status_code == 403
        short = {"code": code, "password": "short", "again": "short"}
        assert "10 to 200" in (await lot.client.post("setup", data=form | short)).text

        await lot.client.post("setup", data=form | {"code": code})
        assert await is_signed_in(lot)
        await lot.client.post("setup", data=form | {"code": code, "name": "second"})
        assert await lot.service.database.read(list_operators) == [NAME]
        assert not file.exists()


async def test_guesses_are_limited_even_when_they_come_at_once(lot):
    lot.client.cookies.clear()
    guesses = await asyncio.gather(*(lot.sign_in(password=f"guess {number}") for number in range(12)))
    assert sorted(guess.status_code for guess in guesses) == [403] * 5 + [429] * 7
    assert (await lot.sign_in()).status_code == 429
    assert not await is_signed_in(lot)


async def test_a_form_from_another_origin_is_refused(lot):
    for headers in (
        {"origin": "http://127.0.0.1:9"},
        {"origin": "null"},
        {"sec-fetch-site": "same-site"},
        {"sec-fetch-site": "cross-site"},
    ):
        assert (await lot.client.post("pause", data=PAUSE, headers=headers)).status_code == 403
    assert await lot.service.database.read(list_pauses) == []
    await lot.client.post("pause", data=PAUSE, headers={"origin": "http://127.0.0.1"})
    assert [pause.actor for pause in await lot.service.database.read(list_pauses)] == [NAME]


async def test_signing_in_leads_only_to_the_console(lot):
    assert (await lot.sign_in(next="//127.0.0.1:9/")).headers["location"] == "/console/"
    assert (await lot.sign_in(next="/console/queue")).headers["location"] == "/console/queue"


async def test_a_session_ends_with_signing_out_a_new_password_time_or_the_account(lot, monkeypatch):
    async def old_cookie_works_after(page, **form):
        old = dict(lot.client.cookies)
        await lot.client.post(page, data=form)
        lot.client.cookies = old
        works = await is_signed_in(lot)
        lot.client.cookies.clear()
        return works

    new = "another long password"
    assert not await old_cookie_works_after("sign-out")
    await lot.sign_in()
    assert await old_cookie_works_after("account", current="wrong", password=new, again=new)
    await lot.sign_in()
    assert not await old_cookie_works_after("account", current=PASSWORD, password=new, again=new)
    with monkeypatch.context() as patch:
        patch.setattr("app.store.operators.SESSION_LIFE", timedelta())
        await lot.sign_in(password=new)
        assert not await is_signed_in(lot)
    await lot.sign_in(password=new)
    assert await is_signed_in(lot)
    await lot.service.database.write(remove_operator, NAME)
    assert not await is_signed_in(lot)


async def test_an_oversized_form_is_refused(lot):
    assert (await lot.sign_in(password="x" * 100_000)).status_code == 413


def test_accounts_are_managed_from_the_command_line():
    with Workspace() as workspace:
        add = [sys.executable, "-m", "app.cli", "operator", "add", NAME]
        subprocess.run(add, input=PASSWORD.encode(), env=workspace.env, cwd=workspace.root, check=True)
        assert workspace.run("operator", "list").stdout == f"{NAME}\n"
        assert workspace.run("operator", "remove", "nobody").returncode == 2
        assert not any(PASSWORD.encode() in file.read_bytes() for file in workspace.home.glob("parkmend.db*"))
