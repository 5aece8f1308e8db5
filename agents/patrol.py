"""Looks at many sites at once: a map over the sites, and a reducer that only merges."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Annotated, Literal, TypedDict

from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.runtime import Runtime
from langgraph.types import Send
from pydantic import BaseModel, ValidationError

from domain.diagnosis import STEPS, Diagnosis, Difference, Kind, Step


class Payload(BaseModel):
    diagnosis: Diagnosis
    differences: list[Difference] = []
    unseen: list[Step] = list(STEPS)  # Steps that it could not follow to their end, or to the write.
    proposal: str | None = None


class Record(BaseModel):
    """What every site returns, whatever happened to it."""

    agent_id: str
    status: Literal["ok", "error"]
    payload: Payload

    @classmethod
    def error(cls, agent_id: str, kind: Kind, summary: str) -> "Record":
        diagnosis = Diagnosis(kind=kind, confidence=0.75, summary=summary)
        return cls(agent_id=agent_id, status="error", payload=Payload(diagnosis=diagnosis))


Records = dict[str, list[Record]]


def merge(known: Mapping[str, list[Record]], new: Mapping[str, list[Record]]) -> Records:
    """Keyed by site. Two records that disagree are both kept."""
    merged = dict(known)
    for site, records in new.items():
        earlier = merged.get(site, [])
        merged[site] = earlier + [record for record in records if record not in earlier]
    return merged


@dataclass
class Round:
    """What one patrol depends on."""

    look: Callable[[str], Awaitable[object]]  # Gives a site's record, and keeps that site's deadline.
    # A place is refilled as soon as it is free, so a site that hangs holds up one place only.
    places: asyncio.Semaphore
    report: Callable[[Record], None]


class _State(TypedDict):
    sites: list[str]
    records: Annotated[Records, merge]


class _Site(TypedDict):
    site: str


async def _visit(state: _Site, *, runtime: Runtime[Round]) -> dict[str, Records]:
    site = state["site"]
    async with runtime.context.places:
        try:
            record = Record.model_validate(await runtime.context.look(site))
            if record.agent_id != site:
                record = Record.error(site, Kind.AGENT_FAULT, "The look gave another site's record.")
        except TimeoutError:
            record = Record.error(site, Kind.TRANSIENT, "The look at the site ran out of time.")
        except ValidationError:
            record = Record.error(site, Kind.AGENT_FAULT, "The look gave a malformed record.")
        except Exception as error:
            record = Record.error(site, Kind.AGENT_FAULT, f"parkmend itself failed ({type(error).__name__}).")
    runtime.context.report(record)
    return {"records": {site: [record]}}


def _fan_out(state: _State) -> list[Send]:
    return [Send("visit", _Site(site=site)) for site in state["sites"]]


@cache
def patrol_graph() -> CompiledStateGraph[_State, Round]:
    graph = StateGraph(_State, context_schema=Round)
    graph.add_node("visit", _visit, input_schema=_Site)
    graph.add_conditional_edges(START, _fan_out, ["visit"])
    graph.add_edge("visit", END)
    return graph.compile()


async def run_patrol(sites: Sequence[str], context: Round) -> list[Record]:
    """In the order of the sites."""
    state = await patrol_graph().ainvoke(_State(sites=list(sites), records={}), context=context)
    return [record for site in dict.fromkeys(sites) for record in state["records"][site]]
