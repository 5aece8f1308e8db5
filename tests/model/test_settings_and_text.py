import json
import subprocess
import sys

import pytest

from agents.guards.counsel import Counsel
from agents.guards.models import connect
from agents.model_consultant import ModelConsultant
from app.catalog import Catalog
from app.model_settings import ModelSettings
from app.settings import Settings, load
from app.store.database import Database
from app.store.model_repairs import StoredPurse
from domain.account import Account
from domain.diagnosis import Difference
from domain.errors import BadInput
from domain.ticket import Ticket
from sandbox.benchmarks.cases import PLATE
from sandbox.benchmarks.product import Workspace, ticket
from sandbox.drill.rig import stand_in_settings
from sandbox.portals import GridPortal
from sandbox.standins.model import ModelServer, Move, call
from sandbox.standins.operators import competent
from tools.mcp.outline import discreet, without_typed_values
from tools.redaction import Redactor


def chosen(monkeypatch, **env):
    for name, value in env.items():
        monkeypatch.setenv(name, value)
    return [each.name for each in load(ModelSettings).endpoints()]


@pytest.fixture(autouse=True)
def no_dotenv(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)


def test_a_key_alone_chooses_gemini_and_a_flash_model(monkeypatch):
    assert chosen(monkeypatch) == []
    assert chosen(monkeypatch, GOOGLE_API_KEY="k") == ["gemini-3.1-pro-preview", "gemini-3.8-flash"]
    assert chosen(monkeypatch, PARKMEND_MODEL="none") == []


def test_a_model_in_house_does_not_fall_back_to_google(monkeypatch):
    in_house = {"PARKMEND_MODEL": "openai:qwen3:32b", "PARKMEND_MODEL_BASE_URL": "http://127.0.0.1:1/v1"}
    assert chosen(monkeypatch, GOOGLE_API_KEY="k", **in_house) == ["qwen3:32b"]


@pytest.mark.parametrize(
    ("model", "cause"), [("gemini", "PARKMEND_MODEL: write"), ("google_genai:g", "GOOGLE_API_KEY")]
)
def test_a_bad_choice_of_model_names_its_cause(monkeypatch, model, cause):
    with pytest.raises(BadInput, match=cause):
        chosen(monkeypatch, PARKMEND_MODEL=model)


def test_a_snapshot_loses_what_is_private():
    tree = """- textbox "암호" [active] [ref=e1]: Maple#Ga
- textbox [ref=e3]:
  - /placeholder: 암호
  - text: Maple#G
- button "FREE-PARKING-2-HOURS-A" [ref=e4]
- link "홈" [ref=e2]:
  - /url: /home;jsessionid=abc
- text: 98나
- text: "4567"
- text: 123가4567 of store0417, key a1b2c3d4e5f6a7b8c9d0e1f2"""
    redact = Redactor(Account("a", {"username": "store0417", "password": "Maple#Gate"}))
    shown = discreet(without_typed_values(tree), redact, PLATE, "FREE-PARKING-2-HOURS-A", ["98나4567", PLATE])
    assert not [each for each in ("Maple", "abc", "98나", "store0417", "a1b2") if each in shown]
    assert PLATE in shown and "[ref=e1]" in shown and "FREE-PARKING" in shown


async def test_the_consultant_gets_one_repair_turn_and_then_says_nothing():
    finding = {"kind": "business_rule", "confidence": 0.85, "summary": "The car has a resident's pass."}
    moves = [
        call("reply", **{**finding, "confidence": 85}),
        Move(text=f"Here: {json.dumps(finding)}"),
        call("reply", diff="--- a/batch.py"),
        Move(text="Hmm."),
        Move(text="Hmm."),
    ]
    moved = Difference(kind="page_changed", step="search", what="action changed", before="98나4567")
    with Workspace() as workspace, ModelServer(lambda _: moves.pop(0)) as server:
        workspace.add("acme", "lot", GridPortal(port=1))
        settings = Settings(
            home=workspace.home, baselines=workspace.baselines, accounts=workspace.accounts_file
        )
        job, database = Catalog(settings).job(Ticket(**ticket("T", "acme", "lot", PLATE))), Database(settings)
        stand_in, purse = stand_in_settings(server), StoredPurse(database)

        async def counsel():
            return Counsel(job, [connect(**vars(stand_in.endpoints()[0]))], stand_in.limits(), purse)

        consultant = ModelConsultant(counsel)
        assert (await consultant.diagnose("[discount] declined", [])).model_dump() == finding
        assert await consultant.patch([moved], {"batch.py": "pass"}) == "--- a/batch.py"
        assert await consultant.explain([moved], "") is None
        assert await purse.spent_today() == pytest.approx(job.cost_usd) and job.model_calls == 5
        database.close()
    assert "confidence" in server.asked[1].heard[-1] and not any("98나" in each.body for each in server.asked)


def test_a_ticket_that_needs_no_model_imports_none():
    with ModelServer(competent) as server, GridPortal() as portal:
        env = {"PARKMEND_MODEL": "google_genai:g", "PARKMEND_MODEL_BASE_URL": server.url}
        with Workspace(env) as workspace:
            workspace.add("acme", "lot", portal)
            portal.lot.park(PLATE)
            file = workspace.tickets_file([ticket("T", "acme", "lot", PLATE)])
            command = [sys.executable, "-X", "importtime", "-m", "app.cli", "recover", str(file)]
            done = subprocess.run(command, env=workspace.env, capture_output=True, text=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert done.returncode == 0 and "langgraph" in imported and not server.asked
    assert not imported & {
        "langchain",
        "langchain_google_genai",
        "langchain_openai",
        "google.genai",
        "mcp",
        "genai_prices",
    }
