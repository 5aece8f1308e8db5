import json
from urllib.parse import quote

import pytest
from sqlalchemy import event

from app.http import bodies
from app.http.token import api_token


async def test_a_missing_or_wrong_token_is_refused_before_the_body_is_read(app):
    async def body():
        raise AssertionError("the body was read")
        yield

    for given in ("", "Bearer", "Bearer wrong", "Basic a-token-for-practice", "Bearer 토큰".encode()):
        for path in ("/v1/tickets", "/v1/alerts/datadog", "/v1/no-such-route"):
            reply = await app.http.post(path, content=body(), headers={"Authorization": given})
            assert reply.status_code == 401
    assert (await app.http.get("/healthz", headers={"Authorization": ""})).status_code == 200


def test_a_token_is_made_once_and_only_its_owner_can_read_it(tmp_path):
    assert len(token := api_token(tmp_path)) > 30
    assert api_token(tmp_path) == token
    assert (tmp_path / "token").stat().st_mode & 0o077 == 0


async def test_a_repeat_is_taken_and_another_car_under_the_same_id_is_not(either_database, app, ticket):
    first, again = [await app.http.post("/v1/tickets", json=ticket) for _ in range(2)]
    assert (first.status_code, first.json()["new"], again.status_code, again.json()["new"]) == (
        202,
        1,
        202,
        0,
    )
    assert (await app.result(ticket))["outcome"] is None

    clash = await app.http.post(
        "/v1/tickets", json=[ticket | {"ticket_id": "B"}, ticket | {"plate": "99가9999"}]
    )
    assert clash.status_code == 409
    assert ticket["ticket_id"] in clash.json()["detail"]
    assert (await app.http.get("/v1/tickets/B")).status_code == 404


async def test_a_malformed_list_names_its_rows_and_stores_nothing(app, ticket):
    reply = await app.http.post("/v1/tickets", json=[ticket, ticket | {"quantity": 0}, "text"])
    assert reply.status_code == 422
    assert [row["row"] for row in reply.json()["rows"]] == [2, 3]
    assert "quantity" in reply.json()["detail"]
    assert await app.listed() == []


@pytest.mark.parametrize("path", ["/v1/tickets", "/v1/alerts/datadog", "/v1/pause"])
async def test_what_is_not_json_gets_a_422(app, path):
    for body in (
        b"",
        b"{",
        b"\xff\xfe",
        b"[" * 50_000,
        b'{"ticket_id": "\\ud800"}',
        b'{"quantity": NaN}',
        b"7",
    ):
        assert (await app.http.post(path, content=body)).status_code == 422


async def test_an_oversized_request_gets_a_413_whether_or_not_it_states_its_length(app, ticket):
    async def endless():
        while True:
            yield b" " * 1_000_000

    stated = {"Content-Length": str(bodies.MAX_LIST_BYTES + 1)}
    assert (await app.http.post("/v1/tickets", content=b"", headers=stated)).status_code == 413
    assert (await app.http.post("/v1/tickets", content=endless())).status_code == 413
    assert (await app.http.post("/v1/tickets", json=[{}] * (bodies.MAX_TICKETS + 1))).status_code == 413


async def test_an_unknown_site_is_stored_for_a_person(app, ticket):
    await app.post(ticket | {"site": "nowhere"})
    result = await app.result(ticket)
    assert (result["outcome"], result["reason_code"], result["final"]) == (
        "needs_person",
        "unknown_site",
        False,
    )


async def test_any_ticket_id_can_be_read_and_cancelled(either_database, app, ticket):
    ticket_id = "2027/01 주차#1?%'"
    await app.post(ticket | {"ticket_id": ticket_id})
    path = f"/v1/tickets/{quote(ticket_id, safe='')}"
    assert (await app.http.get(path)).json()["ticket_id"] == ticket_id
    assert (await app.http.post(f"{path}/cancel")).json()["outcome"] == "cancelled"
    assert (await app.http.get("/v1/tickets/a%00b")).status_code == 404


async def test_pages_give_each_ticket_once_and_filters_narrow_them(either_database, app, lots):
    tickets = lots.tickets(7, "acme")
    await app.post(*tickets[:4])
    await app.post(*tickets[4:])
    await app.attempt(tickets[0])
    seen, wanted = [], {"limit": 3}
    while wanted.get("cursor", True):
        page = (await app.http.get("/v1/tickets", params=wanted)).json()
        seen += [each["ticket_id"] for each in page["tickets"]]
        wanted["cursor"] = page["next_cursor"]
    assert seen == [each["ticket_id"] for each in reversed(tickets)]

    plate = tickets[0]["plate"]
    for only_first in (
        {"outcome": "applied"},
        {"search": plate[-4:]},
        {"search": f"{plate[:4]} {plate[4:]}"},
    ):
        assert [each["plate"] for each in await app.listed(**only_first)] == [plate]
    assert (
        len(await app.listed(outcome="queued", vendor="acme", site="tower", since="0001-01-01T00:00+09:00"))
        == 6
    )
    assert await app.listed(search="%") == []
    assert (await app.http.get("/v1/tickets", params={"cursor": "junk"})).status_code == 422


async def test_a_full_disk_is_a_503_and_stores_no_part_of_the_list(app, lots):
    def fill_disk(connection, *_):
        connection.execute("PRAGMA max_page_count = 1")  # It stays at the present size.

    event.listen(app.database.engine, "checkout", fill_disk)
    reply = await app.http.post("/v1/tickets", json=lots.tickets(300, "acme"))
    assert (reply.status_code, reply.headers["Retry-After"]) == (503, "5")
    assert await app.listed() == []


async def test_a_database_that_is_down_is_a_503_until_it_is_back(run, postgres, ticket):
    async with run(database_url=postgres.new_database()) as app:
        postgres.stop()
        try:
            down = [await app.http.get("/healthz"), await app.http.post("/v1/tickets", json=ticket)]
        finally:
            postgres.start()
        assert [reply.status_code for reply in down] == [503, 503]
        assert (await app.attempt(ticket)).outcome == "applied"


async def test_metrics_count_the_queue_and_the_outcomes(either_database, app, lots):
    tickets = lots.tickets(3, "acme")
    await app.post(*tickets)
    await app.attempt(tickets[0])
    lines = (await app.http.get("/v1/metrics")).text.splitlines()
    assert {"parkmend_queue_depth 2.0", 'parkmend_tickets_24h{outcome="applied"} 1.0'} <= set(lines)
    assert any(line.startswith("parkmend_recovery_seconds") for line in lines)


async def test_the_openapi_document_has_no_dangling_reference(app):
    text = (await app.http.get("/openapi.json")).text
    document = json.loads(text)
    assert {"/v1/tickets", "/v1/alerts/datadog", "/healthz"} <= set(document["paths"])
    assert {part.split('"')[0] for part in text.split('"$ref":"')[1:]} <= {
        f"#/components/schemas/{name}" for name in document["components"]["schemas"]
    }
