"""A service with a practice portal behind it, and the console in front."""

import html
import re
from contextlib import ExitStack, asynccontextmanager
from dataclasses import dataclass

import httpx
from fastapi import FastAPI

from app import console
from app.recovery import attempt
from app.service.service import Service, open_service
from app.settings import Settings
from app.store.operators import create_operator
from domain.ticket import Ticket
from sandbox.benchmarks.product import Workspace
from sandbox.portals import Portal, TokenApiPortal
from sandbox.portals.api_baselines import api_baseline

NAME, PASSWORD = "김민지", "correct horse battery"
PLATE = "123가4567"


def settings_of(workspace, **more):
    return Settings(
        home=workspace.home,
        baselines=workspace.baselines,
        accounts=workspace.accounts_file,
        read_pause_seconds=0,
        **more,
    )


@dataclass
class Lot:
    service: Service
    portal: Portal
    client: httpx.AsyncClient

    async def sign_in(self, name=NAME, password=PASSWORD, **more):
        return await self.client.post("sign-in", data={"name": name, "password": password, **more})

    async def recover(self, ticket_id="T-1", **fields):
        given = {"vendor": "acme", "site": "tower", "plate": PLATE, "coupon": Portal.COUPON}
        ticket = Ticket(ticket_id=ticket_id, **given | fields)
        await self.service.accept([ticket])
        return await attempt(self.service.workshop, ticket)

    async def page(self, name="", **query):
        response = await self.client.get(name, params=query)
        assert response.status_code == 200, response.text
        return response.text

    async def form_for(self, action, ticket_id="T-1"):
        page = await self.page("decide", id=ticket_id, action=action)
        hidden = re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', page)
        return {name: html.unescape(value) for name, value in hidden}


@asynccontextmanager
async def open_lot(*, with_operator=True, **settings):
    with ExitStack() as stack:
        workspace, portal = stack.enter_context(Workspace()), stack.enter_context(TokenApiPortal())
        workspace.add("acme", "tower", portal, api_baseline(portal, "acme", "tower"))
        portal.lot.park(PLATE)
        async with open_service(settings_of(workspace, **settings), with_worker=False) as service:
            if with_operator:
                create_operator(service.database, NAME, PASSWORD)
            console.mount(api := FastAPI(), service)
            async with httpx.AsyncClient(
                transport=httpx.ASGITransport(api),
                base_url="http://127.0.0.1/console/",
                headers={"accept-language": "en"},
            ) as client:
                yield Lot(service, portal, client)
