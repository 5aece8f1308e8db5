"""`parkmend baseline check`: what can be told of a baseline without visiting its site."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from baselines.actions import TICKET_VALUES
from baselines.files import load_baseline
from baselines.schema import Baseline
from domain.diagnosis import STEPS
from domain.errors import BadInput
from tools.recording.values import TODO


@dataclass
class Verdict:
    path: Path
    baseline: Baseline | None = None
    faults: list[str] = field(default_factory=list)  # Tickets would fail.
    advice: list[str] = field(default_factory=list)


def baseline_files(folder: Path, names: list[str]) -> list[Path]:
    """A name is a vendor or a file. With none, it is every baseline in the folder."""
    if names:
        return [Path(name) if name.endswith(".json") else folder / f"{name}.json" for name in names]
    if not (paths := sorted(folder.glob("*.json"))):
        raise BadInput(
            f"{folder}: holds no baseline; set PARKMEND_BASELINES, or run `parkmend baseline record`"
        )
    return paths


def check_file(path: Path) -> Verdict:
    try:
        baseline = load_baseline(path)
    except BadInput as error:
        return Verdict(path, faults=[str(error).removeprefix(f"{path}: ")])
    written = baseline.model_dump(exclude_defaults=True, exclude={"hints", "recorded", "recorded_api"})
    faults = [f"{place}: still says {TODO}; fill it in" for place in unfinished(written)]
    if not baseline.sites:
        faults.append("sites: empty; add one")
    bare = [site for site in baseline.sites if not baseline.coupons_of(site)]
    faults += [f"sites.{site}.coupons: empty; map the tickets' coupons to the site's labels" for site in bare]
    return Verdict(path, baseline, faults, list(_advice(baseline)))


def unfinished(part: Any, place: str = "") -> Iterator[str]:
    if isinstance(part, dict):
        for key, inner in part.items():
            yield from unfinished(inner, f"{place}.{key}".removeprefix("."))
    elif isinstance(part, list):
        for index, inner in enumerate(part):
            yield from unfinished(inner, f"{place}[{index}]")
    elif isinstance(part, str) and TODO in part.split("/"):
        yield place


def account_fields(baseline: Baseline, site: str) -> list[str]:
    """The values that only the site's account can give, the usual two first."""
    names = baseline.api.account_fields(site) if baseline.api and baseline.system_type == "api" else set()
    names |= {
        name for step in STEPS for action in baseline.script(site, step).actions for name in action.values
    }
    return sorted(names - TICKET_VALUES, key=lambda name: (name != "username", name != "password", name))


def _advice(baseline: Baseline) -> Iterator[str]:
    if baseline.system_type == "api":
        captured = bool(baseline.recorded_api)
    else:
        captured = all(baseline.script(site, "discount").recording.calls for site in baseline.sites)
    if not captured:
        yield f"not captured, so it can hardly be repaired; run `parkmend baseline capture {baseline.vendor}`"
    if baseline.steps and baseline.steps.check and not baseline.steps.check.ours:
        yield 'steps.check has no "ours", so another store\'s discount would count as ours'
