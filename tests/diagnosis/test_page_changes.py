import json
import subprocess
from pathlib import Path

import pytest
from sqlalchemy import select

from app.store.tables import overlays
from sandbox.portals import ClassicPortal, GridPortal
from tests.diagnosis.vendor import FILE


@pytest.mark.parametrize("family", [GridPortal, ClassicPortal])
async def test_renamed_ids_give_a_local_proposal_that_ends_the_change(vendor, family):
    portal = await vendor.open(path="browser", family=family)
    portal.switch("ids_renamed")
    result = await vendor.one()
    assert (result.outcome, result.diagnosis.kind) == ("applied", "page_changed")
    folder = Path(result.proposal)
    assert "with no write" in (folder / "evidence.md").read_text()

    subprocess.run(["git", "apply", folder / "change.diff"], cwd=vendor.file.parent, check=True)
    assert vendor.file.read_text() == (folder / "acme.json").read_text()
    after = await vendor.one()
    assert (after.outcome, after.diagnosis.kind, after.proposal) == ("applied", "no_change", None)
    assert len(portal.lot.writes) == 2


async def test_fifty_tickets_at_five_sites_in_two_runs_give_one_draft(vendor, github):
    sites = ["tower", "mall", "clinic", "hotel", "depot"]
    portal = await vendor.open(*sites, path="browser")
    repo = vendor.publish(github)
    vendor.switch("ids_renamed")
    runs = [[vendor.ticket(site) for site in sites * 5] for _ in range(2)]
    results = [result for run in runs for result in await vendor.recover(*run)]
    [pull] = repo.pulls
    assert {(each.outcome, each.proposal) for each in results} == {("applied", pull["html_url"])}
    assert pull["draft"] and "Tickets affected: 50. Recovered: 50." in pull["body"]

    repo.merge(pull)
    published = json.dumps([pull, repo.files()], ensure_ascii=False)
    assert not [
        each for each in (portal.password, *(t.plate for run in runs for t in run)) if each in published
    ]
    vendor.file.write_text(repo.files()[FILE])
    assert (await vendor.one("depot")).diagnosis.kind == "no_change"


async def test_a_patrol_and_later_tickets_at_other_sites_share_one_draft(vendor, github):
    await vendor.open("tower", "mall", path="browser")
    repo = vendor.publish(github)
    vendor.switch("ids_renamed", "endpoint_renamed")
    early = (await vendor.patrol("acme/tower"))["tower"].payload
    assert early.diagnosis.kind == "page_changed" and vendor.portals["tower"].lot.writes == []

    results = await vendor.recover(vendor.ticket("tower"), vendor.ticket("mall"), vendor.ticket("mall"))
    [pull] = repo.pulls
    assert {each.proposal for each in (early, *results)} == {pull["html_url"]}
    assert "Tickets affected: 3. Recovered: 3." in pull["body"]

    repo.merge(pull)
    vendor.file.write_text(repo.files()[FILE])
    assert (await vendor.one("mall")).diagnosis.kind == "no_change"
    assert vendor.incidents[0].proposal_state == "merged"
    assert vendor.read(lambda connection: connection.execute(select(overlays)).all()) == []


@pytest.mark.parametrize("seen_before_the_merge", [True, False])
async def test_sites_that_differ_do_not_undo_each_others_fix(vendor, seen_before_the_merge):
    await vendor.open("tower", "mall", path="browser")
    vendor.portals["tower"].switch("login_fields_renamed")
    first = await vendor.one("tower")
    if not seen_before_the_merge:
        vendor.adopt(first.proposal)
    vendor.adopt((await vendor.one("mall")).proposal or first.proposal)
    results = await vendor.recover(vendor.ticket("tower"), vendor.ticket("mall"))
    assert [result.diagnosis.kind for result in results] == ["no_change", "no_change"]


async def test_calls_that_the_browser_saw_mend_an_api_baseline(vendor):
    portal = await vendor.open(path="both")
    portal.switch("endpoint_renamed", "field_renamed")
    result = await vendor.one()
    assert (result.outcome, result.diagnosis.kind) == ("applied", "api_changed")

    mended = json.loads((Path(result.proposal) / "acme.json").read_text())
    del mended["steps"]
    vendor.file.write_text(json.dumps(mended))
    after = await vendor.one()
    assert (after.outcome, after.diagnosis.kind) == ("applied", "no_change")


async def test_a_patrol_patches_only_the_site_that_changed(vendor):
    await vendor.open("tower", "mall", path="browser")
    vendor.portals["mall"].switch("login_fields_renamed")
    records = await vendor.patrol()
    assert [each.payload.diagnosis.kind for each in records.values()] == ["no_change", "page_changed"]
    patched = json.loads((Path(records["mall"].payload.proposal) / "acme.json").read_text())
    assert patched["steps"] == vendor.workspace.baseline("acme")["steps"]
    assert list(patched["sites"]["mall"]["steps"]) == ["login"]
