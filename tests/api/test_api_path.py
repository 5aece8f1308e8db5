"""What is particular to the API path: its requests, its redirects and limits, and calls that break."""

import json

import pytest

from app.catalog import Catalog
from domain.errors import BadInput, Stop
from domain.ticket import Ticket
from sandbox.portals import GridPortal, Response, Route, Stage
from sandbox.portals.api_baselines import api_baseline
from tests.api.site import PLATE, SITE, VENDOR
from tools.api.sessions import ApiSessions

pytestmark = [pytest.mark.api_only, pytest.mark.families("grid")]


def alter(site, stage, change):
    """From now on, replies to requests of this stage pass through `change(request, response)`."""
    route = site.portal.route

    def altered(request):
        found = route(request)
        if not found or found.stage is not stage:
            return found
        return Route(stage, lambda _: change(request, found.handler(request)))

    site.portal.route = altered


def alter_json(site, stage, change):
    alter(site, stage, lambda _, response: Response.json(change(json.loads(response.body))))


def alter_html(site, stage, old, new):
    def change(_, response):
        return Response.html(
            response.body.decode(site.portal.CHARSET).replace(old, new), 200, site.portal.CHARSET
        )

    alter(site, stage, change)


@pytest.mark.families()
async def test_one_more_ticket_makes_no_needless_request(site):
    site.lot.park("12가1000")
    site.lot.park(PLATE)
    await site.recover_all(
        [site.ticket("T-0", "12가1000"), site.ticket()],
        lambda result: result.ticket_id == "T-0" and site.lot.requests.clear(),
    )
    expected = {
        "token": "search history car page write history",
        "keypad": "search history car write history",
    }.get(site.family, "search car write car")
    assert [request.stage for request in site.lot.requests] == expected.split()


@pytest.mark.families("grid", "jump")
@pytest.mark.parametrize("follow", [None, True])
@pytest.mark.parametrize("status", [302, 307, 308])
async def test_a_redirect_does_not_repeat_the_write(site, status, follow):
    site.edit(lambda api: api["discount"][-1].update(follow=follow))
    site.lot.park(PLATE)
    fields = "?peId=70311&discountType=104&memo=T-1" if site.family == "grid" else "&again=1"
    alter(site, Stage.WRITE, lambda request, _: Response(b"", status, {"Location": request.target + fields}))
    assert (await site.recover()).outcome == "applied"
    assert len(site.lot.writes) == 1


@pytest.mark.families("jump")
async def test_a_writes_redirect_is_followed_to_its_message_when_asked(site):
    site.edit(lambda api: api["discount"][-1].update(follow=True, rules=[]))
    site.edit(lambda api: api.update(message={"match": r";alert\('(.+?)'\)</script>"}))
    site.portal.switch("over_limit")
    site.lot.park(PLATE)
    assert (await site.recover()).reason_code == "over_limit"


@pytest.mark.parametrize("stage", [Stage.LOGIN, Stage.SEARCH])
async def test_a_redirect_to_another_host_is_not_followed_even_by_a_capture(site, stage):
    with GridPortal() as elsewhere:
        alter(site, stage, lambda *_: Response(b"", 307, {"Location": elsewhere.url}))
        before = site.workspace.baseline(VENDOR)
        with pytest.raises(Stop, match="not among the baseline's hosts"):
            await site.capture()
    assert elsewhere.lot.requests == []
    assert site.workspace.baseline(VENDOR) == before


@pytest.mark.parametrize(
    ("reply", "code"),
    [
        (Response(b"[" + b" " * 6_000_000 + b"]"), "site_down"),
        (Response(b"[" * 100_000), "api_changed"),
        (Response.redirect("/discount/list"), "api_changed"),
        (Response.redirect("http://127.0.0.1:port/"), "api_changed"),
        (Response.json([None, 1]), "api_changed"),
        (Response.json([{"plate": "12가0000"}] * 6000), "api_changed"),
    ],
    ids=["huge", "deep", "loop", "no address", "no rows", "too many rows"],
)
async def test_an_absurd_reply_ends_the_attempt_with_nothing_sent(site, reply, code):
    site.lot.park(PLATE)
    alter(site, Stage.SEARCH, lambda *_: reply)
    assert (await site.recover()).reason_code == code
    assert site.lot.writes == []


@pytest.mark.parametrize(
    "spoil",
    [
        lambda detail: detail | {"history": None},
        lambda detail: detail | {"history": [], "notice": "잠시 후 다시 조회해 주십시오"},
        lambda detail: detail | {"history": [{"name": "종일권"}]},
        lambda detail: detail | {"history": [{"label": "종일권", "store": "store0417"}]},
        lambda detail: detail | {"plate": "99나4567"},
    ],
    ids=["null", "new error", "label renamed", "account renamed", "another car"],
)
async def test_a_history_that_cannot_be_believed_sends_nothing(site, spoil):
    site.lot.park(PLATE)
    alter_json(site, Stage.CAR, spoil)
    assert (await site.recover()).outcome in ("waiting", "needs_person")
    assert site.lot.writes == []


@pytest.mark.families("classic")
async def test_words_of_error_beside_an_empty_history_count_unless_capture_saw_them(site):
    alter_html(site, Stage.CAR, "</body>", "<p>오류 문의는 관리실로</p></body>")
    site.lot.park(PLATE)
    assert (await site.recover()).reason_code == "history_unreadable"
    await site.capture()
    assert (await site.recover()).outcome == "applied"


@pytest.mark.families("classic")
async def test_moved_columns_do_not_hide_our_row(site):
    site.lot.grant(site.lot.park(PLATE), "day-pass", site.portal.username)
    alter_html(site, Stage.CAR, '<tr class="live">', '<tr class="live"><td>1</td>')
    assert (await site.recover()).reason_code == "api_changed"
    assert site.lot.writes == []


async def test_a_cancelled_row_is_not_counted_where_the_baseline_forgot_the_mark(site):
    site.edit(lambda api: api["check"][0]["history"].pop("cancelled"))
    site.lot.grant(site.lot.park(PLATE), "day-pass", site.portal.username, cancelled=True)
    assert (await site.recover()).reason_code == "unclear_history"


@pytest.mark.parametrize("renamed", ["account", "coupon"])
async def test_our_row_under_a_new_name_is_not_sent_again(site, renamed):
    account = site.portal.username
    row = site.lot.grant(
        site.lot.park(PLATE), "day-pass", f"{account[:3]}****" if renamed == "account" else account
    )
    row.label = "All-day pass" if renamed == "coupon" else row.label
    assert ((await site.recover()).reason_code, site.lot.writes) == ("unclear_history", [])


async def test_a_first_page_is_not_the_whole_history(site):
    site.edit(lambda api: api["check"][0]["history"].update(total={"json": "total"}))
    site.lot.park(PLATE)
    alter_json(site, Stage.CAR, lambda detail: detail | {"total": 11})
    assert "0 of 11 discounts" in (await site.recover()).reason
    assert site.lot.writes == []


async def test_one_row_may_stand_for_several_units(site):
    site.edit(lambda api: api["check"][0]["history"].update(count={"json": "units"}))
    site.lot.grant(site.lot.park(PLATE), "day-pass", site.portal.username)
    alter_json(site, Stage.CAR, lambda detail: detail | {"history": [detail["history"][0] | {"units": 2}]})
    assert (await site.recover(quantity=2)).outcome == "already_applied"


async def test_a_car_that_the_list_shows_as_gone_is_refused(site):
    site.edit(lambda api: api["search"][0]["cars"].update(left={"json": "exitedAt"}))
    site.lot.park(PLATE)
    alter_json(site, Stage.SEARCH, lambda cars: [car | {"exitedAt": 1799020800000} for car in cars])
    assert (await site.recover()).reason_code == "car_left"
    assert site.lot.writes == []


async def test_a_listed_car_with_no_plate_does_not_hide_ours(site):
    site.lot.park(PLATE)
    alter_json(site, Stage.SEARCH, lambda cars: [{"id": 1, "plate": None}, *cars])
    assert (await site.recover()).outcome == "applied"


@pytest.mark.families("classic")
async def test_a_row_of_headings_is_no_discount(site):
    site.lot.park(PLATE)
    alter_html(site, Stage.CAR, "<tbody>", "<tbody><tr><th>할인권</th><th>등록자</th></tr>")
    assert (await site.recover()).outcome == "applied"


@pytest.mark.parametrize(
    ("said", "code"),
    [
        ("시스템 점검 중입니다", "site_down"),
        ("인증번호를 입력하세요", "login_challenge"),
        ("E12", "login_rejected"),
    ],
)
async def test_a_failed_login_that_no_rule_names_is_read_by_its_words(site, said, code):
    alter(site, Stage.LOGIN, lambda *_: Response.json({"error": said}))
    assert (await site.recover()).reason_code == code
    assert len(site.lot.requests) == 1


@pytest.mark.parametrize(("has_rule", "code"), [(True, "api_changed"), (False, "login_rejected")])
async def test_a_strange_answer_to_the_password_is_a_rejection_unless_a_rule_describes_one(
    site, has_rule, code
):
    if not has_rule:
        site.edit(lambda api: api["login"][0].pop("rules"))
    alter(site, Stage.LOGIN, lambda *_: Response.json({"code": 7}))
    assert (await site.recover()).reason_code == code


async def test_two_coupons_of_one_name_go_to_a_person(site):
    site.lot.coupon("night-pass").label = "종일권"
    site.lot.park(PLATE)
    assert (await site.recover()).reason_code == "coupon_missing"
    assert site.lot.writes == []


async def test_a_misspelt_value_is_named_before_any_request(site):
    site.edit(lambda api: api["search"][1]["form"].update(id="{carid}"))
    try:
        complaint = (await site.recover()).reason
    except BadInput as error:
        complaint = str(error)
    assert 'has no "carid"' in complaint
    assert site.lot.requests == []


async def test_the_longest_unused_session_is_dropped_past_the_cap(site):
    site.workspace.add(VENDOR, "annex", site.portal)
    catalog, sessions = Catalog(site.settings), ApiSessions(max_idle=1)
    logins = []
    for name in (SITE, SITE, "annex", "annex", SITE):
        async with sessions.open(catalog.job(Ticket(**site.ticket() | {"site": name}))) as portal:
            await portal.login()
        logins.append(site.lot.logins)
    await sessions.close()
    assert logins == [1, 1, 2, 2, 3]


@pytest.mark.families("grid", "token")
async def test_a_moved_call_goes_to_a_person_and_does_not_stop_the_account(site):
    site.portal.switch("endpoint_renamed")
    site.lot.park(PLATE)
    result = await site.recover()
    assert (result.outcome, result.reason_code, result.diagnosis.kind) == (
        "needs_person",
        *["api_changed"] * 2,
    )
    site.portal.unswitch("endpoint_renamed")
    assert (await site.recover()).outcome == "applied"


def add_browser_steps(site):
    steps = api_baseline(site.portal, VENDOR, SITE, with_browser=True)["steps"]
    site.workspace.add(VENDOR, SITE, site.portal, site.workspace.baseline(VENDOR) | {"steps": steps})


@pytest.mark.parametrize("change", ["endpoint_renamed", "field_renamed"])
async def test_the_browser_takes_over_when_calls_break(site, change):
    add_browser_steps(site)
    site.portal.switch(change)
    site.lot.park(PLATE)
    result = await site.recover()
    assert (result.outcome, result.diagnosis.kind) == ("applied", "api_changed")
    assert (site.given(), len(site.lot.writes)) == (["day-pass"], 1)
    assert result.proposal


async def test_a_car_that_the_browser_does_not_find_either_is_no_change_of_the_site(site):
    add_browser_steps(site)
    result = await site.recover()
    assert (result.reason_code, result.diagnosis.kind, result.proposal) == (
        "car_not_found",
        "business_rule",
        None,
    )


async def test_the_browser_only_reads_when_calls_break_after_the_write(site):
    add_browser_steps(site)
    site.portal.after_write = lambda _: site.portal.switch("endpoint_renamed")
    site.lot.park(PLATE)
    assert (await site.recover()).outcome == "applied"
    assert (site.given(), len(site.lot.writes)) == (["day-pass"], 1)
