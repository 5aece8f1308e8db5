"""Every request to a model passes here: it is capped, budgeted, timed and accounted for."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence

from genai_prices import Usage
from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse
from langchain_core.messages import AIMessage

from agents.guards.limits import CONTEXT_SHARE, ModelFault, ModelLimits, Purse
from agents.guards.models import Model
from tools.job import Job

# Hangul takes about a token for each three-byte letter, and markup less.
_BYTES_A_TOKEN = 3
_TOOLS_TOKENS = 600


class NoAnswer(Exception):
    """This model did not answer. Another may."""

    def __init__(self, why: str, *, silent: bool = False) -> None:
        super().__init__(why)
        self.silent = silent


class Meter(AgentMiddleware):
    def __init__(
        self,
        agent: str,
        job: Job,
        models: Sequence[Model],
        limits: ModelLimits,
        purse: Purse,
        silent: set[int],
    ) -> None:
        """`silent` are the models that timed out in this attempt, by position. They are not waited for again."""
        self._agent, self._job, self._limits, self._purse = agent, job, limits, purse
        self._models, self._silent = models, silent
        self._calls = 0
        self._counted = 0  # The conversation's tokens, as the model last counted them.

    async def awrap_model_call(
        self, request: ModelRequest, handler: Callable[[ModelRequest], Awaitable[ModelResponse]]
    ) -> ModelResponse:
        job = self._job
        place = next(place for place, each in enumerate(self._models) if each.chat is request.model)
        model = self._models[place]
        if place in self._silent:
            raise NoAnswer("no reply in time", silent=True)
        said = [request.system_message, *request.messages]
        guessed = _TOOLS_TOKENS + sum(_tokens(str(message.content)) for message in said if message)
        tokens = max(guessed, self._counted)
        self.require_calls_left()
        self.require_room(model, tokens)
        await self.require_budget(model.cost(Usage(input_tokens=tokens), self._limits.price))
        if place:
            job.note("model_fallback", f"The {self._agent} agent asks {model.name}.")
        self._calls += 1
        job.model_calls += 1
        with job.span("model", model.name) as tags:
            tags["agent"] = self._agent
            try:
                async with asyncio.timeout(self._limits.reply_seconds):
                    response = await handler(request)
            except TimeoutError:
                self._silent.add(place)
                job.note("model_timeout", f"{model.name} gave no reply in {self._limits.reply_seconds:g} s.")
                raise NoAnswer("no reply in time", silent=True) from None
            except Exception as error:
                # The type alone: a server's message can quote the key.
                job.note("model_error", f"{model.name}: {type(error).__name__}")
                raise NoAnswer(type(error).__name__) from None
            answer = next(each for each in response.result if isinstance(each, AIMessage))
            tags.update(await self.account_for(model, answer, guessed))
        if not (answer.text.strip() or answer.tool_calls or answer.invalid_tool_calls):
            job.note("model_empty", f"{model.name} gave an empty reply.")
            raise NoAnswer("an empty reply")
        return response

    def require_calls_left(self) -> None:
        if self._calls >= self._limits.calls:
            message = f"The {self._agent} agent reached its cap of {self._limits.calls} calls."
            raise ModelFault(self._job, "call_cap", message)

    def require_room(self, model: Model, tokens: int) -> None:
        window = self._limits.context_tokens or model.window
        if tokens >= CONTEXT_SHARE * window:
            message = (
                f"The {self._agent} agent has filled {CONTEXT_SHARE:.0%} of a context of {window} tokens."
            )
            raise ModelFault(self._job, "context_limit", message)

    async def require_budget(self, next_call: float) -> None:
        job, limits = self._job, self._limits
        if job.cost_usd + next_call > limits.run_usd:
            raise ModelFault(
                job, "run_budget", f"The attempt's model budget of ${limits.run_usd:g} is spent."
            )
        if await self._purse.spent_today() + next_call > limits.day_usd:
            raise ModelFault(job, "day_budget", f"The day's model budget of ${limits.day_usd:g} is spent.")

    async def account_for(self, model: Model, answer: AIMessage, guessed: int) -> dict[str, float]:
        """A server that reports no usage is charged by the length of what was said."""
        told = answer.usage_metadata
        taken = max(told["input_tokens"], 0) if told else 0
        given = max(told["output_tokens"], 0) if told else 0
        taken, given = taken or guessed, given or _tokens(f"{answer.text}{answer.tool_calls}")
        cached = min(max(told.get("input_token_details", {}).get("cache_read") or 0, 0), taken) if told else 0
        usage = Usage(input_tokens=taken, output_tokens=given, cache_read_tokens=cached)
        cost, self._counted = model.cost(usage, self._limits.price), taken + given
        self._job.cost_usd += cost
        self._job.note(
            "model_call", f"{self._agent}, {model.name}: {taken} tokens in, {given} out, ${cost:.4f}"
        )
        await self._purse.spend(cost)
        return {"input_tokens": taken, "output_tokens": given, "cost_usd": cost}


def _tokens(text: str) -> int:
    return len(text.encode(errors="replace")) // _BYTES_A_TOKEN
