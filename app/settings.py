"""Settings, from the environment or `.env`."""

import re
from pathlib import Path
from typing import Literal, TypeVar

from platformdirs import user_data_path
from pydantic import Field, SecretStr, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict, SettingsError

from domain.errors import BadInput


class Section(BaseSettings):
    """One feature's settings. Each feature declares its own, beside its code."""

    model_config = SettingsConfigDict(
        env_prefix="PARKMEND_",
        env_file=".env",
        env_file_encoding="utf-8-sig",
        env_ignore_empty=True,
        extra="ignore",
    )


class Settings(Section):
    home: Path = Field(default_factory=lambda: user_data_path("parkmend"))
    baselines: Path = Path("baselines/vendors")
    accounts: Path | None = None
    database_url: SecretStr | None = None
    browser: Path | None = None
    max_browsers: int | None = Field(None, ge=1)
    strategy: Literal["ladder", "model"] = "ladder"
    read_pause_seconds: float = Field(3, ge=0, le=60)


AnySection = TypeVar("AnySection", bound=Section)


def load(section: type[AnySection]) -> AnySection:
    try:
        return section()
    except ValidationError as error:
        faults = [
            "".join(f"PARKMEND_{name}: ".upper() for name in each["loc"][:1])
            + each["msg"].removeprefix("Value error, ")
            for each in error.errors()
        ]
        raise BadInput("; ".join(faults)) from None
    except SettingsError as error:
        name = re.sub(r'.*field "(\w+)".*', r"PARKMEND_\1", str(error)).upper()
        raise BadInput(f'{name}: not JSON; write it like {{"name": value}}') from None
