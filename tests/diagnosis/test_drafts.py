"""A coupon that is renamed needs no browser, so it is the change of choice for tests of delivery."""

import asyncio
import json
import threading
from pathlib import Path

import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from markdown_it import MarkdownIt

from app.store.tickets import find_result
from domain.errors import BadInput
from sandbox.portals import Response
from sandbox.standins.programs import Postgres
from tests.diagnosis.vendor import FILE, REPO


@pytest.fixture
async def repo(vendor, github):
    await vendor.open("tower", "mall")
    vendor.switch("coupon_renamed")
    return vendor.publish(github)


def withdraw_night_pass(vendor):
    del vendor.portals["tower"].lot.coupons[-1]


def is_opening(request):
    return request.method == "POST" and request.path.endswith("/pulls")


async def test_a_lost_coupon_gives_a_draft_with_candidates_and_maps_none(vendor, repo):
    results = await vendor.recover(vendor.ticket("tower"), vendor.ticket("mall"), vendor.ticket("mall"))
    [pull] = repo.pulls
    assert {result.proposal for result in results} == {pull["html_url"]}
    assert pull["draft"] and pull["base"] == {"ref": "trunk"}
    assert "+ 당일 주차권" in pull["body"] and "Tickets affected: 3. Recovered: 0." in pull["body"]
    before, after = vendor.workspace.baseline("acme"), json.loads(repo.changed_files(pull)[FILE])
    assert "당일 주차권" in after["hints"].pop()
    assert after == before


async def test_the_patch_is_made_against_the_repositorys_file(vendor, repo):
    theirs = vendor.file.read_text().replace('"hints": [', '"hints": [\n\t"Added meanwhile.",')
    repo.commit({FILE: theirs})
    await vendor.one()
    assert '\n\t"Added meanwhile.",' in repo.changed_files(repo.pulls[0])[FILE]


async def test_a_second_change_updates_the_draft(vendor, repo):
    await vendor.one()
    repo.commit({"README.md": "The default branch moves on."})
    withdraw_night_pass(vendor)
    await vendor.one(coupon="night-pass")
    [pull] = repo.pulls
    assert list(repo.changed_files(pull)) == [FILE]
    assert repo.changed_files(pull)[FILE].count("Needs a person") == 2
    assert "- 야간권" in pull["body"]


async def test_a_reviewers_commit_is_not_overwritten(vendor, repo):
    await vendor.one()
    repo.commit({FILE: "the reviewer's"}, repo.pulls[0]["head"]["ref"])
    withdraw_night_pass(vendor)
    await vendor.one(coupon="night-pass")
    assert repo.changed_files(repo.pulls[0]) == {FILE: "the reviewer's"}


@pytest.mark.parametrize("records_lost", [False, True])
async def test_a_closed_draft_is_not_opened_again(vendor, repo, records_lost):
    first = await vendor.one()
    repo.pulls[0]["state"] = "closed"
    if records_lost:
        vendor.lose_records()
        vendor.edit(hints=["Another version of the baseline."])
    later = [await vendor.one("mall"), await vendor.one()]
    assert len(repo.pulls) == 1
    assert {result.proposal for result in later} == {first.proposal}
    assert vendor.incidents[0].proposal_state == "closed"


@pytest.mark.parametrize("merged", [False, True])
async def test_a_new_change_follows_a_draft_that_has_ended(vendor, repo, merged):
    await vendor.one()
    repo.merge(repo.pulls[0]) if merged else repo.pulls[0].update(state="closed")
    withdraw_night_pass(vendor)
    result = await vendor.one(coupon="night-pass")
    _, second = repo.pulls
    assert result.proposal == second["html_url"]
    assert "- 야간권" in second["body"] and "- 종일권" not in second["body"]


async def test_a_merged_note_is_not_proposed_again(vendor, repo):
    first = await vendor.one()
    repo.merge(repo.pulls[0])
    assert (await vendor.one()).proposal == first.proposal
    vendor.file.write_text(repo.files()[FILE])
    assert (await vendor.one()).proposal == first.proposal
    vendor.lose_records()
    assert (await vendor.one()).diagnosis.kind == "policy_changed"
    assert len(repo.pulls) == 1 and vendor.folders == []


@pytest.fixture(params=["sqlite", "postgresql"])
def database(request, vendor):
    if request.param == "sqlite":
        yield
        return
    if not Postgres.programs():
        pytest.skip("PostgreSQL is not installed")
    with Postgres() as cluster:
        vendor.set({"PARKMEND_DATABASE_URL": cluster.new_database()})
        yield


async def test_two_workers_open_one_draft(vendor, repo, database):
    await asyncio.gather(vendor.one("tower"), vendor.one("mall"))
    assert len(repo.pulls) == len(vendor.folders) == 1
    assert [(each.tickets, each.sites) for each in vendor.incidents] == [(2, ["mall", "tower"])]


@pytest.mark.parametrize("write", ["/git/trees", "/git/commits", "/git/refs", "/pulls"])
async def test_a_write_whose_reply_is_lost_opens_no_second_draft(vendor, github, repo, write):
    down = Response.json({"message": "Server Error"}, 502)

    def go_down(request):
        if request.method == "POST" and request.path.endswith(write):
            github.fault = lambda _: down
            return down
        return None

    github.spoil = go_down
    await vendor.one()
    github.fault = github.spoil = lambda _: None
    await vendor.sweep()
    assert len(repo.pulls) == 1 and len(repo.branches) == 2
    assert vendor.incidents[0].proposal == repo.pulls[0]["html_url"]


async def test_while_github_is_down_the_proposal_waits_and_is_sent_later(vendor, github, repo):
    github.fault = lambda _: Response.json({"message": "Unavailable"}, 503)
    results = await vendor.recover(*(vendor.ticket() for _ in range(10)))
    assert all((Path(result.proposal) / "change.diff").exists() for result in results)
    assert "503" in vendor.incidents[0].proposal_error
    github.fault = lambda _: None
    await vendor.sweep()
    assert vendor.read(lambda c: find_result(c, results[0].ticket_id)).proposal == repo.pulls[0]["html_url"]
    assert vendor.incidents[0].proposal_error is None


async def test_tickets_end_while_github_hangs(vendor, github, repo, monkeypatch):
    monkeypatch.setattr("app.proposals.courier.LINK_SECONDS", 0.05)
    tickets, answer = [vendor.ticket() for _ in range(5)], threading.Event()

    def hang(request):
        answer.wait(60)

    github.fault = hang
    run = asyncio.create_task(vendor.recover(*tickets))
    while not run.done() and sum(each.tickets for each in vendor.incidents) < 5:
        await asyncio.sleep(0.05)
    assert repo.pulls == []
    answer.set()
    await run


async def test_a_rate_limit_is_respected_by_later_runs(vendor, github, repo):
    github.fault = lambda _: Response(b'{"message": "secondary rate limit"}', 403, {"Retry-After": "600"})
    await vendor.one()
    github.fault, asked = lambda _: None, len(github.requests)
    await vendor.one()
    assert len(github.requests) == asked == 1


async def test_a_repository_without_drafts_gets_no_ordinary_pr(vendor, github, repo):
    refusal = Response.json({"message": "Draft pull requests are not supported in this repository."}, 422)
    github.fault = lambda request: refusal if is_opening(request) else None
    await vendor.one()
    assert all(json.loads(request.body)["draft"] for request in github.requests if is_opening(request))
    assert "not supported" in vendor.incidents[0].proposal_error


async def test_a_github_app_can_open_the_draft(vendor, repo, tmp_path, monkeypatch):
    key = rsa.generate_private_key(65537, 2048).private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    (tmp_path / "app.pem").write_bytes(key)
    monkeypatch.delenv("PARKMEND_GITHUB_TOKEN")
    with pytest.raises(BadInput, match="PARKMEND_GITHUB_TOKEN"):
        await vendor.one()
    settings = {"ID": "7", "INSTALLATION": "9", "KEY": str(tmp_path / "app.pem")}
    vendor.set({f"PARKMEND_GITHUB_APP_{name}": value for name, value in settings.items()})
    assert (await vendor.one()).proposal == f"https://github.example/{REPO}/pull/1"


async def test_vendor_text_cannot_mention_link_or_format(vendor, github, repo):
    portal = vendor.portals["tower"]
    labels = [
        "@octocat fixes #1",
        "``` [x](http://a.example) **b**",
        "`\n# <img src=x>",
        "98나4567",
        portal.password,
    ]
    for coupon, label in zip(portal.lot.coupons[:3] + portal.lot.coupons[4:], labels, strict=True):
        coupon.label = label
    result = await vendor.one(error=f"login as {portal.password} for 98나4567 failed")
    [pull] = repo.pulls
    tokens = MarkdownIt().parse(pull["body"])
    prose = " ".join(
        part.content for token in tokens for part in token.children or [] if part.type != "code_inline"
    )
    assert "@octocat" in pull["body"]
    assert not any(sign in prose + pull["title"] for sign in ("@", "#", "http", "<img"))
    sent = " ".join(json.dumps(json.loads(r.body), ensure_ascii=False) for r in github.requests if r.body)
    kept = " ".join(file.read_text() for file in vendor.folders[0].iterdir())
    for private in (portal.password, "98나4567", "123가1001"):
        assert private not in sent + kept + result.model_dump_json()
