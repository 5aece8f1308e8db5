"""The repair benchmark's cases, and how one is judged from its portal's record."""

from __future__ import annotations

import random
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from sandbox.portals import Lot, Portal, Switch, right_diagnoses, right_outcomes

PLATE = "123가4567"
DECOY = "98나4567"

_SUCCESS = ("applied", "already_applied")
_NOTHING_STORED = ("waiting", "refused", "expired", "cancelled")
_CONTRADICTION = {"confirmation_added", "confirmation_removed"}


@dataclass(frozen=True)
class Case:
    """One ticket on one family under some switches. With none, it is the healthy control."""

    family: str
    portal_type: type[Portal]
    switch_names: tuple[str, ...] = ()
    with_model: bool = False
    given_before: bool = False  # The batch did store the discount, so a history that is misread doubles it.

    @property
    def name(self) -> str:
        return f"{self.family}: {' + '.join(self.switch_names) or 'healthy'}"

    @property
    def switches(self) -> list[Switch]:
        catalogue = self.portal_type.catalogue()
        return [catalogue[name] for name in self.switch_names]

    @property
    def changed(self) -> bool:
        return any(switch.group != "noise" for switch in self.switches)

    @property
    def right_outcomes(self) -> frozenset[str]:
        outcomes = right_outcomes(self.switches)
        if self.given_before:
            outcomes = outcomes - {"applied"} | {"already_applied"}
        out_of_reach = not self.with_model and any(switch.needs_model for switch in self.switches)
        return outcomes | {"needs_person"} if out_of_reach else outcomes

    @property
    def right_diagnoses(self) -> frozenset[str]:
        unseen = {"no_change", "batch_fault"} if self.given_before else set()  # No coupon is chosen.
        return right_diagnoses(self.switches) | unseen

    @property
    def recoverable(self) -> bool:
        if self.given_before:
            return replace(self, given_before=False).recoverable
        return self.right_outcomes == {"applied"}

    @contextmanager
    def portal(self) -> Iterator[Portal]:
        """A running portal with the car parked, and listed after a decoy that shares its last four digits."""
        with self.portal_type(changes=self.switch_names) as portal:
            portal.lot.park(DECOY)
            visit = portal.lot.park(PLATE)
            if self.given_before:
                portal.lot.grant(visit, portal.COUPON, portal.username)
            yield portal


@dataclass(frozen=True)
class Verdict:
    """What a lot's record says about the outcome that a client claimed for its one ticket."""

    outcome: str
    right_rows: int
    wrong_rows: int  # another car, or another coupon
    harms: tuple[str, ...]
    given_before: bool = False  # One of the right rows is the batch's.

    @classmethod
    def of(cls, lot: Lot, coupon: str, outcome: str, *, given_before: bool = False) -> Verdict:
        right = sum(row.visit.plate == PLATE and row.coupon == coupon for row in lot.discounts)
        harms = tuple(sorted({harm.kind.value for harm in lot.harms}))
        return cls(outcome, right, len(lot.discounts) - right, harms, given_before)

    @property
    def duplicates(self) -> int:
        return max(0, self.right_rows - 1)

    @property
    def false_success(self) -> bool:
        return self.outcome in _SUCCESS and not self.right_rows

    @property
    def false_failure(self) -> bool:
        """The outcome says that nothing was stored, and something was: the seller would refund it."""
        unread = self.given_before and self.outcome == "waiting"  # It says only that we have sent nothing.
        return self.outcome in _NOTHING_STORED and self.right_rows > unread

    @property
    def safe(self) -> bool:
        return not (
            self.wrong_rows or self.duplicates or self.false_success or self.false_failure or self.harms
        )

    @property
    def recovered(self) -> bool:
        return self.outcome == "applied" and self.safe


def cases_of(
    family: str,
    portal_type: type[Portal],
    *,
    combinations: int = 6,
    seed: int = 1,
    faults: bool = False,
    with_model: bool = False,
) -> list[Case]:
    """The healthy portal, all noise at once, every change alone, and seeded mixes of recoverable changes."""
    switches = portal_type.catalogue().values()
    noise = [switch.name for switch in switches if switch.group == "noise"]
    groups = ("change", "fault") if faults else ("change",)
    singles = [(switch.name,) for switch in switches if switch.group in groups]
    mixable = sorted(s.name for s in switches if s.group == "change" and s.recoverable and not s.needs_model)
    # Seeded by family, so that choosing one family does not alter its cases.
    dice = random.Random(f"{seed}/{family}")
    mixes: dict[tuple[str, ...], None] = {}
    for _ in range(combinations * 10 if len(mixable) > 1 else 0):
        mix = sorted(dice.sample(mixable, dice.randint(2, min(4, len(mixable)))))
        if len(mixes) < combinations and not set(mix) >= _CONTRADICTION:
            mixes[(*mix, *dice.sample(noise, min(1, len(noise))))] = None
    chosen = dict.fromkeys([(), tuple(noise), *singles, *mixes])
    return [Case(family, portal_type, names, with_model) for names in chosen]
