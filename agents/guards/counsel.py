"""Runs one agent, made fresh, inside all the guards."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from importlib.resources import files
from time import monotonic
from typing import Any

from langchain.agents import create_agent
from langchain.agents.middleware import AgentMiddleware, ModelFallbackMiddleware, ModelRetryMiddleware
from langchain_core.messages import AIMessage, HumanMessage
from langchain_core.tools import StructuredTool
from langgraph.errors import GraphRecursionError

from agents.guards.limits import ModelFault, ModelLimits, Purse
from agents.guards.meter import Meter, NoAnswer
from agents.guards.models import Model
from agents.guards.turns import Reply, Turns
from tools.job import Job

Tool = Callable[..., Awaitable[str]]


class Counsel:
    """The models at one attempt's service."""

    def __init__(self, job: Job, models: Sequence[Model], limits: ModelLimits, purse: Purse) -> None:
        self.job = job
        self.limits = limits
        self._models = models
        self._purse = purse
        self._silent: set[int] = set()
        self._seconds_left = limits.run_seconds

    async def ask(
        self,
        agent: str,
        brief: str,
        reply_type: type[Reply],
        tools: Sequence[Tool] = (),
        is_done: Callable[[], bool] = lambda: False,
    ) -> Reply | None:
        """None if the tools finished the work. Raises `ModelFault`, and whatever a tool raises."""
        job, began = self.job, monotonic()
        turns = Turns(agent, job, reply_type, is_done)
        graph = create_agent(
            self._models[0].chat,
            [*(StructuredTool.from_function(coroutine=tool) for tool in tools), turns.reply_tool()],
            system_prompt=_prompt(agent, "browsing" if tools else "reading"),
            middleware=[turns, *self.second_chances(), self._meter(agent)],
        )
        messages: list[Any] = [HumanMessage(brief)]
        try:
            async with asyncio.timeout(self._seconds_left):
                while not turns.is_over:
                    steps = 2 * self.limits.calls + 4
                    messages = (await graph.ainvoke({"messages": messages}, {"recursion_limit": steps}))[
                        "messages"
                    ]
                    if not turns.is_over and (mend := turns.read_text(messages[-1].text)):
                        # A call that could not be parsed cannot be answered, so it is not replayed.
                        last = messages.pop()
                        messages += [] if isinstance(last, AIMessage) and last.invalid_tool_calls else [last]
                        messages.append(HumanMessage(mend))
        except NoAnswer as last_fault:
            raise ModelFault(
                job, "model_outage", f"No model answered the {agent} agent: {last_fault}."
            ) from None
        except TimeoutError:
            raise ModelFault(job, "agent_timeout", f"The {agent} agent ran out of time.") from None
        except GraphRecursionError:
            raise ModelFault(job, "recursion_limit", f"The {agent} agent went round in circles.") from None
        finally:
            self._seconds_left -= monotonic() - began
        return turns.reply

    def second_chances(self) -> list[AgentMiddleware[Any, Any]]:
        """The fallback is asked at once. If it fails too, both are asked once more after a pause."""
        again: AgentMiddleware[Any, Any] = ModelRetryMiddleware(
            max_retries=1,
            retry_on=lambda error: isinstance(error, NoAnswer) and not error.silent,
            on_failure="error",
        )
        others = [model.chat for model in self._models[1:]]
        return [again, ModelFallbackMiddleware(*others, fallback_on=(NoAnswer,))] if others else [again]

    def _meter(self, agent: str) -> Meter:
        return Meter(agent, self.job, self._models, self.limits, self._purse, self._silent)


def _prompt(*names: str) -> str:
    folder = files("agents") / "prompts"
    return "\n".join((folder / f"{name}.md").read_text(encoding="utf-8") for name in names)
