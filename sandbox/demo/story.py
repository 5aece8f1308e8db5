"""An outage from start to end. Every figure that is shown comes from the run."""

import json
from pathlib import Path
from time import monotonic

from playwright.sync_api import Error as PlaywrightError
from playwright.sync_api import sync_playwright
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from domain.errors import BadInput
from sandbox.benchmarks.plain_script import ScriptResult, run_script
from sandbox.benchmarks.product import Json, Workspace, ticket
from sandbox.demo.desk import private_workspace, terminal
from sandbox.portals import GridPortal, Portal
from tools.browser.chromium import HOW_TO_INSTALL

VENDOR, SITE = "hanbit", "tower"
CHANGES = ("login_fields_renamed", "notice_modal", "coupons_reordered")
TICKETS = [
    ticket("T-1001", VENDOR, SITE, "123가4567"),
    ticket("T-1002", VENDOR, SITE, "58마2210", "1-hour"),
    ticket("T-1003", VENDOR, SITE, "서울12바3456"),
]
LOOK_ALIKE = "77허4567"
_DIFF_STYLES = {"-": "red", "+": "green"}


def tell_story(browser: Path) -> bool:
    """True if the portal's own record shows each ticket's discount once, and nothing else."""
    began = monotonic()
    with private_workspace(browser) as workspace, GridPortal() as portal:
        for plate in (LOOK_ALIKE, *(each["plate"] for each in TICKETS)):
            portal.lot.park(plate)
        _capture(workspace, portal)
        _change(portal)
        failure = _run_old_script(browser, portal)
        writes_before = len(portal.lot.writes)
        results = _recover(workspace, failure)
        agrees = _show_record(portal, writes_before)
        proposed = _show_proposal(results)
    terminal.print(f"\nThat took {monotonic() - began:.0f} s, and its temporary folder is gone.")
    terminal.print("Next: `parkmend demo --serve` opens the console on a live outage.")
    return agrees and proposed


def _capture(workspace: Workspace, portal: Portal) -> None:
    _chapter("1. Capture the healthy portal")
    _say("A practice parking portal is running on this machine. parkmend walks it once, with a test car.")
    workspace.add(VENDOR, SITE, portal)
    steps = workspace.capture(VENDOR, SITE)["recorded"].values()
    controls, calls = (sum(len(step.get(part, ())) for step in steps) for part in ("controls", "calls"))
    _say(f"The baseline now knows {controls} controls and {calls} calls.")


def _change(portal: Portal) -> None:
    _chapter("2. The portal changes without notice")
    portal.switch(*CHANGES)
    for name in CHANGES:
        _say(f"- {portal.catalogue()[name].summary}")


def _run_old_script(browser: Path, portal: Portal) -> ScriptResult:
    _chapter("3. The batch's old script fails")
    with sync_playwright() as playwright:
        try:
            chromium = playwright.chromium.launch(executable_path=browser)
        except PlaywrightError:
            raise BadInput(f"{browser} does not start; {HOW_TO_INSTALL}") from None
        result = run_script(chromium, portal.baseline(VENDOR, SITE), portal.account(), TICKETS[0])
    _say(Text(result.error or "It believes that it worked.", "red"))
    _say(f"{len(TICKETS)} customers have paid, and their cars have no discount.")
    return result


def _recover(workspace: Workspace, failure: ScriptResult) -> list[Json]:
    _chapter("4. parkmend recovers the tickets")
    results = workspace.recover([each | {"error": failure.error} for each in TICKETS])
    table = _table("Ticket", "Plate", "Coupon", "Outcome", "Diagnosis", "Seconds")
    for given, result in zip(TICKETS, results, strict=True):
        outcome = Text(result["outcome"], "green" if result["outcome"] == "applied" else "red")
        kind, seconds = (result["diagnosis"] or {}).get("kind", ""), f"{result['seconds']:.1f}"
        table.add_row(given["ticket_id"], given["plate"], given["coupon"], outcome, kind, seconds)
    _say(table)
    _say(f"Model calls: {sum(result['model_calls'] for result in results)}.")
    return results


def _show_record(portal: Portal, writes_before: int) -> bool:
    lot = portal.lot
    owed: dict[str, list[str]] = {each["plate"]: [each["coupon"]] for each in TICKETS} | {LOOK_ALIKE: []}
    writes = len(lot.writes) - writes_before
    stored = {plate: [row.coupon for row in lot.discounts_of(plate)] for plate in owed}
    agrees = stored == owed and writes == len(TICKETS) and not lot.harms
    _chapter(f"5. The portal's own record {'agrees' if agrees else 'does NOT agree'}")
    table = _table("Plate", "Discounts that the portal stored")
    for plate in owed:
        rows = ", ".join(f"{row.label}, memo {row.memo}" for row in lot.discounts_of(plate))
        aside = f" (it only shares the digits {plate[-4:]})" if plate == LOOK_ALIKE else ""
        table.add_row(plate, (rows or "none") + aside)
    _say(table)
    _say(f"Writes: {writes} for {len(TICKETS)} tickets. Other changes to the site: {len(lot.harms)}.")
    return agrees


def _show_proposal(results: list[Json]) -> bool:
    _chapter("6. The proposed fix")
    folders = {Path(result["proposal"]) for result in results if result["proposal"]}
    for folder in folders:
        _say("The steps in its diff, without the fingerprints that follow them:\n")
        for line in _changed_steps((folder / "change.diff").read_text(encoding="utf-8")):
            _say(Text(line, _DIFF_STYLES[line[0]]))
        _say("\nWith a GitHub repository set, this is a draft PR. Nothing is merged without review.")
    if not folders:
        _say(Text("None was made.", "red"))
    return bool(folders)


def _changed_steps(diff: str) -> list[str]:
    """The changed lines that hold one action, or the check."""
    lines = []
    for line in diff.splitlines():
        text = line[1:].strip().removesuffix(",")
        is_action = text.startswith("{") and text.endswith("}") and "method" not in json.loads(text)
        if line[:1] in _DIFF_STYLES and (is_action or text.startswith('"check": {"car"')):
            lines.append(f"{line[0]} {text}")
    return lines


def _chapter(title: str) -> None:
    terminal.print(f"\n{title}", style="bold")


def _say(what: str | Text | Table) -> None:
    terminal.print(Padding.indent(what, 3))


def _table(*columns: str) -> Table:
    return Table(*columns, box=None, pad_edge=False, header_style="dim")
