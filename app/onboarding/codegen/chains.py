"""A script's statements as chains of calls, the same for both languages."""

import re
from dataclasses import dataclass, field

from domain.errors import BadInput

MAX_LINKS = 40
MAX_STATEMENTS = 1000


@dataclass(frozen=True)
class Pattern:
    source: str


@dataclass(frozen=True)
class Link:
    """One name, attribute or call. `getByRole` is spelled `get_by_role`."""

    name: str
    arguments: tuple["Value", ...] = ()
    options: dict[str, "Value"] = field(default_factory=dict)

    @property
    def first(self) -> "Value":
        return self.arguments[0] if self.arguments else None


Chain = tuple[Link, ...]
Value = str | int | Pattern | Chain | None  # None is what only running the script could tell.


@dataclass(frozen=True)
class Statement:
    line: int
    chain: Chain


def snake(name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower()


def extended(value: Value, link: Link) -> Chain:
    chain = value if isinstance(value, tuple) else (Link("?"),)
    if len(chain) >= MAX_LINKS:
        raise BadInput(f"a statement chains more than {MAX_LINKS} calls")
    return (*chain, link)


def called(value: Value, arguments: list[Value], options: dict[str, Value]) -> Value:
    if not isinstance(value, tuple):
        return None
    if [link.name for link in value] == ["re", "compile"] and arguments and isinstance(arguments[0], str):
        return Pattern(arguments[0])
    return (*value[:-1], Link(value[-1].name, tuple(arguments), options))
