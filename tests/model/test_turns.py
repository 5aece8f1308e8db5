"""Turns at repairing, as several workers take them."""

import asyncio

import pytest

from app.catalog import Catalog
from app.settings import Settings
from app.store.database import Database
from app.store.model_repairs import (
    StoredPurse,
    end_repair_turn,
    is_being_repaired,
    keep_repair,
    take_repair_turn,
)
from domain.errors import Requeue, Stop
from domain.ticket import Ticket
from sandbox.benchmarks.cases import PLATE
from sandbox.benchmarks.product import Workspace, ticket
from sandbox.portals import GridPortal
from sandbox.standins.programs import Postgres
from tests.service.conftest import require


@pytest.fixture(params=["sqlite", "postgresql"])
def url(request):
    if request.param == "sqlite":
        yield None
        return
    require(Postgres.programs(), "PostgreSQL")
    with Postgres() as server:
        yield server.new_database()


async def test_one_worker_has_the_turn_and_a_failure_cools_only_its_site(url):
    with Workspace() as workspace:
        for site in ("lot", "annex"):
            workspace.add("acme", site, GridPortal(port=1))
        settings = Settings(
            home=workspace.home,
            baselines=workspace.baselines,
            accounts=workspace.accounts_file,
            database_url=url,
        )
        database, catalog = Database(settings), Catalog(settings)
        first, second, elsewhere = (
            catalog.job(Ticket(**ticket(f"T-{n}", "acme", site, PLATE)))
            for n, site in enumerate(("lot", "lot", "annex"))
        )
        tries = [database.write(take_repair_turn, first, str(holder)) for holder in range(5)]
        answers = await asyncio.gather(*tries, return_exceptions=True)
        assert sum(isinstance(each, Requeue) for each in answers) == 4

        await database.write(keep_repair, first, failed=True, verified=False)
        await database.write(end_repair_turn, str(answers.index(None)))
        with pytest.raises(Stop, match="within the hour"):
            await database.write(take_repair_turn, second, "second")
        assert not await database.read(is_being_repaired, "acme")
        await database.write(take_repair_turn, elsewhere, "elsewhere")

        await asyncio.gather(*(StoredPurse(database).spend(0.25) for _ in range(4)))
        assert await StoredPurse(database).spent_today() == 1
        database.close()
