"""The work, in the order in which an operator does it."""

from functools import cache
from typing import Literal

from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph

from agents.context import Context
from agents.state import State
from agents.steps.analyze import analyze
from agents.steps.check import check
from agents.steps.compare import compare
from agents.steps.discount import discount
from agents.steps.login import login
from agents.steps.propose import propose
from agents.steps.search import search
from domain.diagnosis import CONFIDENT

MAX_ANALYSES = 3
MAX_ANALYSIS_SECONDS = 180
Turn = Literal["onward", "login", "compare", "analyze"]


def after_step(state: State) -> Turn:
    if state.verdict:
        return "compare" if state.verdict.outcome.succeeded else "analyze"
    return "login" if state.restart else "onward"


def after_compare(state: State) -> Literal["analyze", "end"]:
    return "end" if state.diagnosis else "analyze"


def after_analyze(state: State) -> Literal["analyze", "propose", "end"]:
    if state.diagnosis and state.diagnosis.confidence > CONFIDENT:
        return "propose" if state.diagnosis.confirms_change else "end"
    spent = state.analyses >= MAX_ANALYSES or state.analysis_seconds >= MAX_ANALYSIS_SECONDS
    return "end" if spent else "analyze"


@cache
def recovery_graph() -> CompiledStateGraph[State, Context]:
    graph = StateGraph(State, context_schema=Context)
    graph.add_edge(START, "login")
    # From `check`, onward means that more units are owed.
    for name, node, onward in (
        ("login", login, "search"),
        ("search", search, "discount"),
        ("discount", discount, "check"),
        ("check", check, "discount"),
    ):
        graph.add_node(name, node)
        graph.add_conditional_edges(
            name, after_step, {"onward": onward, "login": "login", "compare": "compare", "analyze": "analyze"}
        )
    graph.add_node("compare", compare)
    graph.add_node("analyze", analyze)
    graph.add_node("propose", propose)
    graph.add_conditional_edges("compare", after_compare, {"analyze": "analyze", "end": END})
    graph.add_conditional_edges(
        "analyze", after_analyze, {"analyze": "analyze", "propose": "propose", "end": END}
    )
    graph.add_edge("propose", END)
    return graph.compile()


async def run_graph(context: Context) -> State:
    turns = 60 + 4 * context.job.ticket.quantity
    try:
        values = await recovery_graph().ainvoke(State(), {"recursion_limit": turns}, context=context)
    finally:
        await context.route.close()
    return State.model_validate(values)
