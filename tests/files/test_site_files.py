import json

import pytest

from app.catalog import Catalog
from app.settings import Settings
from app.site_files import plan_load
from domain.errors import BadInput
from domain.ticket import Ticket
from sandbox.benchmarks.product import Workspace
from sandbox.portals import GridPortal
from tests.files.samples import as_csv, as_xlsx

HEADER = ["장비사", "현장", "주소", "할인권", "표시명", "아이디", "비밀번호", "{store}"]
ANNEX = ["acme", "별관", "http://127.0.0.1:1/", "day-pass", "종일권", "annex", "0012 pw!", "007"]


@pytest.fixture
def workspace():
    with Workspace() as workspace, GridPortal() as portal:
        workspace.add("acme", "tower", portal)
        workspace.settings = Settings(baselines=workspace.baselines, accounts=workspace.accounts_file)
        yield workspace


def plan(workspace, data):
    (workspace.root / "sites").write_bytes(data)
    return plan_load(workspace.settings, str(workspace.root / "sites"))


def job(workspace, site, coupon):
    ticket = Ticket(ticket_id="T", vendor="acme", site=site, plate="12가3456", coupon=coupon)
    return Catalog(workspace.settings).job(ticket)


def test_a_loaded_site_takes_tickets_and_its_password_is_only_in_the_accounts_file(workspace):
    before = workspace.baseline("acme")
    file = workspace.root / "sites.csv"
    file.write_bytes(as_csv([HEADER, ANNEX, ["acme", "별관", "", "1h", "1시간"]], encoding="cp949"))
    trial = workspace.run("baseline", "load", str(file), "--dry-run")
    assert "New: 1 site, 2 coupons, 1 account." in trial.stdout
    assert workspace.baseline("acme") == before

    done = workspace.run("baseline", "load", str(file))
    loaded = job(workspace, "별관", "1h")
    assert loaded.coupon.label == "1시간"
    assert loaded.account.fields == {"username": "annex", "password": "0012 pw!", "store": "007"}
    assert workspace.baseline("acme")["sites"]["tower"] == before["sites"]["tower"]
    assert "pw!" not in done.stdout + done.stderr + workspace.baseline_file("acme").read_text()
    assert not plan(workspace, file.read_bytes()).files


def test_sheets_can_split_the_work_and_a_row_with_no_site_is_shared(workspace):
    coupons = [
        ["vendor", "site", "coupon", "label"],
        ["acme", "", "night", "야간권"],
        ["acme", "b", "2h", "2시간"],
    ]
    accounts = [["vendor", "username", "password"], ["acme", "all", 1234]]
    plan(workspace, as_xlsx(coupons, accounts, [HEADER[:3], ["acme", "b", ANNEX[2]]])).write()
    assert job(workspace, "b", "night").account.fields == {"username": "all", "password": "1234"}
    assert job(workspace, "b", "2h").coupon.label == "2시간"


def test_replaced_values_are_listed_without_the_password(workspace):
    load = plan(workspace, as_csv([HEADER, ["acme", "tower", ANNEX[2], "", "", "", "new-secret"]]))
    assert load.replaced[0].endswith(f"-> {ANNEX[2]}")
    assert load.replaced[1:] == ["account acme/tower password: replaced"]


def test_a_new_accounts_file_is_private(workspace):
    workspace.accounts_file.unlink()
    plan(workspace, as_csv([HEADER, ANNEX])).write()
    assert list(json.loads(workspace.accounts_file.read_text())) == ["acme/별관"]
    assert workspace.accounts_file.stat().st_mode & 0o077 == 0


def test_every_bad_row_is_named(workspace):
    rows = [
        ANNEX,
        ["../acme", "a", ANNEX[2]],
        ["acme", "towre", "", "1h", "1시간"],
        ["acme", "c", "portal.example"],
        ["acme", "별관", "", "day-pass", "반일권"],
        ["acme", "tower", "", "1h"],
        [*ANNEX[:6], "other-secret"],
    ]
    with pytest.raises(BadInput) as raised:
        plan(workspace, as_csv([HEADER, *rows]))
    causes = [
        "3: vendor",
        "4: url",
        "5: url: not a web",
        "6: day-pass: row 2",
        "7: label",
        "8: password: row 2",
    ]
    assert [cause for cause in causes if f"row {cause}" not in str(raised.value)] == []
    assert "secret" not in str(raised.value)
