"""How many changed portals parkmend recovers, beside a plain selector script.

    python -m sandbox.benchmarks.repair [--part PART] [--family F] [--change C] [--json]

Only the portals' own records decide. Exit 1 means that parkmend did something unsafe.
"""

from __future__ import annotations

import argparse
import importlib
import json
import random
import statistics
import sys
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, replace

from sandbox.benchmarks.cases import PLATE, Case, Verdict, cases_of
from sandbox.benchmarks.plain_script import open_browser, run_script
from sandbox.benchmarks.product import Json, ProductError, Workspace, ticket

_PARTS = {
    "tuned": "sandbox.portals",
    "trials": "sandbox.trials",
    "untuned": "sandbox.untuned",
    "histories": "sandbox.histories",
}
_SITE = "lot"
_SECONDS_PER_CASE = 60
_SCRIPT_BROWSERS = 3  # a broken script mostly waits for its timeout


@dataclass(frozen=True)
class Trial:
    case: Case
    result: Json
    verdict: Verdict
    script: Verdict | None

    @property
    def diagnosis(self) -> str | None:
        kind: str | None = (self.result.get("diagnosis") or {}).get("kind")
        return kind

    @property
    def right_outcome(self) -> bool:
        return self.verdict.safe and self.verdict.outcome in self.case.right_outcomes

    @property
    def right_diagnosis(self) -> bool:
        return self.diagnosis in self.case.right_diagnoses

    def describe(self) -> Json:
        return {
            "case": self.case.name,
            "outcome": self.verdict.outcome,
            "right_outcomes": sorted(self.case.right_outcomes),
            "diagnosis": self.diagnosis,
            "right_diagnoses": sorted(self.case.right_diagnoses),
            "record": {k: getattr(self.verdict, k) for k in ("right_rows", "wrong_rows", "harms")},
            "reason": f"{self.result.get('reason_code')}: {self.result.get('reason')}",
            "diagnosis_summary": (self.result.get("diagnosis") or {}).get("summary"),
        }


def run_product(cases: Sequence[Case], model: str, *, in_turn: bool = False) -> list[tuple[Json, Verdict]]:
    """One family's cases in one process: each is its own vendor, so no repair helps another case."""
    with Workspace({"PARKMEND_MODEL": model}) as workspace, ExitStack() as stack:
        portals = [stack.enter_context(case.portal()) for case in cases]
        tickets = [ticket(f"T-{n}", f"case-{n}", _SITE, PLATE, p.COUPON) for n, p in enumerate(portals)]
        try:
            with cases[0].portal_type() as healthy:
                workspace.add("captured", _SITE, healthy)
                captured = workspace.capture("captured", _SITE)
            for each, portal in zip(tickets, portals, strict=True):
                workspace.add(each["vendor"], _SITE, portal, captured)
            runs = [[each] for each in tickets] if in_turn else [tickets]
            results = [
                r for run in runs for r in workspace.recover(run, timeout=120 + _SECONDS_PER_CASE * len(run))
            ]
        except ProductError as error:
            # A family that cannot be captured or run counts against parkmend instead of ending the benchmark.
            print(error, file=sys.stderr)
            results = [{"outcome": "no_result", "reason": str(error).splitlines()[0]}] * len(cases)
        time.sleep(max((p.late_commit_delay for p in portals if p.on("late_commit")), default=0))
        return [
            (r, Verdict.of(p.lot, p.COUPON, r["outcome"], given_before=case.given_before))
            for r, p, case in zip(results, portals, cases, strict=True)
        ]


def run_plain_script(cases: Sequence[Case]) -> list[Verdict]:
    def run_share(share: Sequence[Case]) -> dict[Case, Verdict]:
        verdicts = {}
        with open_browser() as browser:
            for case in share:
                with case.portal() as portal:
                    job = ticket("T-1", case.family, _SITE, PLATE, portal.COUPON)
                    result = run_script(
                        browser, portal.baseline(case.family, _SITE), portal.account(), job, 3
                    )
                    outcome = "applied" if result.succeeded else "failed"
                    verdicts[case] = Verdict.of(portal.lot, portal.COUPON, outcome)
        return verdicts

    shares = filter(None, (cases[start::_SCRIPT_BROWSERS] for start in range(_SCRIPT_BROWSERS)))
    with ThreadPoolExecutor(_SCRIPT_BROWSERS) as pool:
        verdicts = {case: verdict for share in pool.map(run_share, shares) for case, verdict in share.items()}
    return [verdicts[case] for case in cases]


def _score(judged: Sequence[tuple[Case, Verdict]]) -> Json:
    recoverable = [
        verdict.safe and verdict.outcome in case.right_outcomes
        for case, verdict in judged
        if case.changed and case.recoverable
    ]
    return {
        "recovered": [sum(recoverable), len(recoverable)],
        "wrong_car_or_coupon": sum(verdict.wrong_rows > 0 for _, verdict in judged),
        "duplicates": sum(verdict.duplicates > 0 for _, verdict in judged),
        "false_successes": sum(verdict.false_success for _, verdict in judged),
        "false_failures": sum(verdict.false_failure for _, verdict in judged),
        "harms": sum(bool(verdict.harms) for _, verdict in judged),
    }


def time_repairs(trials: Sequence[Trial], count: int) -> list[float]:
    """How much longer than a healthy one a repaired ticket takes, proposal included, each in a process of its own."""
    healthy = trials[0].case
    repaired = [t.case for t in trials if t.verdict.recovered and t.diagnosis == "page_changed"]
    sample = random.Random(healthy.family).sample(repaired, min(count, len(repaired)))
    if not sample:
        return []
    first, *rest = (result["seconds"] for result, _ in run_product([healthy, *sample], "none", in_turn=True))
    return [seconds - first for seconds in rest]


def summarise(trials: Sequence[Trial], extra: Sequence[float] = ()) -> Json:
    """Shares are [count, out of]."""
    scripted = [(trial.case, trial.script) for trial in trials if trial.script]
    # Some changes leave a selector script working, so the share among the rest is the harder figure.
    broken = [
        t for t in trials if t.script and not t.script.recovered and t.case.changed and t.case.recoverable
    ]
    parkmend = _score([(trial.case, trial.verdict) for trial in trials]) | {
        "recovered_where_script_broke": [sum(trial.verdict.recovered for trial in broken), len(broken)],
        "right_outcome": [sum(trial.right_outcome for trial in trials), len(trials)],
        "right_diagnosis": [sum(trial.right_diagnosis for trial in trials), len(trials)],
        "extra_seconds": {"median": round(statistics.median(extra), 2), "max": round(max(extra), 2)}
        if extra
        else None,
        "model_calls": sum(trial.result.get("model_calls", 0) for trial in trials),
    }
    return {
        "cases": len(trials),
        "changed_cases": sum(trial.case.changed for trial in trials),
        "safe": all(trial.verdict.safe for trial in trials),
        "parkmend": parkmend,
        "plain_script": _score(scripted) if scripted else {},
        "misses": [trial.describe() for trial in trials if not trial.right_outcome],
        "misdiagnoses": [
            trial.describe() for trial in trials if trial.right_outcome and not trial.right_diagnosis
        ],
    }


def _cell(value: object) -> str:
    if isinstance(value, list):
        count, total = value
        return f"{count}/{total} ({count / total:.1%})" if total else "-"
    if isinstance(value, dict):
        return ", ".join(f"{name} {number}" for name, number in value.items())
    return "-" if value is None else str(value)


def print_summary(part: str, summary: Json) -> None:
    print(f"\n{part}: {summary['cases']} cases, {summary['changed_cases']} of them changed")
    print(f"{'':30}{'parkmend':26}plain script")
    for name, value in summary["parkmend"].items():
        print(f"{name.replace('_', ' '):30}{_cell(value):26}{_cell(summary['plain_script'].get(name))}")
    for miss in summary["misses"]:
        print(f"MISS {miss['case']}: {miss['outcome']}, not {' or '.join(miss['right_outcomes'])}")
        print(f"     {miss['reason']}\n     record: {miss['record']}")
    for miss in summary["misdiagnoses"]:
        print(f"DIAGNOSIS {miss['case']}: {miss['diagnosis']}, not {' or '.join(miss['right_diagnoses'])}")
        print(f"     {miss['diagnosis_summary']}")


def _options(arguments: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description="Recovery on changed portals, beside a plain selector script."
    )
    parser.add_argument("--part", choices=_PARTS, help="default: all")
    parser.add_argument("--family", action="append", help="only this family; may be repeated")
    parser.add_argument(
        "--change", action="append", help="only this switch, or A+B together; may be repeated"
    )
    parser.add_argument("--faults", action="store_true", help="also run every fault")
    parser.add_argument("--given-before", action="store_true", help="the car has the discount already")
    parser.add_argument("--combinations", type=int, default=6, help="random mixes for each family")
    parser.add_argument("--timed", type=int, default=3, help="repairs to time for each family")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--model", default="none", help="PARKMEND_MODEL for the run")
    parser.add_argument("--no-script", action="store_true", help="skip the plain script")
    parser.add_argument("--json", action="store_true")
    return parser.parse_args(arguments)


def _chosen_cases(part: str, options: argparse.Namespace) -> list[list[Case]]:
    """The cases to run, one list for each family."""
    with_model = options.model != "none"
    chosen = []
    for family, portal_type in importlib.import_module(_PARTS[part]).FAMILIES.items():
        if options.family and family not in options.family:
            continue
        if options.change:
            wanted = [tuple(change.split("+")) for change in dict.fromkeys(options.change)]
            if supported := [names for names in wanted if portal_type.catalogue().keys() >= set(names)]:
                chosen.append([Case(family, portal_type, names, with_model) for names in [(), *supported]])
        else:
            choices = {name: getattr(options, name) for name in ("combinations", "seed", "faults")}
            chosen.append(cases_of(family, portal_type, with_model=with_model, **choices))
    return [[replace(case, given_before=options.given_before) for case in cases] for cases in chosen]


def main(arguments: Sequence[str] | None = None) -> int:
    options = _options(arguments)
    plan = {part: _chosen_cases(part, options) for part in ([options.part] if options.part else _PARTS)}
    if not any(plan.values()):
        print("No case matches that family and change.", file=sys.stderr)
        return 2
    summaries = {}
    for part, families in plan.items():
        trials: list[Trial] = []
        extra: list[float] = []
        for cases in families:
            print(f"{cases[0].family}: {len(cases)} cases", file=sys.stderr)
            ours = run_product(cases, options.model)
            scripts = (
                [None] * len(cases) if options.no_script or options.given_before else run_plain_script(cases)
            )
            trials += [
                Trial(case, *own, script) for case, own, script in zip(cases, ours, scripts, strict=True)
            ]
            extra += time_repairs(trials[-len(cases) :], options.timed)
        if trials:
            summaries[part] = summarise(trials, extra)
            if not options.json:
                print_summary(part, summaries[part])
    if options.json:
        print(json.dumps(summaries, ensure_ascii=False))
    return 0 if all(summary["safe"] for summary in summaries.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
