"""PostgreSQL crashes at the moments when a worker's work is not one that it repeats anyway."""

import asyncio

import pytest
from dbos import DBOS

from app.store.due import due_sites
from tests.service.conftest import until


@pytest.fixture(autouse=True)
def on_postgres(postgres, monkeypatch):
    monkeypatch.setenv("PARKMEND_DATABASE_URL", postgres.new_database())


async def test_a_worker_that_is_starting_goes_on_when_the_database_is_back(
    run, ticket, postgres, monkeypatch
):
    launch = DBOS.launch

    def launch_into_a_crash():
        monkeypatch.setattr(DBOS, "launch", launch)
        postgres.stop()
        try:
            launch()
        finally:
            postgres.start()

    monkeypatch.setattr(DBOS, "launch", launch_into_a_crash)
    async with run(worker=True) as app:
        await app.post(ticket)
        await app.reaches(ticket, "verified")


async def test_a_file_mended_during_an_outage_wakes_its_tickets(run, lots, ticket, postgres):
    early = ticket | {"site": "annex"}
    async with run(worker=True) as app:

        async def is_set_aside():
            return not await app.database.read(due_sites)

        await app.post(early)
        await until(is_set_aside)
        assert (await app.result(early))["reason_code"] == "unknown_site"
        await asyncio.to_thread(postgres.stop)
        try:
            lots.add_site("acme", "annex").lot.park(early["plate"])
            await until(lambda: app.service.catalog.knows("site", "acme/annex"))
        finally:
            await asyncio.to_thread(postgres.start)
        await app.reaches(early, "verified")
