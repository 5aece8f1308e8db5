"""A vendor's change, put together from the parts that tickets and patrols saw at its sites."""

import hashlib
from collections.abc import Iterable
from typing import Self

from pydantic import BaseModel

from baselines.recorded import Script
from baselines.renames import Move
from baselines.schema import Baseline
from domain.diagnosis import STEPS, Difference, Step


class Repair(BaseModel):
    """How one step goes now, at the sites where it departs from the baseline in this same way."""

    step: Step
    sites: list[str]
    base: str  # Names the step as the baseline had it.
    differences: list[Difference]
    script: Script | None = None  # None when the calls of an API baseline moved.
    moves: list[Move] = []
    finished: bool = False  # The step was walked to its end. Of API calls: they were replayed as moved.
    written: bool = False  # A ticket was applied through it, and a fresh read showed that.

    def includes(self, other: "Repair") -> bool:
        """One walk can see less than another: a list is skipped, a notice stays shut, a patrol stops early."""
        return self.base == other.base and set(other.differences) <= set(self.differences)


class Loss(BaseModel):
    """Something that the baseline names, that is gone, and that only a person may replace."""

    difference: Difference
    sites: list[str]


class Outdated(BaseModel):
    """A call of the batch that the site has left behind."""

    difference: Difference
    move: Move


class Change(BaseModel):
    repairs: list[Repair] = []
    losses: list[Loss] = []
    outdated: list[Outdated] = []
    unchanged: dict[Step, list[str]] = {}  # Sites at which the baseline's step has replayed meanwhile.
    seen_at: list[str] = []

    def __bool__(self) -> bool:
        return bool(self.repairs or self.losses or self.outdated)

    @property
    def differences(self) -> list[Difference]:
        found = [each for repair in self.repairs for each in repair.differences]
        found += [each.difference for each in self.losses] + [each.difference for each in self.outdated]
        return sorted(dict.fromkeys(found), key=lambda each: STEPS.index(each.step))

    @property
    def marks(self) -> frozenset[str]:
        """Short names of its differences. What stands in place of a lost thing is no part of its name."""
        lost = {loss.difference for loss in self.losses}
        return frozenset(_digest(f"{d.subject} {'' if d in lost else d.after}") for d in self.differences)

    @property
    def moves(self) -> list[Move]:
        return [move for repair in self.repairs for move in repair.moves] + [
            each.move for each in self.outdated
        ]

    @property
    def unrepaired(self) -> list[Loss]:
        """A broken call is no loss once its successor has been replayed."""
        mended = {str(old) for repair in self.repairs if repair.finished for old, _ in repair.moves}
        return [loss for loss in self.losses if loss.difference.before not in mended]

    def without(self, other: "Change") -> Self:
        """The parts that the other change does not hold, at any site."""
        # What is on offer in place of a lost thing can differ from one look to the next.
        lost = {loss.difference.subject for loss in other.losses}
        known = {each.difference for each in other.outdated}
        return self.model_copy(
            update={
                "repairs": [r for r in self.repairs if not any(each.includes(r) for each in other.repairs)],
                "losses": [loss for loss in self.losses if loss.difference.subject not in lost],
                "outdated": [each for each in self.outdated if each.difference not in known],
            }
        )

    def within(self, other: "Change") -> Self:
        """The parts that the other change holds too."""
        return self.without(self.without(other))

    def add(self, new: "Change") -> None:
        for repair in new.repairs:
            for site in repair.sites:
                self._add_repair(repair.model_copy(update={"sites": [site]}))
        for loss in new.losses:
            subject = loss.difference.subject
            if known := next((each for each in self.losses if each.difference.subject == subject), None):
                known.sites = _joined(known.sites, loss.sites)
            else:
                self.losses.append(loss.model_copy(deep=True))
        self.outdated = self.outdated + new.without(self).outdated
        self.seen_at = _joined(self.seen_at, new.seen_at)

    def note_unchanged(self, site: str, steps: Iterable[Step]) -> None:
        """A site that has shown the change keeps its place, so one that serves both forms moves nothing."""
        for step in steps:
            changed = [each for repair in self.repairs if repair.step == step for each in repair.sites]
            if changed and site not in changed:
                self.unchanged[step] = _joined(self.unchanged.get(step, []), [site])

    def _add_repair(self, new: Repair) -> None:
        [site] = new.sites
        fitting = [each for each in self.repairs if each.step == new.step and each.includes(new)]
        known = next((each for each in fitting if site in each.sites), next(iter(fitting), None))
        if known is None:
            known = new
            self.repairs.append(new)
        elif new.includes(known) and (new.finished, new.written) > (known.finished, known.written):
            known.script, known.finished, known.written = new.script, new.finished, new.written
        for other in self.repairs:
            if (
                other is not known
                and other.step == new.step
                and (other.script is None) == (new.script is None)
            ):
                absorbed = other.sites if known.includes(other) else []
                known.sites = _joined(known.sites, absorbed)
                other.sites = [each for each in other.sites if each != site and each not in absorbed]
        known.sites = _joined(known.sites, [site])
        self.repairs = [repair for repair in self.repairs if repair.sites]
        if site in self.unchanged.get(new.step, []):
            self.unchanged[new.step].remove(site)
        if new.finished and new.script:
            self._forget_lost_controls(site, new.step)

    def _forget_lost_controls(self, site: str, step: Step) -> None:
        for loss in self.losses:
            if loss.difference.step == step and loss.difference.kind == "page_changed":
                loss.sites = [each for each in loss.sites if each != site]
        self.losses = [loss for loss in self.losses if loss.sites]


def base_of(baseline: Baseline, site: str, step: Step) -> str:
    """Names the step as a person wrote it."""
    return _digest(baseline.script(site, step).model_dump_json(exclude={"recording"}, exclude_defaults=True))


def api_base_of(baseline: Baseline, step: Step) -> str:
    return _digest(
        baseline.api.model_dump_json(include={str(step)}, exclude_defaults=True) if baseline.api else ""
    )


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def _joined(sites: list[str], more: list[str]) -> list[str]:
    return sorted({*sites, *more})
