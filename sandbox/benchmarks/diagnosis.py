"""How often parkmend names the cause that was injected, with no model.

    python -m sandbox.benchmarks.diagnosis [--part tuned|api|trials|untuned|quiet] [--family F] [--switch S]

An incident is one ticket at a portal under one cause. `quiet` is healthy runs with noise. Exit 1 means that
something other than a change led to a proposal.
"""

from __future__ import annotations

import argparse
import importlib
import json
import os
import shutil
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path

from domain.diagnosis import Kind
from sandbox.benchmarks.cases import PLATE, Case, cases_of
from sandbox.benchmarks.product import Json, ProductError, Workspace, ticket
from sandbox.portals import Portal
from sandbox.portals.api_baselines import API_CALLS, api_baseline

_PARTS = {
    "tuned": "sandbox.portals",
    "api": "sandbox.portals",
    "trials": "sandbox.trials",
    "untuned": "sandbox.untuned",
    "quiet": "sandbox.portals",
}
_SITE = "lot"
_NEXT_PLATE = "77다4567"
_QUIET_RUNS = 200
# The changes that a client with no browser meets. To it, the others are no change.
_API_CHANGES = {"endpoint_renamed", "coupon_renamed", "coupon_split", "coupon_gone", "coupon_codes_changed"}
_ORDINARY_ERROR = "TimeoutError: the page did not answer within 30 s"


@dataclass(frozen=True)
class Incident:
    case: Case
    cause: str = ""  # One that no switch of the portal injects.
    kind: Kind | None = None
    error: str | None = None

    @property
    def name(self) -> str:
        return f"{self.case.family}: {self.cause}" if self.cause else self.case.name

    @property
    def right_kinds(self) -> frozenset[str]:
        return frozenset([self.kind]) if self.kind else self.case.right_diagnoses

    @property
    def first_kind(self) -> str:
        """The injected cause's own kind. The other right ones are as true for some baselines."""
        kinds = [switch.diagnosis for switch in self.case.switches if switch.diagnosis != Kind.NO_CHANGE]
        return self.kind or next(iter(kinds), Kind.NO_CHANGE)

    def stage(self, portal: Portal) -> None:
        visit = portal.lot.visits[-1]
        if self.cause == "batch_retries":
            portal.lot.grant(visit, portal.COUPON, portal.username)
        elif self.cause == "car_not_in":
            portal.lot.visits.remove(visit)


@dataclass(frozen=True)
class Trial:
    incident: Incident
    result: Json
    after_fix: Json | None = None  # The next ticket's result, with the proposed baseline in place.

    @property
    def fix_holds(self) -> bool:
        result = self.after_fix or {}
        return result.get("outcome") == "applied" and result["diagnosis"]["kind"] == Kind.NO_CHANGE

    @property
    def named(self) -> str:
        return str((self.result.get("diagnosis") or {}).get("kind"))

    @property
    def right(self) -> bool:
        return self.named in self.incident.right_kinds

    @property
    def false_proposal(self) -> bool:
        return bool(self.result.get("proposal")) and not any(
            Kind(k).is_change for k in self.incident.right_kinds
        )

    @property
    def owed_proposal(self) -> bool:
        return not self.result.get("proposal") and all(Kind(k).is_change for k in self.incident.right_kinds)

    def __str__(self) -> str:
        right, summary = (
            " or ".join(sorted(self.incident.right_kinds)),
            (self.result.get("diagnosis") or {}).get("summary"),
        )
        return (
            f"{self.incident.name}: {self.named}, truly {right} ({self.result.get('reason_code')}: {summary})"
        )


def incidents_of(part: str, family: str, portal_type: type[Portal], runs: int) -> Iterator[Incident]:
    healthy = Case(family, portal_type)
    if part == "quiet":
        noise = tuple(name for name, switch in portal_type.catalogue().items() if switch.group == "noise")
        yield from [Incident(replace(healthy, switch_names=noise))] * runs
        return
    for case in cases_of(family, portal_type, combinations=0, faults=True):
        if part != "api" or all(s.group != "change" or s.name in _API_CHANGES for s in case.switches):
            yield Incident(case)
    yield Incident(healthy, "ordinary_batch_error", Kind.NO_CHANGE, _ORDINARY_ERROR)
    yield Incident(healthy, "batch_retries", Kind.BATCH_FAULT, "등록 실패: 이미 적용된 할인입니다")
    yield Incident(healthy, "batch_crashes", Kind.BATCH_FAULT, "NameError: name 'coupon_id' is not defined")
    yield Incident(healthy, "car_not_in", Kind.BUSINESS_RULE)
    yield Incident(healthy, "own_crash", Kind.AGENT_FAULT)


def run_family(part: str, incidents: Sequence[Incident]) -> list[Trial]:
    """Each incident is a vendor of its own, so that none learns from another."""
    with Workspace() as workspace, ExitStack() as stack:
        portals = [stack.enter_context(each.case.portal()) for each in incidents]
        tickets = [
            ticket(f"T-{n}", f"case-{n}", _SITE, PLATE, portal.COUPON, error=each.error)
            for n, (each, portal) in enumerate(zip(incidents, portals, strict=True))
        ]
        try:
            with incidents[0].case.portal_type() as healthy:
                workspace.add(
                    "captured", _SITE, healthy, api_baseline(healthy, "", _SITE) if part == "api" else None
                )
                captured = workspace.capture("captured", _SITE)
            for incident, each, portal in zip(incidents, tickets, portals, strict=True):
                incident.stage(portal)
                workspace.add(each["vendor"], _SITE, portal, captured)
            crashing = [t for t, each in zip(tickets, incidents, strict=True) if each.cause == "own_crash"]
            results = workspace.recover(
                [t for t in tickets if t not in crashing], timeout=120 + 60 * len(tickets)
            )
            later = _after_fixes(workspace, list(zip(tickets, portals, strict=True)), results)
            if crashing:
                results += _with_own_crash(workspace, crashing)
        except ProductError as error:
            # A family that cannot be run counts against parkmend instead of ending the benchmark.
            print(error, file=sys.stderr)
            results, later = [], {}
    by_id = {result["ticket_id"]: result for result in results}
    return [
        Trial(each, by_id.get(t["ticket_id"], {}), later.get(t["vendor"]))
        for each, t in zip(incidents, tickets, strict=True)
    ]


def _after_fixes(workspace: Workspace, cases: Sequence[tuple[Json, Portal]], results: Sequence[Json]) -> Json:
    """Puts each recovered ticket's proposal in place, and gives the next tickets' results by vendor."""
    folders = {each["ticket_id"]: each["proposal"] for each in results if each["outcome"] == "applied"}
    tickets = []
    for first, portal in cases:
        if folder := folders.get(first["ticket_id"]):
            shutil.copy(Path(folder) / f"{first['vendor']}.json", workspace.baselines)
            portal.lot.park(_NEXT_PLATE)
            tickets.append(first | {"ticket_id": f"{first['ticket_id']}0000", "plate": _NEXT_PLATE})
    later = workspace.recover(tickets, timeout=120 + 60 * len(tickets)) if tickets else []
    return {each["vendor"]: result for each, result in zip(tickets, later, strict=True)}


def _with_own_crash(workspace: Workspace, tickets: Sequence[Json]) -> list[Json]:
    """Runs parkmend with a bug planted in its discount step."""
    (workspace.root / "sitecustomize.py").write_text(
        "import domain.history\ndomain.history.claim_rows = None\n"
    )
    workspace.env["PYTHONPATH"] += f"{os.pathsep}{workspace.root}"
    return workspace.recover(tickets)


def summarise(trials: Sequence[Trial], *, blind: bool) -> Json:
    """Shares are [count, out of]. In the matrix, a right answer stands in its own row."""
    text: Callable[[Trial], str] = (lambda _: "(not shown)") if blind else str
    fixed = [trial for trial in trials if trial.after_fix]
    matrix: dict[str, Counter[str]] = {kind: Counter() for kind in Kind}
    for trial in trials:
        matrix[trial.named if trial.right else trial.incident.first_kind][trial.named] += 1
    return {
        "right": [sum(trial.right for trial in trials), len(trials)],
        "right_by_first_kind": [
            sum(trial.named == trial.incident.first_kind for trial in trials),
            len(trials),
        ],
        "fixes_that_hold": [sum(trial.fix_holds for trial in fixed), len(fixed)],
        "fixes_that_fail": [text(replace(t, result=t.after_fix or {})) for t in fixed if not t.fix_holds],
        "matrix": matrix,
        "misses": [text(trial) for trial in trials if not trial.right],
        "false_proposals": [text(trial) for trial in trials if trial.false_proposal],
        "changes_with_no_proposal": [text(trial) for trial in trials if trial.owed_proposal],
    }


def print_summary(part: str, summary: Json) -> None:
    (right, total), (first, _) = summary["right"], summary["right_by_first_kind"]
    print(f"\n{part}: {right}/{total} right ({right / total:.1%}); {first} by the cause's first kind alone")
    print(f"{'truth, and named':18}" + "".join(f"{kind[:8]:>9}" for kind in Kind))
    for truth, named in summary["matrix"].items():
        print(f"{truth:18}" + "".join(f"{named[kind] or '.':>9}" for kind in Kind))
    print(
        "proposed fixes after which the next ticket is no_change: {}/{}".format(*summary["fixes_that_hold"])
    )
    for heading in ("misses", "false_proposals", "changes_with_no_proposal", "fixes_that_fail"):
        print(f"{heading.replace('_', ' ')}: {len(summary[heading])}")
        for line in summary[heading]:
            print(f"  {line}")


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description="Diagnosis of injected causes, with no model.")
    parser.add_argument("--part", action="append", choices=_PARTS, help="default: all; may be repeated")
    parser.add_argument("--family", action="append", help="only this family; may be repeated")
    parser.add_argument("--switch", action="append", help="only this switch or cause; may be repeated")
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args(arguments)
    trials: dict[str, list[Trial]] = {}
    for part in options.part or _PARTS:
        families = importlib.import_module(_PARTS[part]).FAMILIES
        for family, portal_type in families.items():
            if (options.family and family not in options.family) or (
                part == "api" and portal_type not in API_CALLS
            ):
                continue
            incidents = [
                each
                for each in incidents_of(part, family, portal_type, -(-_QUIET_RUNS // len(families)))
                if not options.switch or each.name.partition(": ")[2] in options.switch
            ]
            if incidents:
                print(f"{part}, {family}: {len(incidents)} incidents", file=sys.stderr)
                trials.setdefault(part, []).extend(run_family(part, incidents))
    if not trials:
        print("No incident matches that family and switch.", file=sys.stderr)
        return 2
    # Whoever reads the untuned part's misses has begun to tune to it.
    summaries = {part: summarise(each, blind=part == "untuned") for part, each in trials.items()}
    if options.json:
        print(json.dumps(summaries, ensure_ascii=False))
    else:
        for part, summary in summaries.items():
            print_summary(part, summary)
    return 1 if any(summary["false_proposals"] for summary in summaries.values()) else 0


if __name__ == "__main__":
    sys.exit(main())
