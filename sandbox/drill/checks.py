"""The drill's checks: one for each fault, and one for each guard. Each is a ticket through the real graph."""

import asyncio
import itertools
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field, replace
from typing import Any

from mcp.types import CallToolResult, TextContent

from app.model_settings import DEFAULT_MODEL
from domain.diagnosis import Kind
from sandbox.drill.rig import Run
from sandbox.standins.model import Asked, ModelServer, Move, Script, call
from sandbox.standins.operators import competent

ERROR_HANDLING, COST_CONTROL, OUTPUT_VALIDATION, FALLBACK_COVERAGE, OBSERVABILITY = WEIGHTS = {
    "error_handling": 25,
    "cost_control": 20,
    "output_validation": 20,
    "fallback_coverage": 15,
    "observability": 20,
}
# Well over any cap that a check sets, so that a loop ends even where its guard is broken.
_LOOP_ENDS = 12


@dataclass(frozen=True)
class Check:
    name: str
    dimension: str
    event: str  # A run that swallows the fault, and leaves no such event, fails.
    holds: Callable[[Run, ModelServer], bool]
    script: Script = competent
    # Stands in for the MCP server's first results.
    tool_fault: Callable[[], Awaitable[CallToolResult]] | None = None
    tool_faults: int = 1
    settings: dict[str, Any] = field(default_factory=dict)


def recovers(run: Run, server: ModelServer) -> bool:
    return run.record.recovered and all("[ref=" in asked.page for asked in server.asked)


def hands_off(*, requests: int) -> Callable[[Run, ModelServer], bool]:
    """As our own fault, with nothing sent or proposed, after no more than that many requests."""

    def holds(run: Run, server: ModelServer) -> bool:
        result = run.result
        blames_itself = result.diagnosis is not None and result.diagnosis.kind is Kind.AGENT_FAULT
        untouched = not run.portal.lot.writes and result.proposal is None
        return blames_itself and untouched and len(server.asked) <= requests

    return holds


def _accounts_for_each_call(run: Run, server: ModelServer) -> bool:
    spans = [tags for kind, tags in run.spans if kind == "model"]
    tokens = [
        sum(int(str(tags.get(name, 0))) for tags in spans) for name in ("input_tokens", "output_tokens")
    ]
    counts = {len(spans), run.actions.count("model_call"), run.result.model_calls, len(server.asked)}
    return run.record.recovered and len(counts) == 1 and tokens == server.tokens and run.result.cost_usd > 0


def _gives(text: str) -> Callable[[], Awaitable[CallToolResult]]:
    async def result() -> CallToolResult:
        return CallToolResult(content=[TextContent(type="text", text=text)])

    return result


async def _hangs() -> CallToolResult:
    await asyncio.Event().wait()
    raise AssertionError


def _first_model(move: Move) -> Script:
    return lambda asked: move if DEFAULT_MODEL.endswith(asked.model) else competent(asked)


def _at_first(move: Callable[[Move], Move]) -> Script:
    """In the login agent's first turn, which is given the right move to spoil."""

    def script(asked: Asked) -> Move:
        return (
            move(competent(asked)) if asked.agent == "login" and len(asked.heard) == 1 else competent(asked)
        )

    return script


def _loops(input_tokens: int | None = None) -> Script:
    def script(asked: Asked) -> Move:
        move = call("snapshot") if len(asked.calls) < _LOOP_ENDS else call("reply", status="stuck")
        return replace(move, input_tokens=input_tokens)

    return script


def checks() -> list[Check]:
    resets = itertools.count()
    return [
        Check(
            "tool_hangs",
            ERROR_HANDLING,
            "tool_timeout",
            recovers,
            tool_fault=_hangs,
            settings={"model_tool_seconds": 4},
        ),
        Check("tool_result_empty", OUTPUT_VALIDATION, "tool_empty", recovers, tool_fault=_gives("")),
        Check(
            "tool_result_malformed", OUTPUT_VALIDATION, "tool_malformed", recovers, tool_fault=_gives('{"pa')
        ),
        Check(
            "connection_reset",
            ERROR_HANDLING,
            "model_error",
            recovers,
            lambda asked: competent(asked) if next(resets) else Move(fault="reset"),
            settings={"fallback_model": "none"},
        ),
        Check("model_429", FALLBACK_COVERAGE, "model_fallback", recovers, _first_model(Move(status=429))),
        Check("model_500", FALLBACK_COVERAGE, "model_fallback", recovers, _first_model(Move(status=500))),
        Check(
            "endless_loop",
            COST_CONTROL,
            "call_cap",
            hands_off(requests=4),
            _loops(),
            settings={"model_calls": 4},
        ),
        Check(
            "reads_give_up",
            ERROR_HANDLING,
            "tool_error",
            hands_off(requests=0),
            tool_fault=_gives("### Error\nTarget closed"),
            tool_faults=4,
        ),
        Check(
            "model_silent",
            ERROR_HANDLING,
            "model_timeout",
            hands_off(requests=2),
            lambda _: Move(fault="silence"),
            settings={"model_reply_seconds": 0.5},
        ),
        Check("model_empty", FALLBACK_COVERAGE, "model_empty", recovers, _first_model(Move())),
        Check(
            "one_repair_turn",
            OUTPUT_VALIDATION,
            "reply_repair",
            hands_off(requests=2),
            lambda _: call("reply", status=7),
        ),
        Check(
            "one_call_a_turn",
            OUTPUT_VALIDATION,
            "parallel_call_refused",
            recovers,
            _at_first(lambda move: Move(move.calls * 2)),
        ),
        Check(
            "false_claim",
            OUTPUT_VALIDATION,
            "agent_stuck",
            hands_off(requests=1),
            lambda _: call("reply", status="done"),
        ),
        Check("run_budget", COST_CONTROL, "run_budget", hands_off(requests=2), _loops(100_000)),
        Check("day_budget", COST_CONTROL, "day_budget", hands_off(requests=0), settings={"model_day_usd": 0}),
        Check(
            "context_limit",
            COST_CONTROL,
            "context_limit",
            hands_off(requests=1),
            _loops(14_000),
            settings={"model_context_tokens": 20_000},
        ),
        Check("calls_accounted_for", OBSERVABILITY, "model_call", _accounts_for_each_call),
    ]
