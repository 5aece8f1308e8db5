"""Makes a release's fixtures by running it: `python -m tests.formats.record NEW_FOLDER`.

A folder that has been released is never made again. A new format or revision gets a folder beside it.
"""

import json
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

from sandbox.benchmarks.product import Workspace, ticket
from sandbox.portals import ClassicPortal, GridPortal
from sandbox.portals.api_baselines import api_baseline

OPERATOR, PASSWORD = "operator", "a practice password"
# Far off, so that the open tickets stay open for every later release.
DEADLINE = "2099-01-01T00:00:00+09:00"
TICKETS = {
    name: ticket(f"T-{name}", vendor, "tower", plate, deadline=DEADLINE)
    for name, vendor, plate in (
        ("healed", "pages", "12가1001"),
        ("applied", "calls", "12가1002"),
        ("unproven", "calls", "12가1003"),
        ("waiting", "calls", "12가1004"),
    )
}


def record(folder):
    folder.mkdir()
    with Workspace() as workspace, ClassicPortal() as pages, GridPortal() as calls:
        workspace.add("pages", "tower", pages)
        workspace.add("calls", "tower", calls, api_baseline(calls, "calls", "tower"))
        for vendor in ("pages", "calls"):
            workspace.capture(vendor, "tower")
            shutil.copyfile(workspace.baseline_file(vendor), folder / f"{vendor}.json")
        for name, portal in (("healed", pages), ("applied", calls), ("unproven", calls)):
            portal.lot.park(TICKETS[name]["plate"])

        pages.switch("redesigned")
        results = workspace.recover(TICKETS[name] for name in ("healed", "applied", "waiting"))
        calls.switch("false_success")
        results += workspace.recover([TICKETS["unproven"]])
        add_operator = [sys.executable, "-m", "app.cli", "operator", "add", OPERATOR]
        subprocess.run(
            add_operator, input=PASSWORD, text=True, cwd=workspace.root, env=workspace.env, check=True
        )

        with closing(sqlite3.connect(workspace.home / "parkmend.db")) as database:
            dump = "\n".join(database.iterdump())
        printed = json.dumps(results, ensure_ascii=False, indent=2)
        for name, text in (("database.sql", dump), ("results.json", printed)):
            (folder / name).write_text(text.replace(f"{workspace.root}/", "") + "\n", encoding="utf-8")


if __name__ == "__main__":
    record(Path(sys.argv[1]))
