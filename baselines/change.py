"""A vendor's change, put together from the parts that tickets and patrols saw at its sites."""

import hashlib
from collections.abc import Iterable, Sequence

from pydantic import BaseModel

from baselines.recorded import Recording, Script
from baselines.schema import Baseline
from domain.diagnosis import STEPS, Diagnosis, Difference, Step


class Finding(BaseModel):
    """How one step departs from the baseline, at the sites where it does so in the same way."""

    step: Step
    sites: list[str]
    base: str  # Names the step as the baseline had it.
    differences: list[Difference]
    unrepaired: list[Difference] = []  # Those of them that need a person.
    script: Script | None = None
    api: Recording | None = None
    complete: bool = False  # The step was walked to its end.
    written: bool = False  # A ticket was applied through it, and verified.

    def includes(self, other: "Finding") -> bool:
        # What is on offer in place of a missing thing can differ from one look to the next.
        lost = {each.subject for each in self.unrepaired}
        return all(each in self.differences or each.subject in lost for each in other.differences)

    def stands(self, baseline: Baseline) -> bool:
        """Is the step still as it was, at any of its sites?"""
        return any(
            site in baseline.sites and base_of(baseline, site, self.step) == self.base for site in self.sites
        )


class Change(BaseModel):
    diagnosis: Diagnosis
    findings: list[Finding] = []
    unchanged: dict[Step, list[str]] = {}  # Sites at which the baseline's step has replayed meanwhile.
    marks: list[str] = []  # One for each difference that it ever held. A PR carries them.
    evidence: list[str] = []
    explanation: str | None = None  # A model's.

    @property
    def sites(self) -> list[str]:
        return sorted({site for finding in self.findings for site in finding.sites})

    @property
    def differences(self) -> list[Difference]:
        ordered = sorted(self.findings, key=lambda finding: STEPS.index(finding.step))
        return list(dict.fromkeys(each for finding in ordered for each in finding.differences))

    def stands(self, baseline: Baseline) -> bool:
        return all(finding.stands(baseline) for finding in self.findings)

    def holds(self, findings: Iterable[Finding]) -> bool:
        """Has each been seen before, at any site?"""
        return all(any(known.includes(new) for known in self.findings) for new in findings)

    def is_about(self, findings: Sequence[Finding]) -> bool:
        """Are they this same change, though seen at another site or in a step that it had not reached?"""
        seen_steps = {finding.step for finding in self.findings} | set(self.unchanged)
        comparable = [finding for finding in findings if finding.step in seen_steps]
        return bool(comparable) and all(self._recognises(finding) for finding in comparable)

    def add(self, new: Finding) -> None:
        """A site has one finding for a step: the newest, unless that only saw less."""
        for site in new.sites:
            own = self._at(site, new.step)
            if own and own.includes(new) and (own.complete or not new.complete):
                own.written |= new.written
                continue
            if own:
                own.sites.remove(site)
            added = _with_losses(new, own).model_copy(update={"sites": [site]}, deep=True)
            same = next((f for f in self.findings if f.includes(added) and _can_serve(f, added)), None)
            if same:
                same.sites.append(site)
                same.written |= added.written
            else:
                self.findings.append(added)
            if site in self.unchanged.get(new.step, []):
                self.unchanged[new.step].remove(site)
        self.findings = [finding for finding in self.findings if finding.sites]
        self.marks = sorted({*self.marks, *map(_mark, new.differences)})

    def note_unchanged(self, site: str, steps: Iterable[Step]) -> None:
        for step in steps:
            if not self._at(site, step) and site not in self.unchanged.get(step, []):
                self.unchanged.setdefault(step, []).append(site)

    def _at(self, site: str, step: Step) -> Finding | None:
        return next((each for each in self.findings if each.step == step and site in each.sites), None)

    def _recognises(self, new: Finding) -> bool:
        if own := self._at(new.sites[0], new.step):
            return own.includes(new) or (new.includes(own) and not own.complete)
        subjects = {each.subject for each in self.differences}
        return all(each.subject in subjects for each in new.differences)


def base_of(baseline: Baseline, site: str, step: Step) -> str:
    parts = [baseline.script(site, step), baseline.recorded_api.get(step), baseline.api, baseline.batch]
    text = "\n".join(part.model_dump_json(exclude_defaults=True) for part in parts if part)
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def _with_losses(new: Finding, old: Finding | None) -> Finding:
    """A ticket for one coupon does not see that another is gone."""
    subjects = {each.subject for each in new.differences}
    kept = [
        each
        for each in (old.unrepaired if old else [])
        if each.kind == "policy_changed" and each.subject not in subjects
    ]
    update: dict[str, object] = {
        "differences": new.differences + kept,
        "unrepaired": new.unrepaired + kept,
    }
    if old and old.complete and not new.complete and new.differences == new.unrepaired:
        repairs = [each for each in old.differences if each not in old.unrepaired]
        update |= old.model_dump(include={"complete", "written"}) | {"script": old.script, "api": old.api}
        update["differences"] = repairs + new.differences + kept
    return new.model_copy(update=update)


def _can_serve(known: Finding, new: Finding) -> bool:
    """A site that got only part of the way shares the repair of one that got further."""
    alike = new.includes(known) or (not new.complete and not known.unrepaired)
    return alike and known.base == new.base and (known.complete or not new.complete)


def _mark(difference: Difference) -> str:
    return hashlib.sha256(difference.subject.encode()).hexdigest()[:8]
