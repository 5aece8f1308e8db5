"""Any sequence of sales, faults and crashes on one car keeps the first two promises."""

import asyncio
from collections import Counter
from contextlib import ExitStack, suppress

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import Bundle, RuleBasedStateMachine, initialize, invariant, rule

from tests.api.site import PLATE, open_site

FAULTS = ["reply_dropped", "error_after_commit", "false_success", "expire_at_write", "over_limit"]


class OneCar(RuleBasedStateMachine):
    tickets = Bundle("tickets")

    def __init__(self):
        super().__init__()
        self.stack = ExitStack()
        self.site = self.stack.enter_context(open_site("api", "grid"))
        self.visit = self.site.lot.park(PLATE)
        self.quantities = {}
        self.accepted_writes = Counter()
        self.results = {}

    def teardown(self):
        self.stack.close()

    @initialize(target=tickets, has_memo=st.booleans())
    def open_the_lot(self, has_memo):
        if not has_memo:
            self.site.edit(lambda api: api["discount"][-1]["form"].pop("memo"))
        return self.sell(2)

    @rule(target=tickets, quantity=st.integers(1, 2))
    def sell(self, quantity):
        ticket_id = f"T-{len(self.quantities)}"
        self.quantities[ticket_id] = quantity
        return ticket_id

    @rule(ours=st.booleans(), cancelled=st.booleans())
    def someone_else_gives_the_coupon(self, ours, cancelled):
        account = self.site.portal.username if ours else "store0999"
        self.site.lot.grant(self.visit, "day-pass", account, cancelled=cancelled)

    @rule(ticket_id=tickets)
    def attempt(self, ticket_id):
        self._run(ticket_id)

    @rule(ticket_id=tickets, fault=st.sampled_from(FAULTS))
    def attempt_under_a_fault(self, ticket_id, fault):
        self.site.portal.switch(fault)
        self._run(ticket_id)
        self.site.portal.unswitch(fault)

    @rule(ticket_id=tickets)
    def attempt_and_stop_at_the_write(self, ticket_id):
        self._run(ticket_id, stop_at_write=True)

    def _run(self, ticket_id, stop_at_write=False):
        async def run():
            task, loop = asyncio.current_task(), asyncio.get_running_loop()
            if stop_at_write:
                self.site.portal.after_write = lambda _: loop.call_soon_threadsafe(task.cancel)
            return await self.site.recover(ticket_id=ticket_id, quantity=self.quantities[ticket_id])

        earlier, before = self.results.get(ticket_id), len(self.site.lot.writes)
        with suppress(asyncio.CancelledError):
            self.results[ticket_id] = asyncio.run(run())
        self.site.portal.after_write = None
        writes = self.site.lot.writes[before:]
        self.accepted_writes[ticket_id] += sum(bool(write.plate) and not write.refusal for write in writes)
        if earlier and earlier.final:
            assert (writes, self.results[ticket_id].outcome) == ([], earlier.outcome)

    @invariant()
    def no_unit_is_sent_twice(self):
        assert all(count <= self.quantities[ticket_id] for ticket_id, count in self.accepted_writes.items())

    @invariant()
    def every_unit_reported_has_a_row_of_its_own(self):
        assert sum(result.applied_quantity for result in self.results.values()) <= len(self.site.given())

    @invariant()
    def a_success_is_whole_and_a_refusal_stored_nothing(self):
        for ticket_id, result in self.results.items():
            if result.outcome.succeeded:
                assert result.applied_quantity == self.quantities[ticket_id]
            if result.outcome in ("refused", "already_applied"):
                assert self.accepted_writes[ticket_id] == 0


TestOneCar = OneCar.TestCase
TestOneCar.settings = settings(settings.default, max_examples=30, stateful_step_count=10)
