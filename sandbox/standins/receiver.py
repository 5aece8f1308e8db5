"""Something that takes webhooks: Slack, or the seller's backend."""

import json
from typing import Any, Self

from sandbox.portals.web import Request, Response, Server


class Receiver:
    """Keeps what it took. Set `status` to refuse, and `answer` to reply with JSON."""

    def __init__(self, *, slack: bool = False) -> None:
        self.status = 200
        self.answer: object = {}
        self.taken: list[Request] = []
        self.refused = 0
        self._slack = slack
        self._server = Server(self._take)
        self.url = f"{self._server.url}hooks/private-path"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._server.stop()

    @property
    def bodies(self) -> list[Any]:
        return [json.loads(request.body) for request in self.taken]

    def _take(self, request: Request) -> Response:
        status = 400 if self._slack and not _fits_slack(json.loads(request.body)) else self.status
        if status == 200:
            self.taken.append(request)
        else:
            self.refused += 1
        return Response.json(self.answer, status)


def _fits_slack(message: dict[str, Any]) -> bool:
    blocks = message.get("blocks", [])
    return (
        bool(message.get("text"))
        and len(blocks) <= 50
        and all(0 < len(b["text"]["text"]) <= 3000 for b in blocks)
    )
