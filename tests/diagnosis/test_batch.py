import json
import subprocess
import sys

import pytest
from pydantic import ValidationError

from app.model_access import ModelAccess
from baselines.batch import Batch, parse_endpoint
from baselines.batch_patch import apply_diff, patch_batch
from baselines.change import Change, Outdated, Repair
from domain.diagnosis import Difference, Kind
from sandbox.portals import GridPortal
from tests.diagnosis.vendor import FILE

BATCH = """
import hashlib, sys
from datetime import datetime
from zoneinfo import ZoneInfo
import httpx

url, user, password, plate = sys.argv[1:]
site = httpx.Client(base_url=url, trust_env=False)
site.post("/login", data={"userId": user, "userPwd": hashlib.sha256(password.encode()).hexdigest()})
today = datetime.now(ZoneInfo("Asia/Seoul")).date()
cars = site.post("/discount/list", data={"carNo": plate[-4:], "entryDate": str(today)}).json()
car = next(each["id"] for each in cars if each["plate"] == plate)
coupons = site.post("/discount/detail", data={"id": car}).json()["coupons"]
code = next(each["code"] for each in coupons if each["label"] == "종일권")
assert site.post("/discount/save", data={"peId": car, "discountType": code, "memo": "batch"}).json()
"""
ENDPOINTS = [
    "POST /login",
    "POST /discount/list (carNo, entryDate)",
    "POST /discount/detail (id)",
    "POST /discount/save (peId, discountType, memo)",
]
V2 = ("endpoint_renamed", "field_renamed")


class GridOnV2(GridPortal):
    def __init__(self):
        super().__init__(changes=V2)


def run_batch(source, portal, plate):
    portal.lot.park(plate)
    arguments = [portal.url, portal.username, portal.password, plate]
    subprocess.run([sys.executable, "-c", source, *arguments], capture_output=True, check=False)
    return len(portal.lot.discounts_of(plate))


def moved(old, new):
    difference = Difference(kind=Kind.API_CHANGED, step="search", what="call moved", before=old, after=new)
    return Change(outdated=[Outdated(difference=difference, move=(parse_endpoint(old), parse_endpoint(new)))])


async def test_a_batch_left_on_v1_gets_one_draft_that_makes_it_work_on_v2(vendor, github):
    portal = await vendor.open(path="browser", family=GridOnV2)
    vendor.edit(batch={"files": ["batch/acme.py"], "endpoints": ENDPOINTS})
    repo = vendor.publish(github, **{"batch/acme.py": BATCH, "batch/other.py": BATCH})
    assert run_batch(BATCH, portal, "55다1111") == 0

    assert (await vendor.patrol())["tower"].payload.diagnosis.kind == "api_changed"
    assert (await vendor.one()).outcome == "applied"

    [pull] = repo.pulls
    files = repo.changed_files(pull)
    assert files.keys() == {FILE, "batch/acme.py"} and "was not run" in pull["body"]
    assert run_batch(files["batch/acme.py"], portal, "55다2222") == 1
    vendor.file.write_text(files[FILE])
    assert (await vendor.one()).diagnosis.kind == "no_change"


async def test_a_batch_in_another_repository_is_patched_there(vendor, github):
    await vendor.open()
    vendor.edit(
        batch={"repository": "seller/batch", "files": ["a.py"], "endpoints": ["POST /discount/list (car_no)"]}
    )
    own, theirs = vendor.publish(github), github.repo("seller/batch", {"a.py": 'post({"car_no": 1})\n'})
    await vendor.patrol()
    assert theirs.changed_files(theirs.pulls[0]) == {"a.py": 'post({"carNo": 1})\n'}
    assert json.loads(own.changed_files(own.pulls[0])[FILE])["batch"]["endpoints"] == [
        "POST /discount/list (carNo)"
    ]


@pytest.mark.parametrize(("name", "taken"), [("a.py", True), ("deploy.sh", False)])
async def test_a_scripted_models_diff_is_taken_only_for_the_named_files(
    vendor, github, monkeypatch, name, taken
):
    shown = []

    class Scripted:
        async def explain(self, differences, evidence):
            return "@octocat it moved"

        async def patch(self, differences, files):
            shown.append(files["a.py"])
            return f"--- a/{name}\n+++ b/{name}\n@@ -1 +1 @@\n-old()\n+new()\n"

    monkeypatch.setattr(ModelAccess, "consultant", lambda *_: Scripted())
    portal = await vendor.open()
    vendor.edit(batch={"files": ["a.py"]})
    source = f'old()\nlogin("{portal.password}")\nAPI_KEY = "k-123456"\n'
    repo = vendor.publish(github, **{"a.py": source, "deploy.sh": "old()\n"})
    portal.switch("endpoint_renamed")
    await vendor.recover(vendor.ticket(), vendor.ticket())
    files = repo.changed_files(repo.pulls[0])
    del files[FILE]
    assert files == ({"a.py": source.replace("old", "new")} if taken else {})
    assert len(shown) == 1 and portal.password not in shown[0] and "k-123456" not in shown[0]


@pytest.mark.parametrize(
    ("source", "patched"),
    [
        ('get("/cars/find")', 'get("/v2/cars/find")'),
        ('"https://a.example/cars/find?no=1&x=2"', '"https://a.example/v2/cars/find?plate=1&x=2"'),
        ("f'{base}/cars/find', {'no': row['no']}", "f'{base}/v2/cars/find', {'plate': row['no']}"),
        ('"/v2/cars/find", "/cars/finder", "/cars/find/all", "/old/cars/find"', None),
        ('if kind == "no":\n    pass', None),
        ('if kind == "no": stop()', None),
    ],
)
def test_only_whole_paths_and_sent_fields_are_replaced(source, patched):
    change = moved("GET /cars/find (no)", "GET /v2/cars/find (plate)")
    assert patch_batch({"a": source}, change).files.get("a") == patched


@pytest.mark.parametrize(
    ("selector", "patched"), [('[name="q"]', 'fill("[name=\\"q\\"]"); "#carNo2"'), ("#a${run()}", None)]
)
def test_a_new_selector_stays_inside_its_string(selector, patched):
    before, after = (json.dumps({"fill": each, "with": "{plate}"}) for each in ("#carNo", selector))
    difference = Difference(
        kind=Kind.PAGE_CHANGED, step="search", what="action changed", before=before, after=after
    )
    change = Change(repairs=[Repair(step="search", sites=["a"], base="", differences=[difference])])
    patch = patch_batch({"a": 'fill("#carNo"); "#carNo2"'}, change)
    assert patch.files.get("a") == patched and bool(patch.left) == (patched is None)


@pytest.mark.parametrize(
    "diff",
    [
        "",
        "Sure!",
        "--- a/a\n+++ b/a\n@@ -1 +1 @@\n-other\n+new\n",
        "--- a/a\n+++ b/../b\n@@ -1 +1 @@\n-old\n+new\n",
    ],
)
def test_a_diff_that_does_not_apply_cleanly_is_refused(diff):
    assert apply_diff({"a": "old\n"}, diff) is None


@pytest.mark.parametrize(
    "endpoint",
    ["/v2/cars/list", "POST /v2/cars/list (no)", "/notice/list", "/v3/cars/list", "GET /cars/list"],
)
def test_an_endpoint_that_is_current_or_unrelated_is_not_outdated(endpoint):
    assert Batch(endpoints=[endpoint]).outdated([parse_endpoint("POST /v2/cars/list (no, page)")]) == []


@pytest.mark.parametrize("path", ["../a.py", "/etc/a", ".github/workflows/ci.yml", "a//b"])
def test_a_batch_file_is_a_plain_path(path):
    with pytest.raises(ValidationError, match="plain path"):
        Batch(files=[path])
