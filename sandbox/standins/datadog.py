"""Datadog's search of logs (version 2), and the webhook of a monitor on them."""

import json
import uuid
from datetime import UTC, datetime, timedelta
from typing import Any, Self

from sandbox.portals.web import Request, Response, Server

QUERY = "service:discount-batch status:error"
_KEYS = {"dd-api-key": "stand-in-api-key", "dd-application-key": "stand-in-application-key"}


class Datadog:
    """Each entry of `troubles` spoils one search: `limit`, `partial`, `down`, or empty for none."""

    def __init__(self) -> None:
        self.logs: list[tuple[datetime, dict[str, Any]]] = []
        self.troubles: list[str] = []
        self.searches = 0
        self._server = Server(self._search)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._server.stop()

    def settings(self) -> dict[str, str]:
        return {
            "PARKMEND_DATADOG_API_URL": self._server.url,
            "PARKMEND_DATADOG_API_KEY": _KEYS["dd-api-key"],
            "PARKMEND_DATADOG_APP_KEY": _KEYS["dd-application-key"],
            "PARKMEND_DATADOG_QUERY": QUERY,
        }

    def log(self, attributes: dict[str, Any], *, seconds_ago: float = 60) -> None:
        self.logs.append((datetime.now(UTC) - timedelta(seconds=seconds_ago), attributes))

    def alert(self, transition: str = "Triggered") -> dict[str, Any]:
        """As the documented template renders it: at most ten logs, and none on recovery."""
        rows = [{"items": [], "message": json.dumps(each)[:500]} for _, each in self.logs[-10:]]
        return {
            "id": uuid.uuid4().hex,
            "title": f"[{transition}] Discounts are failing",
            "transition": transition,
            "date": str(int(datetime.now(UTC).timestamp() * 1000)),
            "logs_sample": "" if transition == "Recovered" else {"columns": [], "label": "", "rows": rows},
        }

    def _search(self, request: Request) -> Response:
        if (request.method, request.path) != ("POST", "/api/v2/logs/events/search"):
            return Response.json({"errors": ["Not found"]}, 404)
        if any(request.headers.get(name) != key for name, key in _KEYS.items()):
            return Response.json({"errors": ["Forbidden"]}, 403)
        wanted, page = request.fields["filter"], request.fields["page"]
        if page["limit"] > 1000 or wanted["query"] != QUERY:
            return Response.json({"errors": ["Bad Request"]}, 400)
        self.searches += 1
        trouble = self.troubles.pop(0) if self.troubles else ""
        if trouble in ("limit", "down"):
            return Response(b"{}", 429 if trouble == "limit" else 503, {"X-RateLimit-Reset": "0"})
        found = [
            log for log in self.logs if int(wanted["from"]) <= log[0].timestamp() * 1000 <= int(wanted["to"])
        ]
        found.sort(key=lambda log: log[0], reverse=request.fields["sort"] == "-timestamp")
        start = int(page.get("cursor", 0))
        end = start + page["limit"]
        data = [
            {
                "type": "log",
                "attributes": {"timestamp": at.isoformat(), "message": "failed", "attributes": each},
            }
            for at, each in found[start:end]
        ]
        if trouble == "partial":
            return Response.json({"data": data[:1], "meta": {"status": "timeout"}})
        more = {"page": {"after": str(end)}} if end < len(found) else {}
        return Response.json({"data": data, "meta": {"status": "done", **more}})
