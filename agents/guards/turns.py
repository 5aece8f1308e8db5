"""The form of a model's turns: one tool call each, valid arguments, and one chance to mend a malformed one."""

import json
import re
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any, Generic, TypeVar, cast

from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse, ToolCallRequest
from langchain_core.messages import AIMessage, ToolMessage
from langchain_core.tools import BaseTool, StructuredTool
from langgraph.types import Command
from pydantic import BaseModel, ValidationError

from agents.guards.limits import ModelFault
from domain.errors import explain
from tools.job import Job

Reply = TypeVar("Reply", bound=BaseModel)
_MAX_BRACES = 20


class Turns(AgentMiddleware, Generic[Reply]):
    def __init__(self, agent: str, job: Job, reply_type: type[Reply], is_done: Callable[[], bool]) -> None:
        self._agent, self._job, self._reply_type, self._is_done = agent, job, reply_type, is_done
        self._calls_this_turn = 0
        self._mending = False
        self.reply: Reply | None = None

    @property
    def is_over(self) -> bool:
        return self.reply is not None or self._is_done()

    def reply_tool(self) -> BaseTool:
        async def reply(**fields: Any) -> str:
            self.reply = self._reply_type(**fields)
            return "Noted."

        return StructuredTool.from_function(
            coroutine=reply, description=self._reply_type.__doc__, args_schema=self._reply_type
        )

    async def awrap_model_call(
        self, request: ModelRequest, handler: Callable[[ModelRequest], Awaitable[ModelResponse]]
    ) -> ModelResponse | AIMessage:
        if self.is_over:
            return AIMessage("")  # Code has seen the end, and the model need not be paid to say so.
        self._calls_this_turn = 0
        return await handler(request.override(tool_choice="any"))

    async def awrap_tool_call(
        self,
        request: ToolCallRequest,
        handler: Callable[[ToolCallRequest], Awaitable[ToolMessage | Command[Any]]],
    ) -> ToolMessage | Command[Any]:
        call = request.tool_call

        def answer(text: str) -> ToolMessage:
            return ToolMessage(text, tool_call_id=call["id"] or "", name=call["name"], status="error")

        if not self.take_turn():
            return answer("Not done: make one call a turn, since each one changes the page.")
        if request.tool is None:
            return answer(self.ask_to_mend("there is no such tool"))
        try:
            cast(type[BaseModel], request.tool.args_schema).model_validate(call["args"])
        except ValidationError as error:
            return answer(self.ask_to_mend(explain(error)))
        self._mending = False
        return await handler(request)

    def take_turn(self) -> bool:
        """The calls of one turn would run at the same time."""
        self._calls_this_turn += 1
        if self._calls_this_turn == 2:
            self._job.note("parallel_call_refused")
        return self._calls_this_turn == 1

    def read_text(self, text: str) -> str | None:
        """For a turn with no call: a reply as JSON, in fences or chatter, will do. Otherwise, what to mend."""
        faults = "it calls no tool"
        for brace in list(re.finditer(r"\{", text[:100_000]))[:_MAX_BRACES]:
            with suppress(ValueError, RecursionError):
                fields = json.JSONDecoder().raw_decode(text, brace.start())[0]
                try:
                    self.reply = self._reply_type.model_validate(fields)
                    return None
                except ValidationError as error:
                    faults = explain(error)
        return self.ask_to_mend(faults)

    def ask_to_mend(self, faults: str) -> str:
        if self._mending:
            message = f"The {self._agent} agent's answer was malformed twice: {faults[:200]}."
            raise ModelFault(self._job, "reply_rejected", message)
        self._mending = True
        self._job.note("reply_repair", faults)
        return f"That answer is malformed: {faults}. Answer again, with one call of one of your tools."
