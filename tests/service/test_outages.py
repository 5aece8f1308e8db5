"""PostgreSQL crashes during work that a worker does only once.

The service is a process here, since a thread of DBOS that waits for the database would outlive the test.
"""

import json
from contextlib import contextmanager

import psycopg
import pytest

from sandbox.benchmarks.deployment import Deployment
from sandbox.standins.programs import wait_for


@pytest.fixture
def service(postgres):
    with Deployment({"PARKMEND_DATABASE_URL": postgres.new_database()}) as service:
        service.add_site("acme", "tower")
        yield service


@contextmanager
def outage(postgres):
    postgres.stop()
    try:
        yield
    finally:
        postgres.start()


def await_log(service, **wanted):
    def logged():
        assert service.processes[0].poll() is None, service.log_file.read_text()[-2000:]
        whole_lines = service.log_file.read_text().split("\n")[:-1]
        return any(json.loads(line).items() >= wanted.items() for line in whole_lines)

    wait_for(logged)


def test_a_service_that_is_starting_goes_on_when_the_database_is_back(service, postgres):
    blocker = psycopg.connect(service.database_url)
    blocker.execute("CREATE SCHEMA dbos")  # Never committed, so the launch of the queue waits for it.
    service.add_worker()
    wait_for(lambda: blocker.execute("SELECT 1 FROM pg_locks WHERE NOT granted").fetchone())
    with outage(postgres):
        blocker.close()
        await_log(service, action="database_unavailable", work="start")
    service.await_start()
    service.post(tickets := service.tickets(1, "acme"))
    assert service.result(tickets[0]["ticket_id"])["outcome"] == "applied"


def test_a_file_mended_during_an_outage_wakes_its_tickets(service, postgres):
    [early] = service.tickets(1, "acme")
    service.start()
    service.post([early | {"site": "annex"}])
    await_log(service, action="attempt_ended", reason_code="unknown_site")
    with outage(postgres):
        service.add_site("acme", "annex").lot.park(early["plate"])
        await_log(service, action="database_unavailable", work="wake_tickets")
    await_log(service, action="attempt_ended", outcome="applied")
    assert service.discounts() == {early["plate"]: 1}
