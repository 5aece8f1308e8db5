"""A model's API on loopback, in Gemini's wire format and in OpenAI's. A script decides each answer."""

import json
import re
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal, Self

from sandbox.portals.web import DropConnectionError, Request, Response, Server

Json = dict[str, Any]
ToolCall = tuple[str, Json]
# What a Gemini 3 model might spend on thinking at the low level. A guess, so that a price is not too kind.
THINKING_TOKENS = 300
_BYTES_A_TOKEN = 3


@dataclass(frozen=True)
class Asked:
    """One request, whichever format it came in."""

    model: str
    system: str
    tools: dict[str, list[str]]  # With the names of their arguments.
    heard: list[str]  # The brief, then each tool's result.
    calls: list[ToolCall]  # The model's own, so far.
    body: str

    @property
    def agent(self) -> str:
        found = re.match(r"You are the (\w+) agent", self.system)
        return found[1] if found else ""

    @property
    def page(self) -> str:
        return next((text.partition("<page>\n")[2] for text in reversed(self.heard) if "<page>" in text), "")


@dataclass(frozen=True)
class Move:
    calls: list[ToolCall] = field(default_factory=list)
    text: str = ""
    status: int = 200
    fault: Literal["silence", "reset", "garbage"] | None = None
    input_tokens: int | None = None  # To report, in place of an honest count.


def call(tool: str, **arguments: object) -> Move:
    return Move([(tool, arguments)])


Script = Callable[[Asked], Move]


class ModelServer:
    def __init__(self, script: Script) -> None:
        self.script = script
        self.asked: list[Asked] = []
        self.tokens = [0, 0]  # In and out.
        self._closed = threading.Event()
        self._server = Server(self._answer)
        self.url = self._server.url.rstrip("/")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._closed.set()
        self._server.stop()

    def _answer(self, request: Request) -> Response:
        body = json.loads(request.body)
        gemini = re.fullmatch(r"/v1\w*/models/(.+):generateContent", request.path)
        if not gemini and not request.path.endswith("/chat/completions"):
            return _error(404)
        if gemini and not _is_valid_for_gemini(body):
            return _error(400)
        asked = _from_gemini(gemini[1], body) if gemini else _from_openai(body)
        self.asked.append(asked)
        move = self.script(asked)
        if move.fault == "silence":
            self._closed.wait()
        if move.fault == "garbage":
            return Response(b"\x00<html>\xff", headers={"Content-Type": "application/json"})
        if move.fault:
            raise DropConnectionError(reset=True)
        if move.status != 200:
            return _error(move.status)
        taken = move.input_tokens or len(asked.body.encode()) // _BYTES_A_TOKEN
        given = len(f"{move.calls}{move.text}") // _BYTES_A_TOKEN + THINKING_TOKENS
        self.tokens = [self.tokens[0] + taken, self.tokens[1] + given]
        return Response.json((_for_gemini if gemini else _for_openai)(asked, move, taken, given))


def _error(status: int) -> Response:
    return Response.json({"error": {"code": status, "message": "Scripted.", "status": "UNKNOWN"}}, status)


def _is_valid_for_gemini(body: Json) -> bool:
    """The service wants a signature with a replayed call, and one response for each call of a turn."""
    owed = 0
    for turn in body["contents"]:
        calls = [part for part in turn["parts"] if "functionCall" in part]
        if sum("functionResponse" in part for part in turn["parts"]) != owed:
            return False
        if calls and not calls[0].get("thoughtSignature"):
            return False
        owed = len(calls)
    return not owed


def _from_gemini(model: str, body: Json) -> Asked:
    parts = [(turn["role"], part) for turn in body["contents"] for part in turn["parts"]]
    declared = [each for tool in body.get("tools", []) for each in tool["functionDeclarations"]]
    return Asked(
        model,
        body["systemInstruction"]["parts"][0]["text"],
        {each["name"]: list((each.get("parameters") or {}).get("properties", {})) for each in declared},
        [
            part.get("text") or " ".join(map(str, part["functionResponse"]["response"].values()))
            for role, part in parts
            if role == "user"
        ],
        [(c["name"], c.get("args", {})) for _, part in parts if (c := part.get("functionCall"))],
        json.dumps(body, ensure_ascii=False),
    )


def _from_openai(body: Json) -> Asked:
    system, *messages = body["messages"]
    declared = [tool["function"] for tool in body.get("tools", [])]
    calls = [each["function"] for message in messages for each in message.get("tool_calls") or []]
    return Asked(
        body["model"],
        system["content"],
        {each["name"]: list(each["parameters"].get("properties", {})) for each in declared},
        [message["content"] for message in messages if message["role"] != "assistant"],
        [(each["name"], json.loads(each["arguments"])) for each in calls],
        json.dumps(body, ensure_ascii=False),
    )


def _for_gemini(asked: Asked, move: Move, taken: int, given: int) -> Json:
    parts: list[Json] = [{"text": move.text}] if move.text else []
    parts += [
        {"functionCall": {"name": name, "args": args}, "thoughtSignature": "U0lH"}
        for name, args in move.calls
    ]
    return {
        "candidates": [{"finishReason": "STOP", "content": {"role": "model", "parts": parts}}]
        if parts
        else [],
        "usageMetadata": {
            "promptTokenCount": taken,
            "candidatesTokenCount": given - THINKING_TOKENS,
            "thoughtsTokenCount": THINKING_TOKENS,
            "totalTokenCount": taken + given,
        },
        "modelVersion": asked.model,
    }


def _for_openai(asked: Asked, move: Move, taken: int, given: int) -> Json:
    calls = [
        {
            "id": f"call_{number}",
            "type": "function",
            "function": {"name": name, "arguments": json.dumps(args)},
        }
        for number, (name, args) in enumerate(move.calls, len(asked.calls))
    ]
    message = {"role": "assistant", "content": move.text or None, "tool_calls": calls or None}
    return {
        "id": "chatcmpl-1",
        "object": "chat.completion",
        "created": 0,
        "model": asked.model,
        "choices": [{"index": 0, "message": message, "finish_reason": "tool_calls" if calls else "stop"}],
        "usage": {"prompt_tokens": taken, "completion_tokens": given, "total_tokens": taken + given},
    }
