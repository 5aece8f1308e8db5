"""When a model is asked and when it is not, with a new browser and MCP server for each repair."""

import asyncio
import threading
from contextlib import AsyncExitStack, suppress
from datetime import timedelta

import psutil
import pytest

from domain.errors import Requeue
from sandbox.benchmarks.cases import PLATE
from sandbox.drill.rig import stand_in_settings
from sandbox.portals import GridPortal
from sandbox.standins.model import ModelServer, call
from sandbox.standins.operators import competent
from tests.model.pages import gives_up, rewrite

pytestmark = pytest.mark.asyncio(loop_scope="module")


async def until_attempted(rig, workshop, ticket, portal):
    while True:
        try:
            return await rig.recover(workshop, ticket, portal)
        except Requeue:
            await asyncio.sleep(0.2)


async def test_one_ticket_repairs_and_the_others_replay_it(rig):
    async with AsyncExitStack() as stack:
        server = stack.enter_context(ModelServer(competent))
        vendor, first = await stack.enter_async_context(rig.site(GridPortal, ["opaque"]))
        _, second = await stack.enter_async_context(rig.site(GridPortal, ["opaque"], vendor, "annex"))
        # Each has its own access to the model, as two processes would.
        runs = await asyncio.gather(
            *(
                until_attempted(
                    rig, rig.workshop_with(stand_in_settings(server)), rig.ticket(vendor, site=site), portal
                )
                for site, portal in (("lot", first), ("annex", second))
            )
        )
    assert all(run.record.recovered for run in runs)
    assert sorted(run.result.model_calls for run in runs) == [0, 1] and len(server.asked) == 1
    assert len({run.result.proposal for run in runs} - {None}) == 1
    assert sum(run.result.cost_usd for run in runs) < 0.10


async def test_a_failed_repair_is_proposed_as_a_change_and_cools_the_site_down(rig):
    with ModelServer(lambda asked: gives_up(asked) if asked.page else competent(asked)) as server:
        async with rig.site(GridPortal, ["opaque"]) as (vendor, portal):
            workshop = rig.workshop_with(stand_in_settings(server))
            failed = await rig.recover(workshop, rig.ticket(vendor), portal)
            later = await rig.recover(workshop, rig.ticket(vendor), portal)
    assert (failed.result.reason_code, bool(failed.result.proposal)) == ("page_changed", True)
    assert [asked.agent for asked in server.asked] == ["search", "compare"]
    assert (later.result.outcome, later.result.reason_code, later.result.model_calls) == (
        "waiting",
        "cooldown",
        0,
    )


async def test_a_ticket_asks_once_an_hour_and_an_absent_car_teaches_nothing(rig):
    with ModelServer(competent) as server:
        async with rig.site(GridPortal, ["opaque"]) as (vendor, portal):
            workshop, absent = rig.workshop_with(stand_in_settings(server)), rig.ticket(vendor, "77호1111")
            runs = [
                await rig.recover(workshop, ticket, portal) for ticket in (absent, absent, rig.ticket(vendor))
            ]
    assert [run.result.reason_code for run in runs] == ["car_not_found", "cooldown", "verified"]
    assert [run.actions.count("agent_asked") for run in runs] == [1, 0, 1]


async def test_a_car_of_yesterday_is_found_through_a_models_repair(rig):
    with ModelServer(competent) as server:
        async with rig.site(GridPortal, ["opaque"]) as (vendor, portal):
            for visit in portal.lot.visits:
                visit.entered_at -= timedelta(days=1)
            run = await rig.recover(rig.workshop_with(stand_in_settings(server)), rig.ticket(vendor), portal)
    assert run.record.recovered and run.actions.count("agent_asked") == 1


@pytest.mark.parametrize("change", ["coupon_gone", "password_rejected"])
async def test_what_no_model_can_mend_goes_to_no_step_agent(rig, change):
    run, server = await rig.run(GridPortal, competent, [change], "ladder")
    assert run.result.outcome == "needs_person" and not any(asked.page for asked in server.asked)
    assert run.portal.lot.logins + run.portal.lot.failed_logins <= 1


async def test_with_two_accounts_in_flight_no_agent_sees_the_others_page(rig):
    both_asked = threading.Barrier(2, timeout=120)

    def script(asked):
        if asked.agent == "search" and not asked.calls:
            both_asked.wait()
            return call("snapshot")
        return competent(asked)

    async def run(name):
        with ModelServer(script) as server:
            async with rig.site(GridPortal) as (vendor, portal):
                rewrite(portal, (portal.TITLE, name))
                workshop = rig.workshop_with(stand_in_settings(server, model_reply_seconds=150), "model")
                assert (await rig.recover(workshop, rig.ticket(vendor), portal)).record.recovered
        return server.asked

    east, west = await asyncio.gather(run("동관"), run("서관"))
    assert all("동관" in asked.page and "서관" not in asked.body for asked in east)
    assert all("서관" in asked.page and "동관" not in asked.body for asked in west)


async def test_killing_the_mcp_server_is_our_own_fault(rig):
    def script(asked):
        for child in psutil.Process().children(recursive=True):
            with suppress(psutil.NoSuchProcess):  # Chromium's helpers come and go.
                if "mcp" in child.cmdline() and not child.children():
                    child.kill()
        return call("snapshot")

    run, _ = await rig.run(GridPortal, script, ["opaque"], "ladder")
    assert (run.result.reason_code, run.result.diagnosis.kind) == ("agent_fault", "agent_fault")
    assert "tool_lost" in run.actions and run.result.proposal is None
    assert not run.portal.lot.discounts_of(PLATE)
