import asyncio
import json

import pytest

from agents.patrol import Record, Round, merge, run_patrol
from domain.diagnosis import Kind
from domain.errors import BadInput


def kinds(records):
    return {site: (record.status, record.payload.diagnosis.kind) for site, record in records.items()}


async def test_a_site_that_hangs_or_sends_garbage_costs_only_its_own_record(vendor):
    await vendor.open("tower", "hangs", "garbage", "changed")
    vendor.name_parked_cars()
    vendor.set({"PARKMEND_PATROL_SITE_SECONDS": "4"})
    for site, switch in {"hangs": "hang", "garbage": "garbage", "changed": "coupon_gone"}.items():
        vendor.portals[site].switch(switch)
    records = await vendor.patrol()
    assert kinds(records) == {
        "tower": ("ok", "no_change"),
        "hangs": ("error", "transient"),
        "garbage": ("error", "transient"),
        "changed": ("ok", "policy_changed"),
    }
    assert [str(folder) for folder in vendor.folders] == [records["changed"].payload.proposal]
    assert all(portal.lot.writes == [] for portal in vendor.portals.values())
    vendor.portals["hangs"].unswitch("hang")
    assert kinds(await vendor.patrol("acme/hangs")) == {"hangs": ("ok", "no_change")}


async def test_it_says_which_steps_it_could_not_see(vendor):
    await vendor.open()
    assert (await vendor.patrol())["tower"].payload.unseen == ["search", "discount", "check"]
    vendor.name_parked_cars()
    assert (await vendor.patrol())["tower"].payload.unseen == ["discount"]


async def test_a_rejected_password_is_sent_once(vendor):
    portal = await vendor.open()
    portal.switch("password_rejected")
    for _ in range(2):
        assert kinds(await vendor.patrol()) == {"tower": ("error", "account_problem")}
    assert portal.lot.failed_logins == 1


async def test_an_unknown_site_is_bad_input(vendor):
    await vendor.open()
    with pytest.raises(BadInput, match="nowhere"):
        await vendor.patrol("acme/nowhere")


async def test_the_command_prints_a_record_for_each_site_and_for_a_broken_baseline(vendor):
    await vendor.open()
    vendor.workspace.baseline_file("broken").write_text("{")
    done = vendor.workspace.run("patrol", "--json")
    records = {each["agent_id"]: each["status"] for each in map(json.loads, done.stdout.splitlines())}
    assert (done.returncode, records) == (1, {"acme/tower": "ok", "broken/*": "error"})


async def test_a_crash_or_a_malformed_result_becomes_an_error_record():
    async def look(site):
        return {"malformed": {"status": "fine"}, "another": Record.error("x", Kind.TRANSIENT, "")}[site]

    sites = ["crash", "malformed", "another"]
    records = await run_patrol(sites, Round(look, asyncio.Semaphore(2), lambda _: None))
    assert [(r.agent_id, r.status, r.payload.diagnosis.kind) for r in records] == [
        (s, "error", "agent_fault") for s in sites
    ]


async def test_no_more_sites_than_a_batch_are_looked_at_together():
    inside, most, full = set(), [], asyncio.Event()

    async def look(site):
        inside.add(site)
        most.append(len(inside))
        if len(inside) == 8:
            full.set()
        await full.wait()
        inside.remove(site)

    await run_patrol([str(n) for n in range(30)], Round(look, asyncio.Semaphore(8), lambda _: None))
    assert max(most) == 8


def test_the_reducer_keeps_records_that_disagree():
    one, other = (Record.error("a/b", kind, "") for kind in (Kind.TRANSIENT, Kind.AGENT_FAULT))
    assert merge({"a/b": [one]}, {"a/b": [one, other]}) == {"a/b": [one, other]}
