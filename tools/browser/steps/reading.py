"""Makes sure that the selected car is ours, and reads its discounts. An empty list has to be proven empty."""

from baselines.actions import Check
from baselines.recorded import Script
from domain.errors import Stop
from domain.history import Row
from domain.outcome import Reason
from tools.browser.screen import PATIENT, THOROUGH
from tools.browser.stage import Stage
from tools.browser.steps import soundness
from tools.browser.steps.absence import Absence
from tools.browser.steps.history_list import HistoryList, Listing
from tools.browser.steps.selected_car import SelectedCar
from tools.browser.trail import CheckTrail
from tools.browser.walk import Walk
from tools.matching.dom import Node
from tools.matching.history import Sought, live_rows


class ReadingWalk(Walk):
    step = "check"
    trail_kind = CheckTrail
    trail: CheckTrail

    def __init__(self, stage: Stage, script: Script, *, heals: bool = True) -> None:
        super().__init__(stage, script, heals=heals)
        self.sought = self._sought()
        self._car = SelectedCar(stage, self.trail)
        self.history = HistoryList(stage, self.trail, self.sought)

    @property
    def check(self) -> Check:
        return self.trail.check

    async def run(self) -> list[Row]:
        # The page that `check.open` leads to need not name the car again.
        named_before = bool(self.left) and await self._car.probe(False) is not None
        await self.perform_all()
        if not named_before or await self._car.by_selector():
            await self._confirm_car()
        await self._outwait_timers()
        if listing := await self.obstacles.seek(self.history.probe, hidden=self.history.hidden):
            return await self.take(listing)
        soundness.require_calls_worked(self.stage, has_our_rows=False)
        soundness.require_no_error(self.stage, None)
        if self.trail.silent_when_empty:
            message = "This site shows nothing for a car with no discount, which looks just like a list that failed."
            raise Stop(Reason.UNCLEAR_HISTORY, message)
        raise self.stage.lost(
            "The page does not show the car's discounts.", f"check.applied {self.check.applied}"
        )

    async def take(self, listing: Listing) -> list[Row]:
        """Code reads the rows, whoever found the list."""
        if rows := await self._rows_of(listing):
            return rows
        further = await Absence(self).look_further(listing)
        return await self._rows_of(further) if further else []

    async def _rows_of(self, listing: Listing) -> list[Row]:
        stage, rows = self.stage, live_rows(listing.rows, self.sought)
        if stage.capturing:
            self.trail.noise += soundness.usual_noise(stage, listing)
            stage.noise |= set(self.trail.noise)
        soundness.require_calls_worked(stage, has_our_rows=bool(rows))
        if not rows:
            soundness.require_no_error(stage, listing)
        stage.history = listing.rows or ([listing.place] if listing.place.parent else [])
        if not listing.replayed:
            await self.history.name(listing)
        if stage.capturing or not listing.replayed:
            await self.history.record(listing)
        return rows

    async def name_car(self, car: Node) -> None:
        await self._car.name(car)

    async def confirm_car_if_shown(self) -> None:
        """For the page on which the search ends, where the baseline may name the car only further on."""
        await self._car.refuse_another()

    async def is_next_in_sight(self) -> bool:
        return (
            await super().is_next_in_sight() if self.left[1:] else await self.history.probe(True) is not None
        )

    async def _confirm_car(self) -> None:
        if car := await self.obstacles.seek(self._car.probe, hidden=self._car.hidden):
            return await self._car.name(car)
        self.stage.raise_if_car_left(self.stage.search_began)
        soundness.require_calls_worked(self.stage, has_our_rows=False)
        await self._car.refuse_another()
        raise self.stage.lost("The page does not show which car is selected.", f"check.car {self.check.car}")

    async def _outwait_timers(self) -> None:
        """A list can be drawn a moment after its car. Timers that prove not to bring it are not waited for again."""
        stage, pending = self.stage, dict(self.stage.screen.timers)
        if not pending:
            return
        early = await self.history.probe(False)
        rows = early.rows if early and live_rows(early.rows, self.sought) else []
        patience = THOROUGH if rows or soundness.has_heard_recorded_calls(stage) else PATIENT
        if due := {key for key, delay in pending.items() if delay <= patience}:
            await stage.screen.look(patience)
            late = await self.history.probe(False)
            if rows and late and [row.key for row in late.rows] == [row.key for row in rows]:
                stage.session.idle_timers |= due

    def _sought(self) -> Sought:
        job, check = self.job, self.check
        label = job.coupon.history or job.coupon.label
        renamed = [each.history for each in job.baseline.coupons_of(job.ticket.site).values() if each.history]
        usual = [word for words in self.trail.labels.values() for word in words]
        usual += self.stage.script("discount").recording.labels.get(job.coupon.label, [])
        return Sought(
            label=label,
            other_labels=[each for each in (*job.other_labels, *renamed) if each != label],
            ours=check.ours and job.fill(check.ours),
            cancelled=check.cancelled,
            plate=job.ticket.plate,
            known=[
                job.ticket.ticket_id,
                *(value for name, value in job.account.fields.items() if name != "password"),
            ],
            usual_words=None if self.stage.capturing else usual,
            now=job.now(),
        )
