import io
import json

import pytest
from rich.console import Console

from app.result_display import MAX_FULL_TABLE, print_results
from domain.outcome import Result
from sandbox.benchmarks.product import Workspace, ticket
from sandbox.portals import TokenApiPortal
from sandbox.portals.api_baselines import api_baseline
from tests.files.samples import KOREAN, as_csv, read

PLATE = "123가4567"
GOOD = ["00123", "acme", "강남", PLATE, "day-pass"]


@pytest.fixture
def lot():
    with Workspace() as workspace, TokenApiPortal() as portal:
        workspace.add("acme", "강남", portal, api_baseline(portal, "acme", "강남"))
        portal.lot.park(PLATE)
        yield workspace, portal


def recover(workspace, rows, *options):
    (workspace.root / "목록.csv").write_bytes(as_csv([KOREAN[:5], *rows], encoding="cp949"))
    return workspace.run("recover", "목록.csv", *options)


def test_a_dry_run_sends_nothing_and_the_ticket_can_still_be_recovered(lot):
    workspace, portal = lot
    trial = recover(workspace, [GOOD], "--dry-run")
    assert (trial.returncode, "1 would apply" in trial.stdout) == (0, True)
    assert portal.lot.discounts_of(PLATE) == []

    done = recover(
        workspace, [GOOD, ["T-2", "nobody", *GOOD[2:]]], "--json", "--export", "out.xlsx", "--korean"
    )
    outcomes = {each["ticket_id"]: each["outcome"] for each in map(json.loads, done.stdout.splitlines())}
    assert (done.returncode, outcomes) == (1, {"00123": "applied", "T-2": "needs_person"})
    assert len(portal.lot.discounts_of(PLATE)) == 1
    assert [each.ticket_id for each in read((workspace.root / "out.xlsx").read_bytes())] == ["00123", "T-2"]


def test_bad_input_is_one_line_and_nothing_is_sent(lot):
    workspace, portal = lot
    good = ticket(*GOOD)
    (workspace.root / "broken.json").write_text(json.dumps([good])[:-2])
    (workspace.root / "kept.xlsx").write_text("mine")
    runs = {
        "No such file": workspace.run("recover", "absent.json"),
        "not JSON": workspace.run("recover", "broken.json"),
        "colour: unknown field": workspace.run(
            "recover", str(workspace.tickets_file([good, good | {"colour": 1}]))
        ),
        "row 3: plate": recover(workspace, [GOOD, ["T-2", *GOOD[1:3], "", "day-pass"]]),
        "File exists": recover(workspace, [GOOD], "--export", "kept.xlsx"),
    }
    for cause, done in runs.items():
        assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
        assert cause in done.stderr
    assert (workspace.root / "kept.xlsx").read_text() == "mine"
    assert portal.lot.discounts_of(PLATE) == []


def test_a_long_table_lists_only_trouble_and_a_vendors_text_cannot_drive_the_terminal():
    results = [Result(ticket_id=f"T-{number}", outcome="applied") for number in range(MAX_FULL_TABLE)]
    results.append(Result(ticket_id="last", outcome="refused", reason="[bold]재고\x1b[2J"))
    print_results(Console(file=(output := io.StringIO()), width=100), results)
    assert "[bold]재고 [2J" in output.getvalue()
    assert "T-1" not in output.getvalue()
    assert "200 applied, 1 refused" in output.getvalue()
