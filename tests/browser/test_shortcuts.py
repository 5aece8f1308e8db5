"""A burst of tickets spares page loads, and gives up no proof for it."""

from datetime import UTC, datetime

import pytest

from tests.browser.booth import NEIGHBOUR, PLATE, USER

pytestmark = pytest.mark.asyncio(loop_scope="module")
BOTH = [(NEIGHBOUR, "종일권"), (PLATE, "종일권")]


async def test_tickets_that_came_together_share_one_page_load(booth, serve):
    came = datetime.now(UTC)
    reasons = [(await serve(plate=plate, received_at=came))[1].reason for plate in (NEIGHBOUR, PLATE)]
    assert (reasons, booth.given) == (["verified", "verified"], BOTH)
    assert booth.paths().count("/home") == 1
    assert booth.paths()[-2:] == ["/give", "/car"]


async def test_a_page_that_may_bring_the_last_car_back_is_loaded_again(booth, serve):
    booth.edit({"/*after*/": "const last = chosen; setTimeout(() => show(last), 20000);"})
    came = datetime.now(UTC)
    for plate in (NEIGHBOUR, PLATE):
        await serve(plate=plate, received_at=came)
    assert (booth.given, booth.paths().count("/home")) == (BOTH, 2)


async def test_a_page_older_than_the_ticket_is_loaded_again(booth, serve):
    await serve(plate=NEIGHBOUR)
    booth.requests.clear()
    _, verdict = await serve()
    assert (verdict.reason, booth.given, booth.paths()[0]) == ("verified", BOTH, "/home")


async def test_a_row_that_the_page_keeps_through_a_new_read_proves_nothing(booth, serve):
    booth.edit(
        {
            "let chosen;": "let chosen, hoped = [];",
            "draw(car.given);": "draw([...car.given, ...hoped]);",
            "/*after*/": f"hoped.push({{name: '종일권', by: '{USER}'}});",
        }
    )
    booth.stores = False
    _, verdict = await serve()
    assert (verdict.reason, booth.paths().count("/give")) == ("unproven_write", 1)


async def test_a_basket_does_not_carry_a_coupon_over_to_the_next_car(booth, serve, captured):
    booth.edit(
        {
            "let chosen;": "let chosen, basket = [];",
            "give('${c.code}')": "basket.push('${c.code}')",
            "<!--work-->": '<button id="send" onclick="give(basket.length == 1 ? basket[0] : `k30`)">등록</button>',
        }
    )
    pick = captured["steps"]["discount"][0] | {"commits": False}
    document = captured | {
        "steps": captured["steps"] | {"discount": [pick, {"click": "#send", "commits": True}]}
    }
    came = datetime.now(UTC)
    for plate in (NEIGHBOUR, PLATE):
        await serve(document, plate=plate, received_at=came)
    assert booth.given == BOTH
