import json
import re
from contextlib import closing

import pytest

from app.doctor import _Doctor
from app.settings import Settings
from app.store.accounts import stop_account
from app.store.database import Database
from domain.account import Account
from sandbox.demo.examples import FOLDER
from sandbox.portals import TokenApiPortal
from sandbox.standins.github import GitHub
from sandbox.standins.model import ModelServer, Move

PORTAL = TokenApiPortal()


@pytest.fixture
def ready(user):
    baseline = json.loads((FOLDER / "token-api.json").read_text())
    user.write(user.file, baseline | {"vendor": "acme", "sites": {"tower": baseline["sites"]["practice"]}})
    user.add_account(PORTAL)
    return user


@pytest.fixture
def quick(monkeypatch):
    """For tests of the other subjects, which need no Chromium."""
    monkeypatch.setattr(_Doctor, "browser", lambda self: iter(()))


def failures(user):
    code, said = user.run("doctor")
    found = dict(re.findall(r"^FAIL +(\w+) +(.*)", said, re.MULTILINE))
    assert code == bool(found)
    assert PORTAL.password not in said
    return found


def test_a_whole_setup_passes_on_every_subject(ready, monkeypatch):
    with GitHub() as github, ModelServer(lambda _: Move(text="Yes")) as model:
        github.repo("us/baselines", {"baselines/vendors/acme.json": "{}"})
        settings = {"PARKMEND_MODEL": "openai:small", "PARKMEND_MODEL_BASE_URL": model.url}
        for name, value in (github.env("us/baselines") | settings).items():
            monkeypatch.setenv(name, value)
        said = ready.must("doctor")
        assert {request.method for request in github.requests} == {"GET"}
    passed = set(re.findall(r"^ok +(\w+)", said, re.MULTILINE)) - {"fonts"}
    assert passed == {"settings", "browser", "database", "baselines", "accounts", "model", "github"}


def test_every_fault_is_named_with_its_mend_in_one_run(user, monkeypatch):
    with GitHub() as github, ModelServer(lambda _: Move(status=401)) as model:
        settings = github.env("us/baselines") | {
            "PARKMEND_GITHUB_TOKEN": "stale-secret",
            "PARKMEND_MODEL": "openai:small",
            "PARKMEND_MODEL_BASE_URL": model.url,
            "PARKMEND_BROWSER": "no-such-browser",
            "PARKMEND_DATABASE_URL": "mysql://me:stale-secret@127.0.0.1/db",
            "PARKMEND_LOG_LEVEL": "loud",
        }
        for name, value in settings.items():
            monkeypatch.setenv(name, value)
        found = failures(user)
    assert "stale-secret" not in str(found)
    for subject, mend in {
        "settings": "PARKMEND_LOG_LEVEL",
        "browser": "PARKMEND_BROWSER",
        "database": "PARKMEND_DATABASE_URL",
        "baselines": "baseline record",
        "accounts": "PARKMEND_ACCOUNTS",
        "model": "status 401",
        "github": "PARKMEND_GITHUB_TOKEN",
    }.items():
        assert mend in found[subject]


def test_a_machine_with_no_korean_font_is_told_which_to_install(ready, monkeypatch):
    (ready.folder / "fonts").mkdir()
    config = ready.write("fonts.conf", f"<fontconfig><dir>{ready.folder}/fonts</dir></fontconfig>")
    monkeypatch.setenv("FONTCONFIG_FILE", str(config))
    assert "fonts-noto-cjk" in ready.must("doctor")


def test_a_field_that_only_the_api_calls_use_is_missed(ready, quick):
    ready.write("accounts.json", {"acme/tower": {"username": "store", "password": PORTAL.password}})
    assert "lot_code" in failures(ready)["accounts"]


def test_an_account_that_the_site_rejected_is_named(ready, quick):
    with closing(Database(Settings())) as database, database.transaction() as connection:
        stop_account(connection, Account("acme/tower", PORTAL.account()))
    assert "rejected" in failures(ready)["accounts"]
