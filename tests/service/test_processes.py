"""Small versions of the benchmarks, with real processes."""

import json

import psutil

from sandbox.benchmarks import service_faults, service_load
from sandbox.benchmarks.deployment import Deployment
from sandbox.benchmarks.service import EVERY_STEP, survived
from sandbox.standins.programs import TraceAgent, wait_for
from tests.service.conftest import require


def is_running(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_a_kill_just_after_a_write_loses_and_doubles_nothing():
    figures = service_faults.crashes(12, sites=1, kills=1)
    assert survived(figures), figures


def test_three_workers_outlive_a_kill_and_a_crash_of_postgres(postgres):
    figures = service_faults.crashes(24, sites=4, kills=1, postgres=postgres)
    assert (figures["lost"], figures["doubled"], figures["false_successes"]) == (0, 0, 0)
    # A kill or a crash between a site's mark and its write leaves that ticket to a person.
    assert figures["applied"] + figures["handed_off"] == 24
    assert figures["handed_off"] <= 4


def test_traces_hold_every_step_and_no_secret_or_plate():
    require(TraceAgent.PROGRAM.exists(), "ddapm-test-agent")
    figures = service_load.traces(browser=True)
    assert set(figures["steps"]) >= EVERY_STEP
    assert (figures["traces"], figures["leaks"]) == (1, 0)


def test_a_hanging_vendor_leaves_a_browser_to_others_and_sigterm_leaves_none():
    with Deployment({"PARKMEND_MAX_BROWSERS": "2"}) as service:
        service.add_site("acme", "tower", browser=True)
        baseline = service.workspace.baseline("acme")
        service.workspace.add("dead", "tower", service.portals["acme", "tower"], baseline)
        hanging = [service.add_site("dead", f"site-{number}", browser=True) for number in range(3)]
        for portal in hanging:
            portal.switch("hang")
        service.start()
        service.post(service.tickets(30, "dead"))
        wait_for(lambda: any(portal.lot.requests for portal in hanging))
        service.post(tickets := service.tickets(1, "acme"))
        assert service.result(tickets[0]["ticket_id"])["outcome"] == "applied"
        # The hanging vendor has one browser: each further site that it reached followed an attempt's end.
        reached = sum(bool(portal.lot.requests) for portal in hanging)
        assert reached <= 1 + sum(each["attempts"] for each in service.listed(vendor="dead"))

        for portal in hanging:
            portal.unswitch("hang")
        family = service.family()
        service.processes[0].terminate()
        assert service.processes[0].wait(60) == 0
        wait_for(lambda: not any(map(is_running, family)), 10)
        lines = [json.loads(line) for line in service.log_file.read_text().splitlines()]
    assert len(family) > 2
    assert any(line.get("ticket_id") == tickets[0]["ticket_id"] and line["step"] == "check" for line in lines)
