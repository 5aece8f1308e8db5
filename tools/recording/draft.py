"""What a recording or an import tells of a portal."""

from dataclasses import dataclass, field
from typing import Any

Json = dict[str, Any]


@dataclass
class Draft:
    url: str
    label: str  # Of the coupon that was applied.
    steps: Json | None = None
    api: Json | None = None
    other_labels: list[str] = field(default_factory=list)
    hosts: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # What a person should look at.


def as_commit(action: Json) -> Json:
    """The press that sends the discount is never optional, whatever its button says."""
    return {key: each for key, each in action.items() if key != "optional"} | {"commits": True}
