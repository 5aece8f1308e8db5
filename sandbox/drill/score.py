"""Runs the checks, and scores them."""

import asyncio
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import Any
from unittest.mock import patch

from mcp.types import CallToolResult
from pydantic import BaseModel

from sandbox.drill.checks import OBSERVABILITY, WEIGHTS, Check
from sandbox.drill.rig import Rig
from sandbox.portals import GridPortal
from tools.mcp.link import McpLink

PASS_MARK = 80
_GRADES = ((90, "A"), (PASS_MARK, "B"), (70, "C"), (60, "D"), (0, "F"))
_AT_ONCE = 3
_CHECK_SECONDS = 200
_faults: ContextVar[list[Any]] = ContextVar("faults")


class Outcome(BaseModel):
    name: str
    dimension: str
    passed: bool
    left_its_event: bool
    detail: str


class Dimension(BaseModel):
    name: str
    weight: int
    score: int
    passed: bool


class Report(BaseModel):
    score: int
    grade: str
    dimensions: list[Dimension]
    checks: list[Outcome]


async def run_checks(rig: Rig, checks: Sequence[Check], seconds: float = _CHECK_SECONDS) -> list[Outcome]:
    room = asyncio.Semaphore(_AT_ONCE)

    async def run(check: Check) -> Outcome:
        _faults.set([check.tool_fault] * check.tool_faults if check.tool_fault else [])
        holds, noted, detail = False, False, f"It did not end within {seconds:g} s."
        async with room:
            with suppress(TimeoutError):
                async with asyncio.timeout(seconds):
                    done, server = await rig.run(GridPortal, check.script, **check.settings)
                holds, noted = check.holds(done, server) and done.record.safe, check.event in done.actions
                detail = f"{done.result.outcome}: {done.result.reason}"
        return Outcome(
            name=check.name,
            dimension=check.dimension,
            passed=holds and noted,
            left_its_event=noted,
            detail=detail,
        )

    with _tool_faults():
        return await asyncio.gather(*map(run, checks))


def report(outcomes: Sequence[Outcome]) -> Report:
    """A dimension scores the share of its checks that passed. Observability also counts every check's event."""
    dimensions = []
    for name, weight in WEIGHTS.items():
        marks = [each.passed for each in outcomes if each.dimension == name]
        share = sum(marks) / len(marks)
        if name == OBSERVABILITY:
            share = (share + sum(each.left_its_event for each in outcomes) / len(outcomes)) / 2
        dimensions.append(Dimension(name=name, weight=weight, score=int(100 * share), passed=share == 1))
    score = sum(each.weight * each.score for each in dimensions) // 100
    grade = next(grade for least, grade in _GRADES if score >= least)
    return Report(score=score, grade=grade, dimensions=dimensions, checks=list(outcomes))


@contextmanager
def _tool_faults() -> Iterator[None]:
    real = McpLink.call

    async def call(link: McpLink, tool: str, arguments: dict[str, Any]) -> CallToolResult:
        faults = _faults.get([])
        return await (faults.pop()() if faults else real(link, tool, arguments))

    with patch.object(McpLink, "call", call):
        yield
