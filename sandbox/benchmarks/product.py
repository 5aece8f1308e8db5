"""Runs parkmend as a user does: through its command line, in a folder of its own."""

from __future__ import annotations

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Self

from sandbox.portals import Portal

Json = dict[str, Any]

TEST_CAR = "11가9070"
_TEST_CARS_NEIGHBOUR = "22나9070"
_PROJECT = Path(__file__).resolve().parents[2]


class ProductError(Exception):
    """A command ended in a way that the caller cannot go on from. The message has its output."""


def ticket(
    ticket_id: str, vendor: str, site: str, plate: str, coupon: str = Portal.COUPON, **more: Any
) -> Json:
    return {"ticket_id": ticket_id, "vendor": vendor, "site": site, "plate": plate, "coupon": coupon, **more}


class Workspace:
    """A temporary home, baselines folder and accounts file, with no model unless `env` names one.

    with Workspace() as workspace, GridPortal() as portal:
        workspace.add("acme", "tower", portal)
        workspace.capture("acme", "tower")
        portal.lot.park("123가4567")
        [result] = workspace.recover([ticket("T-1", "acme", "tower", "123가4567")])
    """

    def __init__(self, env: Mapping[str, str] | None = None) -> None:
        self._folder = tempfile.TemporaryDirectory(prefix="parkmend-", ignore_cleanup_errors=True)
        self.root = Path(self._folder.name)
        self.home = self.root / "home"
        self.baselines = self.root / "vendors"
        self.accounts_file = self.root / "accounts.json"
        self.baselines.mkdir()
        self.accounts_file.write_text("{}")
        self._portals: dict[tuple[str, str], Portal] = {}
        # The caller's own settings could point at a real database or repository.
        inherited = {
            k: v for k, v in os.environ.items() if not k.startswith("PARKMEND_") or k == "PARKMEND_BROWSER"
        }
        self.env = inherited | {
            "PYTHONPATH": os.pathsep.join(filter(None, [str(_PROJECT), os.environ.get("PYTHONPATH")])),
            "PARKMEND_HOME": str(self.home),
            "PARKMEND_BASELINES": str(self.baselines),
            "PARKMEND_ACCOUNTS": str(self.accounts_file),
            "PARKMEND_MODEL": "none",
            "PARKMEND_FALLBACK_MODEL": "none",
            **(env or {}),
        }

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._folder.cleanup()

    def baseline_file(self, vendor: str) -> Path:
        return self.baselines / f"{vendor}.json"

    def baseline(self, vendor: str) -> Json:
        return _read(self.baseline_file(vendor))

    def add(self, vendor: str, site: str, portal: Portal, baseline: Json | None = None) -> None:
        """Write the site's account and the vendor's baseline.

        The baseline is the one given (say, one captured elsewhere), else the vendor's present one, else the
        portal's hand-written one. Its vendor name and this site's URL are set.
        """
        written = portal.baseline(vendor, site)
        if baseline is None:
            baseline = self.baseline(vendor) if self.baseline_file(vendor).exists() else written
        entry = baseline["sites"].get(site, written["sites"][site]) | {"url": portal.url}
        _write(
            self.baseline_file(vendor),
            baseline | {"vendor": vendor, "sites": baseline["sites"] | {site: entry}},
        )
        _write(self.accounts_file, _read(self.accounts_file) | {f"{vendor}/{site}": portal.account()})
        self._portals[vendor, site] = portal

    def capture(self, vendor: str, site: str, plate: str | None = None, coupon: str | None = None) -> Json:
        """Run `baseline capture` and return the baseline. With no plate, a test car is parked for it."""
        portal = self._portals[vendor, site]
        if plate is None:
            plate = TEST_CAR
            # With two matches, even a portal that jumps to a single one shows its list.
            for car in (_TEST_CARS_NEIGHBOUR, TEST_CAR):
                if not portal.lot.search(car):
                    portal.lot.park(car)
        options = ("--site", site, "--plate", plate, "--coupon", coupon or portal.COUPON)
        _require(self.run("baseline", "capture", vendor, *options), 0)
        return self.baseline(vendor)

    def recover(self, tickets: Iterable[Json], timeout: float = 200) -> list[Json]:
        """Run `recover` once, and return the results in the order of the tickets."""
        tickets = list(tickets)
        done = self.run("recover", str(self.tickets_file(tickets)), "--json", timeout=timeout)
        _require(done, 0, 1)
        results = {result["ticket_id"]: result for result in map(json.loads, done.stdout.splitlines())}
        if missing := [each["ticket_id"] for each in tickets if each["ticket_id"] not in results]:
            raise ProductError(f"no result for {', '.join(missing)}\n{done.stderr[-3000:]}")
        return [results[each["ticket_id"]] for each in tickets]

    def tickets_file(self, tickets: Iterable[Json]) -> Path:
        with tempfile.NamedTemporaryFile(
            "w", encoding="utf-8", suffix=".jsonl", dir=self.root, delete=False
        ) as file:
            file.writelines(json.dumps(each, ensure_ascii=False) + "\n" for each in tickets)
        return Path(file.name)

    def start(self, *arguments: str) -> subprocess.Popen[str]:
        """Start any command with its output piped, for callers that run two at once or kill one."""
        return subprocess.Popen(
            [sys.executable, "-m", "app.cli", *arguments],
            cwd=self.root,
            env=self.env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
        )

    def run(self, *arguments: str, timeout: float = 200) -> subprocess.CompletedProcess[str]:
        """Run any command to its end, whatever its exit code."""
        process = self.start(*arguments)
        try:
            stdout, stderr = process.communicate(timeout=timeout)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()
            raise ProductError(f"parkmend {arguments[0]} did not end within {timeout:g} s") from None
        return subprocess.CompletedProcess(arguments, process.returncode, stdout, stderr)


def _require(done: subprocess.CompletedProcess[str], *exit_codes: int) -> None:
    if done.returncode not in exit_codes:
        output = (done.stdout + done.stderr)[-3000:]
        raise ProductError(f"parkmend {' '.join(done.args)} exited with {done.returncode}\n{output}")


def _read(path: Path) -> Json:
    content: Json = json.loads(path.read_text(encoding="utf-8"))
    return content


def _write(path: Path, content: Json) -> None:
    path.write_text(json.dumps(content, ensure_ascii=False, indent=2) + "\n", encoding="utf-8")
