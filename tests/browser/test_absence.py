"""The car has our discount, and the page no longer shows it as it did. A second one is the failure."""

import pytest

from baselines.patch import with_scripts
from tests.browser.booth import PLATE, STEPS, TEST_CAR
from tests.browser.conftest import document_for, walk
from tools.job import Mode

pytestmark = pytest.mark.asyncio(loop_scope="module")
ONE = [(PLATE, "종일권")]
HEADING, LIST, DRAW = "<h3>할인 내역</h3>", '<table id="given"><tbody></tbody></table>', "draw(car.given)"
OTHERS = '[{name: "1시간", by: "cafe1"}, {name: "종일권", by: "shop778"}]'

HIDDEN = {
    "a masked account": {"${g.by}": "sh***77"},
    "a word for ourselves": {"${g.by}": "본인"},
    "the store's name": {"${g.by}": "한빛식당", "<!--top-->": "<header>한빛식당 (shop77)</header>"},
    "no giver": {"<td>${g.by}</td>": "<td>12:30</td>"},
    "another name for the coupon": {"${g.name}": "All-day pass"},
    "values in fields": {"${g.name}": '<input value="${g.name}">'},
    "a line of its own": {
        DRAW: '$("#car").parentNode.after(Object.assign(document.createElement("p"), {innerText: "우리 매장: 종일권"}))'
    },
    "a filter": {DRAW: "", HEADING: HEADING + "<select><option>유료<option>전체</select>"},
    "a filter with no choice of all": {
        DRAW: "",
        HEADING: HEADING + "<select><option>정산 완료<option>미정산</select>",
    },
    "a count": {DRAW: "", HEADING: "<h3>할인 내역 (1)</h3>"},
    "a total": {DRAW: "", "<!--work-->": "<p>할인 합계 20,000원</p>"},
    "a badge on the offer": {DRAW: "", "</span> <button": "</span> <i>1매 적용중</i> <button"},
    "a note": {DRAW: "", LIST: LIST + "<p>당일 등록분은 익일 반영됩니다.</p>"},
}
FOUND = {
    "a button that loads": {
        DRAW: "window.later = car.given",
        HEADING: HEADING + '<button onclick="draw(later)">불러오기</button>',
    },
    "a second page": {
        DRAW: f"window.later = car.given; draw({OTHERS})",
        LIST: LIST + '<b>1</b> <a href="#" onclick="draw(later)">2</a>',
    },
}
HARMLESS = {
    "other stores' rows": {DRAW: f"draw([...{OTHERS}, ...car.given])"},
    "a button that refreshes": {HEADING: HEADING + '<button onclick="show(chosen)">새로고침</button>'},
    "a filter on everything": {HEADING: HEADING + "<select><option>전체<option>유료</select>"},
    "a banner under the list": {
        LIST: LIST
        + '<p>내일 점검으로 서비스가 중단됩니다. 오늘 입차 120건</p><div class="banner"><a href="/news">자세히 보기</a></div>'
    },
    "words for an empty list": {LIST: LIST + "<p>적용한 할인이 여기에 표시됩니다.</p>"},
}


@pytest.mark.parametrize("change", HIDDEN)
async def test_a_sign_of_a_hidden_discount_goes_to_a_person(booth, serve, change):
    booth.given[:] = ONE
    booth.edit(HIDDEN[change])
    _, verdict = await serve()
    assert (verdict.reason, booth.given) == ("unclear_history", ONE)
    assert "server sent" not in verdict.message  # The last resort, which a page of HTML does not have.


async def test_a_discount_that_the_server_sent_and_the_page_dropped_goes_to_a_person(booth, serve):
    booth.given[:] = ONE
    booth.edit({DRAW: ""})
    _, verdict = await serve()
    assert (verdict.reason, booth.given) == ("unclear_history", ONE)


@pytest.mark.parametrize("change", FOUND)
@pytest.mark.parametrize(("before", "outcome"), [(ONE, "already_applied"), ([], "applied")])
async def test_the_rest_of_a_list_is_opened(booth, serve, change, before, outcome):
    booth.given[:] = before
    booth.edit(FOUND[change])
    _, verdict = await serve()
    assert (verdict.outcome, booth.given) == (outcome, ONE)


@pytest.mark.parametrize("change", HARMLESS)
async def test_what_hides_nothing_does_not_hold_a_ticket_up(booth, serve, change):
    booth.edit(HARMLESS[change])
    _, verdict = await serve()
    assert (verdict.outcome, booth.given) == ("applied", ONE)


async def test_a_list_of_payments_that_took_the_selector_does_not_prove_that_there_is_none(booth, serve):
    booth.edit({DRAW: "", HEADING: "<h3>결제 내역</h3>"})
    _, verdict = await serve()
    assert (verdict.outcome, booth.given) == ("needs_person", [])


async def test_a_row_that_the_selector_leaves_out_on_purpose_is_no_sign(booth, pool, serve):
    document = document_for(booth) | {
        "steps": STEPS | {"check": STEPS["check"] | {"applied": "#given tbody tr:not(.off)"}}
    }
    job, _ = await walk(pool, document, TEST_CAR, Mode.CAPTURE)
    booth.given[:] = ONE
    booth.edit({"(g) => `<tr>": '(g, place) => `<tr class="${place ? "" : "off"}">'})
    _, verdict = await serve(with_scripts(document, job.baseline, "lot", job.walked))
    assert (verdict.outcome, booth.given) == ("applied", ONE * 2)


async def test_another_stores_row_is_not_claimed_where_the_selector_takes_only_ours(booth, pool, serve):
    check = {"car": "#car", "applied": "#given tbody tr.mine"}
    document = document_for(booth) | {"steps": STEPS | {"check": check}}
    booth.edit({"(g) => `<tr>": '(g) => `<tr class="mine">'})
    job, _ = await walk(pool, document, TEST_CAR, Mode.CAPTURE)
    booth.edit(
        {DRAW: DRAW + """; $("#given tbody").innerHTML += "<tr><td>종일권</td><td>cafe1</td></tr>" """}
    )
    _, verdict = await serve(with_scripts(document, job.baseline, "lot", job.walked))
    assert verdict.outcome == "needs_person"


async def test_a_sign_that_the_healthy_site_shows_too_says_nothing(booth, pool, serve):
    booth.edit({LIST: LIST + "<p>지난 달 내역은 관리사무소에서 확인하세요.</p>"})
    job, _ = await walk(pool, document_for(booth), TEST_CAR, Mode.CAPTURE)
    _, verdict = await serve(with_scripts(document_for(booth), job.baseline, "lot", job.walked))
    assert (verdict.outcome, booth.given[1:]) == ("applied", ONE)


@pytest.mark.parametrize("applied", ["#work tr", "#history tr"])
async def test_a_history_that_is_now_drawn_on_demand_is_not_taken_for_empty(booth, pool, serve, applied):
    def document():
        return document_for(booth) | {"steps": STEPS | {"check": STEPS["check"] | {"applied": applied}}}

    booth.edit(
        {
            "<!--work-->": "<input>",
            '<h3>할인권</h3><ul id="coupons"></ul>': "",
            "<tbody></tbody></table></div>": '<tbody></tbody></table></div></div><h3>할인권</h3><ul id="coupons"></ul>',
            "<h3>할인 내역</h3>": '<div id="history"><h3>할인 내역</h3>',
        }
    )
    job, _ = await walk(pool, document(), TEST_CAR, Mode.CAPTURE)
    booth.given[:] = ONE
    booth.edit(
        {
            "draw(car.given)": "window.later = car.given",
            "<h3>할인 내역</h3>": '<button onclick="draw(later)">할인 내역 보기</button>',
        }
    )
    _, verdict = await serve(with_scripts(document(), job.baseline, "lot", job.walked))
    assert (verdict.outcome, booth.given) == ("already_applied", ONE)


async def test_a_cars_panel_whose_history_has_gone_does_not_prove_that_it_has_none(booth, pool, serve):
    document = document_for(booth) | {"steps": STEPS | {"check": STEPS["check"] | {"applied": "#work tr"}}}
    booth.edit(
        {
            '<h3>할인권</h3><ul id="coupons"></ul>': "",
            "<script>": '<h3>할인권</h3><ul id="coupons"></ul><script>',
        }
    )
    job, _ = await walk(pool, document, TEST_CAR, Mode.CAPTURE)
    booth.given[:] = ONE
    booth.edit({"draw(car.given)": "", '<h3>할인 내역</h3><table id="given"><tbody></tbody></table>': ""})
    _, verdict = await serve(with_scripts(document, job.baseline, "lot", job.walked))
    assert (verdict.outcome, booth.given) == ("needs_person", ONE)
