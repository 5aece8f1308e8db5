"""Guards that no practice portal reaches, since an earlier one fires first. Nothing is sent here."""

import asyncio
from contextlib import asynccontextmanager
from time import monotonic
from urllib.parse import urlencode

import pytest

from agents.context import Context
from agents.graph import run_graph
from agents.route import Route
from agents.scratch_ledger import ScratchLedger
from baselines.recorded import Recording
from baselines.schema import Baseline
from domain.account import Account
from domain.ticket import Ticket
from tests.browser.booth import PASSWORD, PLATE, STEPS, USER
from tools.calls import Call
from tools.gate import Gate, Passage
from tools.job import Job, Mode


@pytest.fixture
def job():
    site = {"url": "http://127.0.0.1:1/", "coupons": {"day": "종일권"}}
    baseline = Baseline.model_validate({"vendor": "acme", "sites": {"lot": site}, "steps": STEPS})
    ticket = Ticket(ticket_id="T-1", vendor="acme", site="lot", plate=PLATE, coupon="day")
    account = Account("acme/lot", {"username": USER, "password": PASSWORD})
    return Job(ticket, baseline, account, baseline.coupons_of("lot")["day"], Mode.RECOVER)


async def test_a_host_that_the_page_loads_from_is_not_given_the_password(job):
    other = "http://localhost:2"
    gate = Gate(job, [Recording(hosts=[other])])

    async def passage(value):
        form = urlencode({"v": value}).encode()
        return (
            await gate.admit(Call("POST", f"{other}/in", form, "application/x-www-form-urlencoded"))
        ).passage

    assert await passage("hello") is not Passage.BLOCKED
    assert await passage(PASSWORD) is Passage.BLOCKED


async def test_an_attempt_that_hangs_ends_at_its_deadline_with_a_result(job):
    @asynccontextmanager
    async def never_opens(job):
        yield await asyncio.Future()

    context = Context(job, Route(job, [never_opens]), ScratchLedger(), deadline=monotonic() + 0.05)
    state = await asyncio.wait_for(run_graph(context), 10)
    assert (state.verdict.outcome, state.verdict.message) == ("waiting", "The attempt ran out of time.")
