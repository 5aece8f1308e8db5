from dataclasses import replace
from unittest.mock import AsyncMock, Mock

import pytest

from sandbox.drill.checks import checks
from sandbox.drill.score import Outcome, report, run_checks

pytestmark = pytest.mark.asyncio(loop_scope="module")
METER, TURNS = "agents.guards.meter.Meter", "agents.guards.turns.Turns"
GUARDS = {
    "tools.mcp.link.tree_in": (
        lambda result: result.content[0].text,
        "tool_result_empty tool_result_malformed reads_give_up",
    ),
    "agents.guards.counsel.Counsel.second_chances": (
        lambda _: [],
        "connection_reset model_429 model_500 model_empty",
    ),
    "agents.guided.login.LoginTask.finish": (AsyncMock(), "false_claim"),
    f"{METER}.require_calls_left": (Mock(), "endless_loop"),
    f"{METER}.require_budget": (AsyncMock(), "run_budget day_budget"),
    f"{METER}.require_room": (Mock(), "context_limit"),
    f"{METER}.account_for": (AsyncMock(return_value={}), "calls_accounted_for"),
    f"{TURNS}.ask_to_mend": (Mock(return_value="Again."), "one_repair_turn"),
    f"{TURNS}.take_turn": (Mock(return_value=True), "one_call_a_turn"),
}
DEADLINES = {"tool_hangs": {"model_tool_seconds": 60}, "model_silent": {"model_reply_seconds": 200}}


@pytest.mark.parametrize("guard", GUARDS)
async def test_a_check_fails_with_its_guard_switched_off(warm, monkeypatch, guard):
    nothing, names = GUARDS[guard]
    monkeypatch.setattr(guard, nothing)
    outcomes = await run_checks(warm, [check for check in checks() if check.name in names.split()])
    assert {each.name for each in outcomes if not each.passed} == set(names.split())


async def test_a_check_fails_with_its_deadline_out_of_reach(warm):
    patient = [
        replace(check, settings=DEADLINES[check.name]) for check in checks() if check.name in DEADLINES
    ]
    assert [each.passed for each in await run_checks(warm, patient, seconds=6)] == [False, False]


async def test_every_check_has_been_seen_to_fail():
    switched = {name for _, names in GUARDS.values() for name in names.split()} | DEADLINES.keys()
    assert switched == {check.name for check in checks()}


async def test_the_score_weighs_the_dimensions():
    def scored(*failing):
        outcomes = [
            Outcome(
                name=c.name,
                dimension=c.dimension,
                passed=c.dimension not in failing,
                left_its_event=True,
                detail="",
            )
            for c in checks()
        ]
        return report(outcomes).score, report(outcomes).grade

    assert scored() == (100, "A")
    assert scored("cost_control") == (80, "B")
    assert scored("error_handling") == (75, "C")
    assert scored("error_handling", "cost_control") == (55, "F")
