import asyncio
import os
from contextlib import asynccontextmanager

import httpx
import pytest

from app.http.api import create_api
from app.recovery import attempt
from app.service.service import open_service
from app.settings import Settings, load
from domain.ticket import Ticket
from sandbox.benchmarks.deployment import TOKEN, Lots
from sandbox.standins.programs import Postgres


def require(found, what):
    if not found:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"{what} is not installed")


async def until(look, seconds=60):
    """The first true value of a plain or an async function."""
    async with asyncio.timeout(seconds):
        while True:
            found = look()
            if found := await found if asyncio.iscoroutine(found) else found:
                return found
            await asyncio.sleep(0.02)


class Running:
    """A service in this process, and its API."""

    def __init__(self, service, http):
        self.service = service
        self.database = service.database
        self.http = http

    async def post(self, *tickets):
        assert (await self.http.post("/v1/tickets", json=list(tickets))).status_code == 202

    async def attempt(self, ticket):
        await self.post(ticket)
        return await attempt(self.service.workshop, Ticket(**ticket))

    async def result(self, ticket):
        return (await self.http.get(f"/v1/tickets/{ticket['ticket_id']}")).json()

    async def reaches(self, ticket, reason):
        async def reached():
            result = await self.result(ticket)
            return result if result.get("reason_code") == reason else None

        return await until(reached)

    async def decide(self, ticket, action, **decision):
        return await self.http.post(f"/v1/tickets/{ticket['ticket_id']}/{action}", json=decision)

    async def listed(self, **wanted):
        return (await self.http.get("/v1/tickets", params=wanted)).json()["tickets"]


@pytest.fixture(scope="session")
def postgres():
    require(Postgres.programs(), "PostgreSQL")
    with Postgres() as cluster:
        yield cluster


@pytest.fixture
def lots(monkeypatch):
    with Lots({"PARKMEND_READ_PAUSE_SECONDS": "0.01"}) as lots:
        monkeypatch.chdir(lots.workspace.root)
        for name, value in lots.workspace.env.items():
            monkeypatch.setenv(name, value)
        yield lots


@pytest.fixture
def portal(lots):
    return lots.add_site("acme", "tower")


@pytest.fixture
def ticket(lots, portal):
    return lots.tickets(1, "acme")[0]


@pytest.fixture(params=["sqlite", "postgres"])
def either_database(request, monkeypatch):
    if request.param == "postgres":
        monkeypatch.setenv("PARKMEND_DATABASE_URL", request.getfixturevalue("postgres").new_database())


@pytest.fixture
def run(portal, monkeypatch):
    """Starts a service. Keywords are settings."""

    @asynccontextmanager
    async def running(*, worker=False, **settings):
        for name, value in settings.items():
            monkeypatch.setenv(name if name.isupper() else f"PARKMEND_{name.upper()}", str(value))
        async with open_service(load(Settings), with_worker=worker) as service:
            transport, headers = (
                httpx.ASGITransport(create_api(service)),
                {"Authorization": f"Bearer {TOKEN}"},
            )
            async with httpx.AsyncClient(
                transport=transport, base_url="http://test", headers=headers
            ) as http:
                yield Running(service, http)

    return running


@pytest.fixture
async def app(run):
    async with run() as running:
        yield running
