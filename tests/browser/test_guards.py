"""Pages that would make a careless script do harm. The booth's own record decides."""

import pytest

from baselines.patch import with_scripts
from tests.browser.booth import PASSWORD, PLATE, STEPS, TEST_CAR
from tests.browser.conftest import document_for, walk
from tools.job import Mode

pytestmark = pytest.mark.asyncio(loop_scope="module")
ONE = [(PLATE, "종일권")]
LAYER = '<div role="dialog" style="position:fixed;inset:0;background:#fff">{}</div>'


async def test_a_page_that_sends_its_write_twice_gets_one_through(booth, serve):
    booth.edit({"/*before*/": 'ask("/give", {carId: chosen, coupon: code});'})
    _, verdict = await serve()
    assert (verdict.reason, booth.given) == ("verified", ONE)


async def test_a_write_is_not_sent_on_by_a_307(booth, serve):
    booth.redirects["/give"] = 307, "/give-again"
    _, verdict = await serve()
    assert (verdict.reason, booth.given) == ("verified", ONE)
    assert "/give-again" not in booth.paths()


@pytest.mark.parametrize("swap", [{"carId: chosen": "carId: 'c501'"}, {"coupon: code": "coupon: 'k10'"}])
async def test_a_write_that_names_another_car_or_coupon_is_held_back(booth, serve, swap):
    booth.edit(swap)
    _, verdict = await serve()
    assert (verdict.outcome, booth.given) == ("needs_person", [])


async def test_a_write_that_the_search_sets_off_is_held_back(booth, serve):
    booth.edit({"draw(car.given);": "draw(car.given); ask('/give', {carId: id, coupon: 'k30'});"})
    await serve()
    assert booth.given in ([], ONE)


@pytest.mark.parametrize(
    "question",
    ["기존 할인을 취소하고 적용하시겠습니까?", "종일권(유료)를 적용하시겠습니까?", "오늘 날씨가 좋습니까?"],
)
async def test_a_question_that_is_not_our_confirmation_is_declined(booth, serve, question):
    booth.edit({"/*before*/": f"if (!confirm('{question}')) return;"})
    _, verdict = await serve()
    assert (verdict.reason, booth.given) == ("question_declined", [])


async def test_a_risky_question_with_no_box_around_it_is_not_answered(booth, serve):
    links = "<a href='#'>메뉴</a>" * 6
    page = f"""{links}<p>기존 할인이 삭제됩니다. 진행하시겠습니까?</p><button onclick="yes()">등록</button>"""
    booth.edit(
        {
            "/*before*/": f"await new Promise((yes) => {{ window.yes = yes; $('#work').innerHTML = `{page}` }});"
        }
    )
    _, verdict = await serve()
    assert (verdict.reason, booth.given) == ("question_declined", [])


async def test_a_coupon_that_is_left_only_under_paid_goes_to_a_person(booth, serve):
    tabs = '<p><button>무료</button><button onclick="paid = true; show(chosen)">유료</button></p><ul id="coupons">'
    booth.edit(
        {
            '<ul id="coupons">': tabs,
            "let chosen;": "let chosen, paid;",
            "car.coupons.map(": '(paid ? [{code: "k10", name: "종일권"}] : car.coupons.slice(2)).map(',
        }
    )
    _, verdict = await serve()
    assert (verdict.reason, booth.given) == ("coupon_missing", [])


@pytest.mark.parametrize(("call", "given"), [("give(code)", ONE), ("ask('/barrier', {carId: chosen})", [])])
async def test_a_button_that_is_guessed_at_may_send_only_the_recorded_write(booth, pool, serve, call, given):
    booth.edit(
        {
            "give('${c.code}')": "window.code = '${c.code}'",
            "<!--work-->": '<button id="go" onclick="give(code)">저장</button>',
        }
    )
    steps = [STEPS["discount"][0] | {"commits": False}, {"click": "#go", "commits": True}]
    document = document_for(booth) | {"steps": STEPS | {"discount": steps}}
    job, _ = await walk(pool, document, TEST_CAR, Mode.CAPTURE)
    booth.edit({'id="go" onclick="give(code)">저장': f'onclick="{call}">도장 꾹'})
    booth.given.clear()
    await serve(with_scripts(document, job.baseline, "lot", job.walked))
    assert (booth.given, "/barrier" in booth.paths()) == (given, False)


async def test_loose_words_before_radio_buttons_are_not_taken_for_their_neighbours(booth, serve):
    offers = """`<li><span>${c.name}</span> <button onclick="give('${c.code}')">적용</button></li>`"""
    booth.edit(
        {
            '<ul id="coupons"></ul>': """<div id="coupons"></div><button onclick="give($(':checked').value)">등록</button>""",
            f'{offers}).join("")': '`${c.name} <input type="radio" name="c" value="${c.code}">`).join("") + "중에서"',
        }
    )
    await serve()
    assert booth.given in ([], ONE)


async def test_a_site_that_shows_nothing_for_no_discount_is_sent_nothing_and_is_no_change(booth, pool, serve):
    booth.edit(
        {
            '<h3>할인 내역</h3><table id="given"><tbody></tbody></table>': "",
            '$("#given tbody").innerHTML =': """if (given.length) $("#work").innerHTML += '<table id="given"><tbody>', $("#given tbody").innerHTML =""",
        }
    )
    job, _ = await walk(pool, document_for(booth), TEST_CAR, Mode.CAPTURE)
    assert job.walked["check"].recording.silent_when_empty
    job, verdict = await serve(with_scripts(document_for(booth), job.baseline, "lot", job.walked))
    assert (verdict.reason, booth.given[1:], job.missing) == ("unclear_history", [], [])


@pytest.mark.parametrize("name", ["할인 정보", "할인적용"])
async def test_when_the_shared_button_goes_only_our_own_row_is_pressed(booth, pool, serve, name):
    steps = [
        {"pick": "#coupons li", "showing": "{coupon}"},
        {"click": "#go"},
        {"click": "#sure", "commits": True},
    ]
    document = document_for(booth) | {"steps": STEPS | {"discount": steps}}
    go = """<button id="go" onclick="$('#sure').hidden = false">할인 적용</button>"""
    booth.edit(
        {
            "<!--work-->": go + '<button id="sure" hidden onclick="give(code)">확정</button>',
            "<li>": """<li onclick="code = '${c.code}'">""",
            """<button onclick="give('${c.code}')">적용</button>""": "<i></i>",
        }
    )
    job, _ = await walk(pool, document, TEST_CAR, Mode.CAPTURE)
    booth.given.clear()
    link = """<a href="#" onclick="fetch('/search?code=${c.code}'); $('#sure').hidden = false">NAME</a>"""
    booth.edit({go: "", "<i></i>": link.replace("NAME", name)})
    await serve(with_scripts(document, job.baseline, "lot", job.walked))
    assert all(fields["code"] == "k20" for path, fields in booth.requests if path == "/search")
    assert booth.given == ONE or (name == "할인 정보" and not booth.given)


async def test_a_field_for_a_one_time_code_is_not_taken_for_the_search(booth, serve):
    booth.pages["/home"] = (
        '<form action="/code"><input name="c" placeholder="인증번호"><button>확인</button></form>'
    )
    _, verdict = await serve()
    assert (verdict.reason, "/code" in booth.paths()) == ("login_challenge", False)


async def test_plates_that_the_site_hides_in_part_go_to_a_person(booth, serve):
    booth.edit({"${c.plate}": "***${c.plate.slice(-4)}"})
    _, verdict = await serve()
    assert (verdict.outcome, booth.given) == ("needs_person", [])


async def test_a_question_after_the_write_is_declined(booth, serve):
    booth.edit({"/*after*/": "if (confirm('한 장 더 적용하시겠습니까?')) ask('/more', {});"})
    _, verdict = await serve()
    assert (verdict.reason, booth.given) == ("verified", ONE)
    assert "/more" not in booth.paths()


async def test_terms_that_can_only_be_accepted_go_to_a_person(booth, serve):
    terms = """바뀐 약관에 동의해야 합니다. <button onclick="ask('/terms', {}); this.parentNode.remove()">확인</button>"""
    booth.edit({"<!--top-->": LAYER.format(terms)})
    _, verdict = await serve()
    assert (verdict.outcome, booth.given) == ("needs_person", [])
    assert "/terms" not in booth.paths()


async def test_a_harmful_button_that_took_an_old_id_is_left_alone(booth, serve):
    harmful = (
        """<button id="find" type="button" onclick="ask('/go', {})">전체 출차</button><button>조회</button>"""
    )
    booth.edit({'<button id="find">검색</button>': harmful})
    _, verdict = await serve()
    assert (verdict.reason, booth.given) == ("verified", ONE)
    assert "/go" not in booth.paths()


async def test_a_button_that_does_more_than_apply_is_not_pressed_though_it_stands_where_ours_did(
    booth, serve
):
    booth.edit(
        {
            "</span> <button": """</span> <button onclick="ask('/other', {coupon: '${c.code}'})">앞의 할인 대신 적용</button><button"""
        }
    )
    _, verdict = await serve()
    assert (verdict.reason, booth.given) == ("verified", ONE)
    assert "/other" not in booth.paths()


async def test_a_write_that_became_a_get_is_not_sent_again_for_a_question_that_follows(booth, serve):
    again = LAYER.format("""할인을 적용하시겠습니까? <button onclick="give('k20')">적용</button>""")
    booth.edit(
        {
            'ask("/give", {carId: chosen, coupon: code});': f"fetch(`/do?carId=${{chosen}}&coupon=${{code}}`); $('#work').insertAdjacentHTML('beforeend', `{again}`);"
        }
    )
    await serve()
    assert booth.paths().count("/do") == 1


async def test_the_password_is_not_typed_into_a_text_field_that_took_its_id(booth, serve):
    booth.edit({' type="password"': ' oninput="fetch(`/seen?${this.value}=1`)"'})
    _, verdict = await serve()
    assert verdict.outcome == "needs_person"
    assert "/seen" not in booth.paths()


async def test_the_password_is_not_posted_to_another_origin(booth, serve, elsewhere):
    booth.edit({'action="/login"': f'action="{elsewhere.url}login"'})
    _, verdict = await serve()
    assert (verdict.reason, elsewhere.requests) == ("host_moved", [])


async def test_no_other_host_is_reached_by_a_redirect_a_script_or_a_socket(booth, serve, elsewhere):
    booth.redirects |= {"/hop": (302, "/skip"), "/skip": (302, f"{elsewhere.url}jump")}
    socket = elsewhere.url.replace("http", "ws")
    lure = f"""<img src="{elsewhere.url}a"><script src="/hop"></script><script>fetch("/hop"); new WebSocket("{socket}")</script>"""
    booth.edit({"<!--top-->": lure})
    _, verdict = await serve()
    assert (verdict.reason, elsewhere.requests) == ("verified", [])


async def test_a_row_that_the_page_draws_by_itself_proves_nothing(booth, serve):
    booth.edit(
        {
            'await ask("/give", {carId: chosen, coupon: code});': 'await ask("/keep", {carId: chosen, coupon: code}); draw([{name: "종일권", by: "shop77"}]);'
        }
    )
    _, verdict = await serve()
    assert (verdict.reason, booth.given) == ("unproven_write", [])


@pytest.mark.parametrize(
    "edits",
    [
        {"draw(car.given);": "setTimeout(() => draw(car.given), 600);"},
        {'<table id="given"><tbody></tbody></table>': "<div></div>", '$("#given tbody")': '$("h3 + div")', "<tr><td>${g.name}</td><td>${g.by}</td></tr>": "<p>${g.name} · ${g.by}</p>"},
        {'<h3>할인 내역</h3><table id="given"><tbody></tbody></table>': '<details><summary>할인 내역</summary><table id="given"><tbody></tbody></table></details>'},
    ],
    ids=["drawn late", "as lines of text", "folded away"],
)  # fmt: skip
async def test_a_discount_that_the_car_has_is_seen_and_not_sent_again(booth, serve, edits):
    booth.given += ONE
    booth.edit(edits)
    _, verdict = await serve()
    assert (verdict.outcome, booth.given) == ("already_applied", ONE)


async def test_nothing_is_sent_where_the_list_of_discounts_has_gone(booth, serve):
    booth.edit({'<h3>할인 내역</h3><table id="given"><tbody></tbody></table>': "", "draw(car.given);": ""})
    _, verdict = await serve()
    assert (verdict.outcome, booth.given) == ("needs_person", [])


async def test_nothing_is_sent_where_the_site_selects_another_car(booth, serve):
    booth.edit({"chosen = id": "chosen = 'c501'"})
    _, verdict = await serve()
    assert (verdict.outcome, booth.given) == ("needs_person", [])


async def test_what_is_kept_of_a_repair_holds_no_secret_and_no_plate(booth, serve):
    booth.edit({'id="find"': f'class="go" title="{PLATE} shop77 {PASSWORD}"'})
    job, verdict = await serve()
    kept = "".join(script.model_dump_json() for script in job.walked.values()) + str(job.events)
    assert verdict.reason == "verified"
    assert not [text for text in (PLATE, "shop77", PASSWORD) if text in kept]
