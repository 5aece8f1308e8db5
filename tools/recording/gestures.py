"""What a person did in the browser, and what came of it."""

from dataclasses import dataclass, field
from typing import Literal

from baselines.recorded import CallShape
from tools.matching.dom import Node, View

Kind = Literal["click", "enter", "type", "password", "select"]


@dataclass(eq=False)
class Gesture:
    kind: Kind
    node: Node  # In its frame as that was just before.
    address: str  # Of the window.
    text: str = field(default="", repr=False)  # What was typed, unless it is a password.
    calls: list[CallShape] = field(default_factory=list)
    alerts: list[str] = field(default_factory=list)
    after: dict[object, View] = field(default_factory=dict)  # Each frame's last state before the next one.

    @property
    def view(self) -> View:
        return View([self.node.pane])

    @property
    def is_typing(self) -> bool:
        return self.kind in ("type", "password")
