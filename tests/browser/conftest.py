"""`serve` takes one ticket through the graph's first four steps, in a Chromium that the module's tests share."""

import os
from datetime import UTC, datetime, timedelta

import pytest
import pytest_asyncio

from agents.context import Context
from agents.graph import run_graph
from agents.route import Route
from agents.scratch_ledger import ScratchLedger
from baselines.patch import with_scripts
from baselines.schema import Baseline
from domain.account import Account
from domain.ticket import Ticket
from tests.browser.booth import PASSWORD, PLATE, STEPS, TEST_CAR, USER, Booth
from tools.browser.pool import BrowserPool
from tools.job import Job, Mode


def document_for(booth):
    return {
        "vendor": "acme",
        "sites": {"lot": {"url": booth.url, "coupons": {"day": "종일권"}}},
        "steps": STEPS,
    }


async def walk(pool, document, plate=PLATE, mode=Mode.RECOVER, received_at=None):
    baseline = Baseline.model_validate(document)
    ticket = Ticket(ticket_id="T-1", vendor="acme", site="lot", plate=plate, coupon="day")
    account = Account("acme/lot", {"username": USER, "password": PASSWORD})
    job = Job(ticket, baseline, account, baseline.coupons_of("lot")["day"], mode)
    job.received_at = received_at or datetime.now(UTC)
    context = Context(job, Route(job, [pool.open]), ScratchLedger(), read_pause=timedelta(seconds=0.03))
    return job, (await run_graph(context)).verdict


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def pool():
    pool = BrowserPool(executable=os.environ.get("PARKMEND_BROWSER"), limit=2)
    yield pool
    await pool.close()


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def captured(pool):
    booth = Booth()
    document = document_for(booth)
    job, verdict = await walk(pool, document, TEST_CAR, Mode.CAPTURE)
    booth.close()
    assert verdict.reason == "verified", verdict
    return with_scripts(document, job.baseline, "lot", job.walked)


@pytest.fixture
def booth():
    booth = Booth()
    yield booth
    booth.close()


@pytest.fixture
def elsewhere():
    """Another origin, which the baseline does not name."""
    booth = Booth()
    yield booth
    booth.close()


@pytest.fixture
def serve(pool, captured, booth):
    async def serve(document=captured, **ticket):
        return await walk(pool, document | {"sites": document_for(booth)["sites"]}, **ticket)

    return serve
