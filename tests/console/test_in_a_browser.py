"""An operator's day, in Chromium, against `parkmend serve`."""

import re
import subprocess
import sys
from contextlib import ExitStack, contextmanager

import pytest
from axe_playwright_python.async_playwright import Axe
from playwright.async_api import async_playwright, expect

from app.spreadsheets.files import MAX_BYTES
from sandbox.benchmarks.product import Workspace
from sandbox.portals import GridPortal, TokenApiPortal
from sandbox.portals.api_baselines import api_baseline
from sandbox.standins.programs import answers, free_port, wait_for
from tests.console.lot import NAME, PASSWORD
from tests.files.samples import KOREAN, as_csv
from tests.marks import thorough
from tools.browser.chromium import find_chromium

MARKUP = "<img src=x onerror=alert(1)>"
PLATES = ["123가4567", "45나6789", "서울12바3456"]
PATIENCE = 90_000
WIDE, NARROW = {"width": 1280, "height": 800}, {"width": 360, "height": 740}


@contextmanager
def serving(workspace):
    port = free_port()
    command = [sys.executable, "-m", "app.cli", "serve", "--port", str(port)]
    with subprocess.Popen(command, cwd=workspace.root, env=workspace.env) as server:
        try:
            wait_for(lambda: answers(f"http://127.0.0.1:{port}/healthz"))
            yield f"http://127.0.0.1:{port}/"
        finally:
            server.terminate()


@pytest.fixture
def outage():
    """One vendor has renamed its ids. Another says that it stored a discount, and did not."""
    with ExitStack() as stack:
        workspace = stack.enter_context(Workspace({"PARKMEND_READ_PAUSE_SECONDS": "0"}))
        changed, lying = stack.enter_context(GridPortal()), stack.enter_context(TokenApiPortal())
        workspace.add("acme", "강남타워", changed)
        workspace.add("bolt", "판교", lying, api_baseline(lying, "bolt", "판교"))
        workspace.capture("acme", "강남타워")
        changed.switch("ids_renamed")
        lying.switch("false_success")
        for plate in PLATES[:2]:
            changed.lot.park(plate)
        lying.lot.park(PLATES[2])
        yield stack.enter_context(serving(workspace)), workspace, changed


async def inspect(page):
    found = (await Axe().run(page)).response["violations"]
    assert [(each["id"], each["nodes"][0]["html"]) for each in found] == [], page.url
    assert await page.evaluate("document.documentElement.scrollWidth <= innerWidth"), page.url


@pytest.mark.parametrize(
    ("language", "size", "scheme"), [("ko", WIDE, "light"), thorough("en", NARROW, "dark")]
)
async def test_an_operator_uploads_a_file_watches_it_drain_and_settles_what_is_left(
    outage, language, size, scheme
):
    url, workspace, portal = outage

    def t(english, korean):
        return korean if language == "ko" else english

    async def follow(role, english, korean):
        await inspect(page)
        async with page.expect_navigation():
            await page.get_by_role(role, name=t(english, korean)).first.press("Enter")

    async def choose(rows):
        data = as_csv([[*KOREAN[:5], "오류"], *rows], encoding="cp949")
        await page.set_input_files("#file", {"name": "미등록.csv", "mimeType": "text/csv", "buffer": data})

    async def shows(english, korean):
        await expect(page.locator("main")).to_contain_text(t(english, korean), timeout=PATIENCE)

    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=find_chromium(None))
        page = await browser.new_page(locale=language, viewport=size, color_scheme=scheme)
        page.set_default_timeout(PATIENCE)
        trouble = []
        page.on("pageerror", lambda error: trouble.append(error))
        page.on("dialog", lambda dialog: trouble.append(dialog.message))
        page.on("request", lambda request: request.url.startswith(url) or trouble.append(request.url))

        await page.goto(url)
        code = (workspace.home / "console-setup-code").read_text().strip()
        for name, value in {"code": code, "name": NAME, "password": PASSWORD, "again": PASSWORD}.items():
            await page.fill(f"[name={name}]", value)
        await follow("button", "Create and sign in", "만들고 시작하기")
        await follow("link", NAME, NAME)
        await follow("button", "Sign out", "로그아웃")
        await page.fill("[name=name]", NAME)
        await page.fill("[name=password]", PASSWORD)
        await follow("button", "Sign in", "로그인")

        await follow("link", "Upload", "업로드")
        with (huge := workspace.root / "huge.csv").open("wb") as file:
            file.truncate(2 * MAX_BYTES)
        await page.set_input_files("#file", huge)
        await shows("larger than 100 MB", "100MB를 넘습니다")
        session = await page.context.cookies()
        await page.context.clear_cookies()
        await choose([])
        await shows("could not be checked", "검사하지 못했습니다")
        await page.context.add_cookies(session)
        await choose([["001", "acme", "강남타워", "모름", "day-pass"]])
        await shows("Row 2", "2행")
        sites = [("acme", "강남타워"), ("acme", "강남타워"), ("bolt", "판교")]
        await choose([[f"00{n}", *sites[n], PLATES[n], "day-pass", MARKUP] for n in range(3)])
        await shows("Rows read: 3", "3건(할인권 3매)")
        await follow("button", "Upload and start", "올리고 등록 시작")
        await shows("Recovered 2", "복구 2")
        await shows("Needs a person 1", "확인 필요 1")
        assert [len(portal.lot.discounts_of(plate)) for plate in PLATES[:2]] == [1, 1]

        await follow("link", "Queue", "확인 필요")
        await follow("link", "Send again", "다시 전송")
        await shows("the discount twice", "두 번 등록")
        await follow("link", "Go back", "돌아가기")
        await follow("link", "Done by hand", "직접 처리함")
        await follow("button", "Done by hand", "직접 처리함")
        await shows("No ticket here needs a person", "확인이 필요한 건이 없습니다")

        await follow("link", "Tickets", "주차권")
        await page.keyboard.press("/")
        await page.keyboard.type("3456")
        await follow("button", "Search", "검색")
        await follow("link", "002", "002")
        await expect(page.locator("#timeline")).to_contain_text(
            re.compile(f"{re.escape(MARKUP)}.*{NAME}", re.S)
        )

        await follow("link", "Today", "오늘")
        await follow("link", "The portal's pages changed", "포털 화면 변경")
        await expect(page.locator("del").first).to_contain_text("#")
        await expect(page.locator(".diff .good").first).to_be_visible()
        await follow("link", "Incidents", "장애")
        await follow("link", "Vendors", "장비사")
        await follow("button", "Pause acme", "일시 중지 acme")
        await shows("Sending is paused", "자동 등록 중지 중")
        await follow("link", "acme", "acme")
        await follow("link", "한국어", "English")
        await shows("포털 열기", "Open the portal")
        assert trouble == []
