"""The chat models, and what a call to one costs."""

import logging
from dataclasses import dataclass, field

from genai_prices import Usage, calc_price
from langchain_core.language_models import BaseChatModel
from pydantic import SecretStr

MAX_OUTPUT_TOKENS = 8192
_USUAL_WINDOW = 128_000
# Gemini 3.1 Pro's, so that the budgets bind for a model whose price nobody has published.
_USUAL_PRICE = (2.0, 12.0)


@dataclass(frozen=True)
class Model:
    provider: str
    name: str
    chat: BaseChatModel = field(repr=False)

    @property
    def window(self) -> int:
        return (self.chat.profile or {}).get("max_input_tokens") or _USUAL_WINDOW

    def cost(self, usage: Usage, price: tuple[float, float] | None) -> float:
        if price is None:
            try:
                provider = self.provider.removesuffix("_genai")
                return float(calc_price(usage, self.name, provider_id=provider).total_price)
            except LookupError:
                price = _USUAL_PRICE
        return (price[0] * float(usage.input_tokens or 0) + price[1] * float(usage.output_tokens or 0)) / 1e6


def connect(provider: str, name: str, key: SecretStr, base_url: str | None) -> Model:
    """The clients neither retry nor keep time: the guards do both, and leave events."""
    chat: BaseChatModel
    if provider == "openai":
        from langchain_openai import ChatOpenAI

        chat = ChatOpenAI(
            model=name,
            api_key=key,
            base_url=base_url,
            max_retries=0,
            max_completion_tokens=MAX_OUTPUT_TOKENS,
            use_responses_api=False,
        )
    else:
        from langchain_google_genai import ChatGoogleGenerativeAI

        logging.getLogger("langchain_google_genai").setLevel(logging.ERROR)  # Its warnings are our events.
        chat = ChatGoogleGenerativeAI(
            model=name,
            api_key=key,
            base_url=base_url,
            max_retries=1,  # It counts attempts.
            max_output_tokens=MAX_OUTPUT_TOKENS,
            thinking_level=None if name.startswith("gemini-2") else "low",
            vertexai=False,
            use_interactions_api=False,
        )
    return Model(provider, name, chat)
