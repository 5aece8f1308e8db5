"""Which models are asked, and what they may use up."""

from dataclasses import dataclass
from typing import Annotated, Self

from pydantic import AfterValidator, Field, HttpUrl, NonNegativeFloat, SecretStr, model_validator

from agents.guards.limits import ModelLimits
from app.settings import Section

DEFAULT_MODEL = "google_genai:gemini-3.1-pro-preview"
DEFAULT_FALLBACK = "google_genai:gemini-3.8-flash"


def _named(text: str) -> str:
    provider, _, name = text.partition(":")
    if text != "none" and not (provider in ("google_genai", "openai") and name.strip()):
        raise ValueError("write google_genai:NAME, openai:NAME or none")
    return text


ModelName = Annotated[str, AfterValidator(_named)]


@dataclass(frozen=True)
class Endpoint:
    provider: str
    name: str
    key: SecretStr
    base_url: str | None


class ModelSettings(Section):
    model: ModelName | None = None
    fallback_model: ModelName | None = None
    model_base_url: HttpUrl | None = None
    fallback_model_base_url: HttpUrl | None = None
    google_api_key: SecretStr | None = Field(None, validation_alias="GOOGLE_API_KEY")
    openai_api_key: SecretStr | None = Field(None, validation_alias="OPENAI_API_KEY")
    model_calls: int = Field(25, ge=1, le=200)
    model_run_usd: float = Field(0.5, ge=0)
    model_day_usd: float = Field(20, ge=0)
    model_reply_seconds: float = Field(30, gt=0, le=200)
    model_tool_seconds: float = Field(15, gt=0, le=60)
    model_context_tokens: int | None = Field(None, ge=1000)
    model_price: tuple[NonNegativeFloat, NonNegativeFloat] | None = None

    @model_validator(mode="after")
    def _has_keys(self) -> Self:
        self.endpoints()
        return self

    def endpoints(self) -> list[Endpoint]:
        """The model, then its fallback. Pages meant for a server in-house never fall back to Google unasked."""
        model = self.model or (DEFAULT_MODEL if self.google_api_key else "none")
        if model == "none":
            return []
        at_google = self.google_api_key and model.startswith("google_genai:")
        fallback = self.fallback_model or (DEFAULT_FALLBACK if at_google else "none")
        chosen = [
            (model, self.model_base_url),
            (fallback, self.fallback_model_base_url or self.model_base_url),
        ]
        return [self._endpoint(name, url) for name, url in chosen if name != "none"]

    def limits(self) -> ModelLimits:
        return ModelLimits(
            calls=self.model_calls,
            run_usd=self.model_run_usd,
            day_usd=self.model_day_usd,
            reply_seconds=self.model_reply_seconds,
            tool_seconds=self.model_tool_seconds,
            run_seconds=220,  # Inside the walk's five minutes, so that a slow model is not taken for a slow site.
            context_tokens=self.model_context_tokens,
            price=self.model_price,
        )

    def _endpoint(self, model: str, url: HttpUrl | None) -> Endpoint:
        provider, _, name = model.partition(":")
        key = self.openai_api_key if provider == "openai" else self.google_api_key
        if key is None and url is None:
            variable = "OPENAI_API_KEY" if provider == "openai" else "GOOGLE_API_KEY"
            raise ValueError(
                f"{model} needs {variable}, or PARKMEND_MODEL_BASE_URL for a server that takes no key"
            )
        return Endpoint(
            provider, name.strip(), key or SecretStr("unused"), str(url).rstrip("/") if url else None
        )
