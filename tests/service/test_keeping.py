from datetime import timedelta

import pytest

from app.settings import Settings, load
from app.store.backup import back_up, restore
from app.store.pruning import prune
from domain.errors import BadInput


async def test_a_pruned_ticket_has_no_plate_and_still_refuses_a_repeat(either_database, app, lots, portal):
    ended, still_open = lots.tickets(2, "acme")
    ended["error"] = f"failed for {ended['plate']}"
    await app.attempt(ended)
    await app.attempt(still_open | {"coupon": "unknown"})
    await app.database.write(prune, evidence=timedelta(), plates=timedelta())

    assert [(each["plate"], each["error"]) for each in await app.listed()] == [
        (still_open["plate"], None),
        (None, None),
    ]
    assert (await app.http.get(f"/v1/timelines/{ended['ticket_id']}")).json() == []
    assert (await app.attempt(ended)).outcome == "applied"
    assert (await app.http.post("/v1/tickets", json=ended | {"plate": "99가9999"})).status_code == 409
    assert len(portal.lot.writes) == 1


async def test_a_restored_service_is_paused_and_then_doubles_nothing(
    either_database, run, lots, tmp_path, request
):
    early, late, new = lots.tickets(3, "acme")
    async with run() as app:
        await app.attempt(early)
        await app.post(late)
        assert back_up(load(Settings), tmp_path / "backup") == 2
        await app.attempt(late)
        with pytest.raises(BadInput, match="holds tickets"):
            restore(load(Settings), tmp_path / "backup", actor="test")
    fresh = (
        f"sqlite:///{tmp_path}/new.db"
        if app.database.is_sqlite
        else request.getfixturevalue("postgres").new_database()
    )

    async with run(database_url=fresh) as app:
        assert restore(load(Settings), tmp_path / "backup", actor="test") == 2
        assert [(await app.attempt(each)).reason_code for each in (early, late)] == ["verified", "paused"]
        await app.http.post("/v1/resume", json={"scope": "all"})
        assert [(await app.attempt(each)).outcome for each in (late, new)] == ["already_applied", "applied"]
    assert set(lots.discounts().values()) == {1}


def test_a_backup_overwrites_nothing_and_a_damaged_one_is_refused(lots, tmp_path):
    settings, file = load(Settings), tmp_path / "backup"
    back_up(settings, file)
    with pytest.raises(BadInput, match="exists"):
        back_up(settings, file)
    assert [each.name for each in tmp_path.iterdir()] == ["backup"]
    for content in (file.read_bytes()[:9000], b"", b"text"):
        file.write_bytes(content)
        with pytest.raises(BadInput, match="backup"):
            restore(settings, file, actor="test")
