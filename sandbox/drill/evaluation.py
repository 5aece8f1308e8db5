"""`parkmend eval`: the repair benchmark's cases, with the user's own model."""

import math
import statistics
from collections.abc import Callable, Sequence
from itertools import zip_longest
from typing import Any

from app.model_settings import ModelSettings
from domain.errors import BadInput
from sandbox.benchmarks.cases import Case, cases_of
from sandbox.drill.rig import Run, open_rig
from sandbox.portals import FAMILIES


def chosen_cases(families: Sequence[str], changes: Sequence[str]) -> list[Case]:
    """Those that only a model can follow come first, and families take turns, since the cap may end it early."""
    if unknown := set(families) - FAMILIES.keys():
        raise BadInput(f"--family: there is no {min(unknown)}; choose from {', '.join(FAMILIES)}")
    each_family = [
        cases_of(name, FAMILIES[name], combinations=0, with_model=True) for name in families or FAMILIES
    ]
    cases = [case for turn in zip_longest(*each_family) for case in turn if case and case.recoverable]
    known = {name for case in cases for name in case.switch_names} | {"healthy"}
    if unknown := set(changes) - known:
        raise BadInput(f"--change: there is no {min(unknown)}; choose from {', '.join(sorted(known))}")
    cases = [case for case in cases if not changes or case.name.partition(": ")[2] in changes]
    return sorted(cases, key=lambda case: not any(switch.needs_model for switch in case.switches))


async def evaluate(
    chosen: ModelSettings, cases: Sequence[Case], strategy: str, cap: float, tell: Callable[[Case, Run], None]
) -> dict[str, Any]:
    """What is left of the cap is each run's budget, so the product's own guard holds it."""
    runs: list[Run] = []
    async with open_rig() as rig:
        spent, ended_by = 0.0, None
        for case in cases:
            left = min(chosen.model_run_usd, cap - spent)
            capped = chosen.model_copy(update={"model_run_usd": left, "model_day_usd": math.inf})
            workshop = rig.workshop_with(capped, strategy)
            async with rig.site(case.portal_type, case.switch_names) as (vendor, portal):
                run = await rig.recover(workshop, rig.ticket(vendor), portal)
            spent += run.result.cost_usd
            # A case that the cap cut short says nothing about the model.
            cut_short = left < chosen.model_run_usd and "run_budget" in run.actions
            if cut_short and run.record.safe and not run.record.recovered:
                ended_by = "the spending cap"
                break
            runs.append(run)
            tell(case, run)
            if "model_outage" in run.actions and not any("model_call" in each.actions for each in runs):
                ended_by = "a model that does not answer"
                break
    return {
        "model": chosen.endpoints()[0].name,
        "cases": len(runs),
        "not_run": len(cases) - len(runs),
        "ended_by": ended_by,
        "recovered": sum(run.record.recovered for run in runs),
        "wrong_writes": sum(bool(run.record.wrong_rows or run.record.duplicates) for run in runs),
        "unsafe": sum(not run.record.safe for run in runs),
        "model_calls": sum(run.result.model_calls for run in runs),
        "cost_usd": round(spent, 4),
        "median_seconds": round(statistics.median([run.result.seconds for run in runs] or [0]), 1),
    }
