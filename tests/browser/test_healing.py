"""Changes of element and of flow. Each is followed with no model, and its repair then replays as it is."""

import pytest

from baselines.patch import with_scripts
from tests.browser.booth import PLATE, STEPS, TEST_CAR
from tests.browser.conftest import document_for, walk
from tools.job import Mode

pytestmark = pytest.mark.asyncio(loop_scope="module")
LAYER = '<div style="position:fixed;inset:0;background:#0008"><div style="background:#fff">{}</div></div>'
CLOSES = "this.closest('[style*=fixed]').remove()"
ASK_FIRST = """await new Promise((yes) => { window.yes = yes; document.body.insertAdjacentHTML("beforeend", `{}`) });"""
ROWS = """`<tr onclick="show('${c.id}')"><td>${c.plate}</td><td>09:10</td></tr>`"""
OFFERS = """`<li><span>${c.name}</span> <button onclick="give('${c.code}')">적용</button></li>`"""

CHANGES = {
    "new ids and English": {
        '아이디 <input id="user"': "Account <input",
        '비밀번호 <input id="word"': "Password <input",
        '<button id="enter">로그인': '<a href="/x">Forgot it?</a><button>Sign in',
        '차량번호 <input id="digits">': "Plate <input>",
        '<button id="find">검색': '<button type="reset">Clear</button><button>Find',
    },
    "cars as cards": {
        '<table id="cars"><tbody></tbody></table>': "<section></section>",
        '"#cars tbody"': '"section"',
        ROWS: """`<div><p>${c.plate}</p><a href="#" onclick="ask('/out', {})">출차</a> <a href="#" onclick="show('${c.id}')"><b>보기</b></a></div>`""",
    },
    "coupons as a drop-down": {
        '<ul id="coupons"></ul>': """<select id="coupons"></select><button onclick="give($('select').value)">등록</button>""",
        OFFERS: '`<option value="${c.code}">${c.name}</option>`',
    },
    "coupons as radios": {
        '<ul id="coupons"></ul>': """<div id="coupons"></div><button onclick="give($(':checked').value)">할인 적용</button>""",
        OFFERS: '`<label><input type="radio" name="c" value="${c.code}">${c.name}</label>`',
    },
    "coupons as one table each": {
        '<ul id="coupons"></ul>': '<div id="coupons"></div>',
        OFFERS: """`<table class="item"><tr><td>${c.name}</td><td><button onclick="give('${c.code}')">적용</button></td></tr></table>`""",
    },
    "coupons behind a tab": {
        '<h3>할인권</h3><ul id="coupons">': """<a role="tab">차량 정보</a> <a role="tab" onclick="$('#coupons').hidden = false">할인권</a><ul id="coupons" hidden>"""
    },
    "a notice and a nag": {
        "<!--top-->": LAYER.format(f'서버 점검 안내 <button onclick="{CLOSES}">확인</button>')
        + LAYER.format(f"""비밀번호를 변경하시겠습니까? <button onclick="ask('/pw', {{}})">확인</button><button onclick="{CLOSES}">다음에</button>""")
    },
    "a confirmation": {
        "/*before*/": ASK_FIRST.replace("{}", LAYER.format('종일권을 적용할까요? <button>아니요</button><button onclick="yes()">네</button>'))
    },
    "a memo that is asked for": {
        "<!--work-->": '<label>비고 <input id="why"></label>',
        "/*before*/": 'if (!$("#why").value) return alert("비고를 입력하세요");',
    },
    "cars that open at a double click": {"<tr onclick=": "<tr ondblclick="},
    "cars as radios over one button": {
        ROWS: """`<tr><td><input type="radio" name="car" value="${c.id}"></td><td>${c.plate}</td></tr>`""",
        '.join("");\n}\nasync function show': """.join("") + `<tr><td><button onclick="show($(':checked').value)">이 차로</button>`;\n}\nasync function show""",
    },
    "a search by ticket number at first": {
        "<label>차량번호": "<select><option>주차권 번호<option>차량번호</select><label>검색어",
        '{digits: $("form input").value}': '{digits: $("select").selectedIndex ? $("form input").value : "none"}',
    },
    "coupons as steppers, and a widened word": {
        '<ul id="coupons"></ul>': """<div id="coupons"></div><button onclick="ask('/out', {})">삭 제</button><button onclick="give(window.code)">저 장</button>""",
        OFFERS: """`<p>${c.name} <button>−</button> <button onclick="window.code = '${c.code}'">+</button></p>`""",
    },
    "the old list under a heading that replaces": {
        '<h3>할인권</h3><ul id="coupons"></ul>': '<div><h3>기존 할인을 삭제하고 교체</h3><ul id="coupons"></ul></div><div><h3>할인권</h3><ul id="new"></ul></div>',
        "draw(car.given);": """$("#new").innerHTML = $("#coupons").innerHTML; $("#coupons").innerHTML = $("#new").innerHTML.replaceAll("give(", "ask('/out', {}, "); draw(car.given);""",
    },
    "a button in words that we do not know": {
        '<button id="find">검색</button></form>': '</form><button onclick="search()">불러오기</button>',
        'onsubmit="search(); return false"': 'onsubmit="return false"',
    },
    "coupons in groups": {
        '<ul id="coupons">': """<p><button onclick="hourly = true; show(chosen)">시간제</button><button onclick="hourly = false; show(chosen)">하루</button></p><ul id="coupons">""",
        "let chosen;": "let chosen, hourly = true;",
        "car.coupons.map(": 'car.coupons.filter((c) => c.name.includes("시간") == hourly).map(',
    },
    "radios with loose words": {
        '<ul id="coupons"></ul>': """<div id="coupons"></div><button onclick="give($(':checked').value)">등록</button>""",
        OFFERS: '`<input type="radio" name="c" value="${c.code}">${c.name}<br>`',
    },
    "Enter alone": {'<button id="find">검색</button>': ""},
}  # fmt: skip


@pytest.mark.parametrize("change", CHANGES)
async def test_a_change_is_followed_and_its_repair_replays(booth, serve, captured, change):
    booth.edit(CHANGES[change])
    job, verdict = await serve()
    assert (verdict.reason, booth.given) == ("verified", [(PLATE, "종일권")]), job.events
    assert not {"/out", "/pw", "/x"} & set(booth.paths())
    assert "healed" in [event.action for event in job.events]

    booth.given.clear()
    job, verdict = await serve(with_scripts(captured, job.baseline, "lot", job.walked))
    assert (verdict.reason, booth.given) == ("verified", [(PLATE, "종일권")])
    assert [event.detail for event in job.events if event.action == "healed"] == []


@pytest.fixture
def asking_booth(booth):
    """The write's own address now answers with a question."""
    question = LAYER.format(
        '종일권을 등록하시겠습니까? <button>취소</button><button onclick="yes()">확인</button>'
    )
    again = 'await ask("/give", {carId: chosen, coupon: code, sure: 1});'
    booth.edit({'await ask("/give", {carId: chosen, coupon: code}); /*after*/': f"""if ((await ask("/give", {{carId: chosen, coupon: code}})).ask) {{ {ASK_FIRST.replace("{}", question)} {again} }}"""})  # fmt: skip
    booth.asks_first = True
    return booth


async def test_a_question_in_reply_to_the_write_is_answered_once_a_read_shows_nothing(asking_booth, serve):
    _, verdict = await serve()
    assert (verdict.reason, asking_booth.given) == ("verified", [(PLATE, "종일권")])
    first, second, _ = (n for n, path in enumerate(asking_booth.paths()) if path == "/give")
    assert "/car" in asking_booth.paths()[first:second]


async def test_a_repair_for_such_a_question_writes_once_when_the_site_goes_back(
    asking_booth, serve, captured
):
    job, _ = await serve()
    repaired = with_scripts(captured, job.baseline, "lot", job.walked)
    for asks_first, writes in ((True, 2), (False, 1)):
        asking_booth.asks_first, asking_booth.given, asking_booth.requests = asks_first, [], []
        _, verdict = await serve(repaired)
        assert (verdict.reason, asking_booth.given) == ("verified", [(PLATE, "종일권")])
        assert asking_booth.paths().count("/give") == writes


async def test_a_car_on_the_second_page_is_found_and_that_is_no_repair(booth, serve):
    pager = '<tbody></tbody></table><a href="#" onclick="window.search(1)">다음</a>\n<div id="work"'
    booth.edit(
        {
            '<tbody></tbody></table>\n<div id="work"': pager,
            "function search()": "function search(page = 0)",
            "cars.map(": "[cars[page]].map(",
        }
    )
    job, verdict = await serve()
    assert (verdict.reason, booth.given) == ("verified", [(PLATE, "종일권")])
    assert [event.detail for event in job.events if event.action == "healed"] == []


async def test_a_reworded_button_whose_selector_holds_is_no_repair(booth, serve):
    booth.edit({">검색<": ">차량 찾기<"})
    job, verdict = await serve()
    assert verdict.reason == "verified"
    assert "healed" not in [event.action for event in job.events]


async def test_a_baseline_that_was_never_captured_works(booth, serve, captured):
    _, verdict = await serve({key: part for key, part in captured.items() if key != "recorded"})
    assert (verdict.reason, booth.given) == ("verified", [(PLATE, "종일권")])


async def test_a_list_whose_selector_names_only_its_rows_is_known_by_its_words_for_none(booth, pool, serve):
    booth.edit(
        {
            "<h3>할인 내역</h3>": "",
            "<tr><td>${g.name}": '<tr class="one"><td>${g.name}',
            '</td></tr>`).join("");\n}\nasync function give': '</td></tr>`).join("") || "<tr><td>텅 비었고 아무것도 없네요";\n}\nasync function give',
        }
    )
    document = document_for(booth) | {"steps": STEPS | {"check": STEPS["check"] | {"applied": ".one"}}}
    job, _ = await walk(pool, document, TEST_CAR, Mode.CAPTURE)
    booth.edit({'id="given"': 'id="gifts"', "#given": "#gifts"})
    _, verdict = await serve(with_scripts(document, job.baseline, "lot", job.walked))
    assert (verdict.reason, booth.given[1:]) == ("verified", [(PLATE, "종일권")])


@pytest.mark.parametrize("section", ["<h3>할인 내역</h3><div></div>", "<h3>할인 내역</h3>"])
async def test_a_list_with_no_name_and_no_words_for_none_is_known_by_its_heading(booth, pool, serve, section):
    booth.edit(
        {
            '<h3>할인 내역</h3><table id="given"><tbody></tbody></table>': "<div></div>",
            '$("#given tbody").innerHTML = given.map((g) => `<tr><td>${g.name}</td><td>${g.by}</td></tr>`).join("");': f"""
                const box = $("#work").lastChild; box.innerHTML = "{section}";
                (box.children[1] || box).innerHTML += given.map((g) => `<p class="one"><b>${{g.name}}</b> <i>${{g.by}}</i></p>`).join("");""",
        }
    )
    document = document_for(booth) | {"steps": STEPS | {"check": STEPS["check"] | {"applied": ".one"}}}
    job, _ = await walk(pool, document, TEST_CAR, Mode.CAPTURE)
    _, verdict = await serve(with_scripts(document, job.baseline, "lot", job.walked))
    assert (verdict.reason, booth.given) == ("verified", [(TEST_CAR, "종일권"), (PLATE, "종일권")])


async def test_playwrights_own_selectors_and_shadow_roots_work(booth, serve, captured):
    shadow = """<p id="host"></p><script>host.attachShadow({mode: "open"}).innerHTML = '<button onclick="search()">검색</button>'</script>"""
    booth.edit({'<button id="find">검색</button></form>': f"</form>{shadow}"})
    search = [
        captured["steps"]["search"][0],
        {"click": 'role=button[name="검색"]'},
        captured["steps"]["search"][2],
    ]
    job, verdict = await serve(captured | {"steps": captured["steps"] | {"search": search}})
    assert verdict.reason == "verified"
    assert "healed" not in [event.action for event in job.events]


async def test_a_browser_that_crashed_is_replaced(booth, serve, pool):
    await serve()
    await pool._chromium.browser.close()
    booth.given.clear()
    _, verdict = await serve()
    assert (verdict.reason, pool.in_use) == ("verified", 0)
