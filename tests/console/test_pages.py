import asyncio
import io
from zipfile import ZipFile

import pytest
from python_calamine import CalamineWorkbook

from app.console.words import REASONS, TERMS
from app.store.incidents import incident_of
from app.store.leases import drop_lease, take_lease
from app.store.listing import find_ticket
from app.store.timeline import add_screenshots, timeline_of
from domain.diagnosis import Kind
from domain.outcome import Outcome, Reason
from sandbox.standins.programs import Postgres
from tests.console.lot import NAME, PLATE, open_lot
from tests.files.samples import KOREAN, as_csv, read

MARKUP = "<img src=x onerror=alert(1)>"


def row(ticket_id, plate=PLATE, site="tower"):
    return [ticket_id, "acme", site, plate, "day-pass", 1]


async def upload(lot, *rows, **form):
    file = ("목록.csv", as_csv([KOREAN[:6], *rows], encoding="cp949"))
    return await lot.client.post("upload", files={"file": file}, data=form, follow_redirects=True)


async def stored(lot, ticket_id="T-1"):
    return await lot.service.database.read(find_ticket, ticket_id)


async def unproven(lot):
    lot.portal.switch("false_success")
    assert (await lot.recover()).reason_code == "unproven_write"


def test_every_code_is_explained_in_both_languages():
    assert set(REASONS) == set(Reason)
    assert set(TERMS["kind"]) == set(Kind)
    assert set(TERMS["outcome"]) == {"queued", *Outcome}
    for reason in Reason:
        assert REASONS[reason].keys() >= (
            {"title", "why"} if reason.outcome.final else {"title", "why", "do"}
        )
        assert not any(korean.isascii() for _, korean in REASONS[reason].values())


async def test_the_queue_says_why_and_what_was_and_was_not_sent(lot):
    await unproven(lot)
    await lot.recover("T-2", coupon="night")
    sent, unsent = (await lot.page("queue")).split("<article")[1:]
    assert "1 sent, with no proof either way" in sent
    assert "action=send_again" in sent
    assert "종일권" in sent
    assert lot.portal.url in sent
    assert "Unknown coupon" in unsent
    assert "sent nothing" in unsent
    assert "action=send_again" not in unsent


async def test_sending_again_needs_a_plain_yes_and_is_recorded(lot):
    await unproven(lot)
    lot.portal.unswitch("false_success")
    form = await lot.form_for("send_again")
    assert (await lot.client.post("decide", data=form)).status_code == 422
    await lot.client.post("decide", data=form | {"action": "retry"})
    await lot.client.post("retry-all", data={"reason": "unproven_write"})
    await lot.recover()
    assert lot.portal.lot.discounts_of(PLATE) == []

    await lot.client.post("decide", data=form | {"checked": "on", "note": "포털에 없음"})
    assert (await lot.recover()).outcome == "applied"
    assert len(lot.portal.lot.discounts_of(PLATE)) == 1
    entries = await lot.service.database.read(timeline_of, "T-1")
    assert [(e.actor, e.detail) for e in entries if e.action == "send_again"] == [(NAME, "포털에 없음")]


async def test_an_old_form_cannot_settle_a_later_send(lot):
    await unproven(lot)
    form = await lot.form_for("send_again") | {"checked": "on"}
    await lot.client.post("decide", data=form)
    assert (await lot.recover()).reason_code == "unproven_write"
    assert (await lot.client.post("decide", data=form)).status_code == 409
    assert (await stored(lot)).unproven_units == 1


async def test_a_decision_waits_for_the_worker_that_holds_the_ticket(lot):
    await unproven(lot)
    form, database = await lot.form_for("resolve_by_hand"), lot.service.database
    held = await database.write(take_lease, "T-1")
    deciding = asyncio.create_task(lot.client.post("decide", data=form))
    assert not (await asyncio.wait([deciding], timeout=0.2))[0]
    await database.write(drop_lease, "T-1", held.lease)
    await deciding
    assert (await stored(lot)).reason_code == "resolved_by_hand"


async def test_tries_that_ended_alike_are_one_line_of_the_timeline(lot):
    for _ in range(3):
        await lot.recover(plate="45나9999")
    assert "3 times, last at" in await lot.page("ticket", id="T-1")


async def test_a_ticket_that_was_given_up_still_shows_its_send(lot):
    await unproven(lot)
    form = await lot.form_for("give_up")
    await lot.client.post("decide", data=form)
    assert "1 sent earlier" in await lot.page("ticket", id="T-1")
    assert (await lot.client.post("decide", data=form | {"action": "resolve_by_hand"})).status_code == 409
    assert (await stored(lot)).outcome == "cancelled"


async def test_tickets_with_one_reason_are_retried_together(lot):
    for ticket_id in ("T-1", "T-2"):
        await lot.recover(ticket_id, coupon="night")
    await lot.recover("T-3", site="elsewhere")
    await lot.client.post("retry-all", data={"reason": "unknown_coupon"})
    assert [bool((await stored(lot, f"T-{n}")).next_attempt_at) for n in (1, 2, 3)] == [True, True, False]


async def test_nothing_is_sent_between_a_pause_and_its_resumption(lot):
    form = {"scope": "site", "name": "acme/tower"}
    await lot.client.post("pause", data=form | {"action": "pause"})
    assert (await lot.recover()).reason_code == "paused"
    assert "Sending is paused" in await lot.page()
    assert lot.portal.lot.discounts_of(PLATE) == []
    await lot.client.post("pause", data=form | {"action": "resume"})
    await lot.recover()
    assert len(lot.portal.lot.discounts_of(PLATE)) == 1


async def test_a_ticket_is_found_by_its_plate_its_last_digits_or_its_id(lot):
    await upload(lot, row("T/1 ?"), row("T-2", "45나9999"))
    for words in ("123가 4567", "4567", " T/1 ? "):
        page = await lot.page("tickets", search=words)
        assert "T/1 ?" in page
        assert "T-2" not in page
    assert PLATE in await lot.page("ticket", id="T/1 ?")
    assert "T-2" not in await lot.page("tickets", until="2020-01-01")


async def test_bad_addresses_get_a_page_and_no_crash(lot):
    for address in (
        "ticket?id=none", "ticket?id=%00", "incident?id=none", "uploaded?id=9", "export?upload=9", "queue?start=-1",
        "screenshot?id=" + "9" * 30, "tickets?cursor=x", "tickets?until=9999-12-31", "tickets?outcome=x", "vendor?name=..",
        "queu", "setup",
    ):  # fmt: skip
        response = await lot.client.get(address)
        assert response.status_code in (404, 422), address
        assert "<h1>" in response.text


async def test_a_check_or_a_file_with_a_bad_row_stores_nothing(lot):
    checked = await upload(lot, row("T-1"), row("T-2", site="towre"), check="1")
    assert "Rows read: 2" in checked.text
    assert "acme/towre" in checked.text
    lot.client.headers["accept-language"] = "ko-KR"
    refused = await upload(lot, row("T-1"), row("T-2", "모름"))
    assert "3행" in refused.text
    assert "차량번호가 아닙니다" in refused.text
    assert await stored(lot) is None


async def test_a_check_counts_the_coupons_of_identical_rows_once(lot):
    checked = await upload(lot, row("T-1"), row("T-1"), row("T-2"), check="1")
    assert "Rows read: 3. Coupons in all: 2." in checked.text


async def test_a_file_that_comes_again_adds_nothing_and_a_reused_id_is_refused(lot):
    await upload(lot, row("T-1"))
    assert "1 had come before" in (await upload(lot, row("T-1"))).text
    refused = await upload(lot, row("T-1", "45나9999"), row("T-2"))
    assert refused.status_code == 409
    assert "shown): T-1" in refused.text
    assert await stored(lot, "T-2") is None


async def test_markup_stays_text_on_every_page(lot):
    await lot.recover(MARKUP, site=MARKUP, plate=f"<b>{PLATE}", coupon=MARKUP, error=MARKUP)
    await lot.client.post("decide", data=await lot.form_for("retry", MARKUP) | {"note": MARKUP})
    pages = [
        await lot.page(name, id=MARKUP, action="give_up") for name in ("queue", "tickets", "ticket", "decide")
    ]
    for page in (*pages, (await upload(lot, [*row("T-1")[:5], MARKUP])).text):
        assert "&lt;img src=x" in page
        assert "<img src=x" not in page
        assert f"<b>{PLATE}" not in page


async def test_an_export_keeps_text_as_text_and_can_be_uploaded_again(lot):
    ids = ["00123", "=1+1", "202701020000000123", "1-2", "<r>x</r>"]
    await upload(lot, *map(row, ids))
    for language in ("ko", "en"):
        lot.client.headers["accept-language"] = language
        workbook = (await lot.client.get("export?upload=1")).content
        cells = (
            CalamineWorkbook.from_filelike(io.BytesIO(workbook))
            .get_sheet_by_index(0, load_merged_cells=False)
            .to_python()
        )
        assert [line[0].strip() for line in cells[1:]] == ids
        assert b"<f>" not in ZipFile(io.BytesIO(workbook)).read("xl/worksheets/sheet1.xml")
        assert [ticket.ticket_id for ticket in read(workbook)] == ids
        assert read((await lot.client.get("template")).content) == []


async def test_an_export_is_whole_or_refused(lot, monkeypatch):
    await upload(lot, *(row(f"T-{number}") for number in range(1005)))
    assert len(read((await lot.client.get("export")).content)) == 1005
    monkeypatch.setattr("app.console.pages.downloads.MAX_EXPORTED", 1004)
    assert (await lot.client.get("export")).status_code == 422


async def test_a_vendors_markup_is_text_in_the_queue_and_in_the_incident(lot):
    lot.portal.lot.coupon("day-pass").label = MARKUP
    await lot.recover()
    incident = await lot.service.database.read(incident_of, "T-1")
    page = await lot.page("incident", id=incident.id)
    assert "&lt;img src=x" in page
    assert "<img src=x" not in page + await lot.page("queue")


async def test_a_timeline_shows_its_screenshots(lot):
    await lot.recover()
    await lot.service.database.write(add_screenshots, "T-1", [("search", b"jpeg")])
    assert 'src="/console/screenshot?id=1"' in await lot.page("ticket", id="T-1")
    assert await lot.page("screenshot", id=1) == "jpeg"


@pytest.mark.skipif(not Postgres.programs(), reason="PostgreSQL is not installed")
async def test_the_pages_count_the_same_on_postgresql(monkeypatch):
    # A count is kept for longer on a slower machine, and `lot.recover` is no act of the operator's.
    monkeypatch.setattr("app.console.visit._KEPT_FOR", 0)
    with Postgres() as postgres:
        async with open_lot(database_url=postgres.new_database()) as lot:
            await lot.sign_in()
            await upload(lot, row("T-0"), row("T-1"), row("T-2", site="towre"), row("T-3"))
            await lot.recover("T-0")
            await unproven(lot)
            assert "of 4 received today" in await lot.page(days=30)
            assert "3 of 4 tried" in await lot.page("uploaded", id=1)
            await lot.client.post("retry-all", data={"reason": "unknown_site"})
            await lot.client.post("decide", data=await lot.form_for("resolve_by_hand"))
            await lot.client.post("pause", data={"action": "pause", "scope": "vendor", "name": "acme"})
            assert (await lot.page("queue")).count("<article") == 1
            assert "Sent, but not confirmed" in await lot.page("incidents")
            assert "Vendor acme" in await lot.page("vendors")
            assert len(read((await lot.client.get("export")).content)) == 4
