"""A Playwright MCP server attached to one private browser. It is used to read, and no model is given its tools."""

import asyncio
import os
import re
import sys
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client
from mcp.shared.exceptions import ConnectionClosedError, MCPError
from mcp.types import CallToolResult, TextContent
from playwright.async_api import Browser

from domain.errors import Stop
from domain.outcome import Reason
from tools.job import Job

RETRY_PAUSES = (0.1, 0.2, 0.4)
_START_SECONDS = 60
_TREE = re.compile(r"^### Snapshot\n```yaml\n(.*)^```", re.DOTALL | re.MULTILINE)


class BadResult(Exception):
    """The result breaks the tool's contract. The message is the event's name."""


def tree_in(result: CallToolResult) -> str:
    """The contract of `browser_snapshot`."""
    text = "\n".join(part.text for part in result.content if isinstance(part, TextContent))
    if result.is_error or text.startswith("### Error"):
        raise BadResult("tool_error")
    if not text.strip():
        raise BadResult("tool_empty")
    if not (tree := _TREE.search(text)):
        raise BadResult("tool_malformed")
    return tree[1]


class McpLink:
    def __init__(self, job: Job, client: Client, seconds: float) -> None:
        self.job = job
        self.seconds = seconds
        self._client = client

    async def snapshot(self, tab: int | None = None) -> str:
        """The accessibility tree of that tab, or of the only one. It holds secrets, as the page does."""
        for pause in (*RETRY_PAUSES, None):
            try:
                with self.job.span("tool", "mcp.snapshot"):
                    async with asyncio.timeout(self.seconds):
                        if tab is not None:
                            await self.call("browser_tabs", {"action": "select", "index": tab})
                        return tree_in(await self.call("browser_snapshot", {}))
            except ConnectionClosedError:
                self.job.note("tool_lost", "The MCP server has gone.")
                raise Stop(Reason.AGENT_FAULT, "The link to the browser's MCP server was lost.") from None
            except (TimeoutError, BadResult, MCPError, ConnectionError) as error:
                self.job.note(_fault(error), "browser_snapshot" + (" is tried again." if pause else ""))
            await asyncio.sleep(pause or 0)
        raise Stop(Reason.AGENT_FAULT, "The browser's MCP server gave no usable snapshot.")

    async def call(self, tool: str, arguments: dict[str, Any]) -> CallToolResult:
        return await self._client.call_tool(tool, arguments)


@asynccontextmanager
async def open_link(job: Job, browser: Browser, seconds: float) -> AsyncIterator[McpLink]:
    """`seconds` is the deadline of each call."""
    endpoint = (await browser.bind("parkmend"))["endpoint"]
    started: asyncio.Future[Client] = asyncio.get_running_loop().create_future()
    closing = asyncio.Event()

    # The client has to be left by the task that entered it, and each node of the graph is a task.
    async def serve() -> None:
        with tempfile.TemporaryDirectory(prefix="parkmend-mcp-") as folder, open(os.devnull, "w") as quiet:  # noqa: PTH123
            options = ["--endpoint", endpoint, "--snapshot-mode", "none", "--output-dir", folder]
            server = StdioServerParameters(
                command=sys.executable, args=["-m", "playwright", "mcp", *options], cwd=folder
            )
            async with Client(stdio_client(server, errlog=quiet), mode="legacy") as client:
                started.set_result(client)
                await closing.wait()

    serving = asyncio.create_task(serve())
    try:
        either: list[asyncio.Future[Any]] = [started, serving]
        await asyncio.wait(either, timeout=_START_SECONDS, return_when=asyncio.FIRST_COMPLETED)
        if not started.done():
            job.note("tool_lost", "The MCP server did not start.")
            raise Stop(Reason.AGENT_FAULT, "The browser's MCP server did not start.")
        yield McpLink(job, started.result(), seconds)
    finally:
        closing.set()
        if not started.done():
            serving.cancel()
        await asyncio.gather(serving, browser.unbind(), return_exceptions=True)


def _fault(error: Exception) -> str:
    if isinstance(error, BadResult):
        return str(error)
    return "tool_timeout" if isinstance(error, TimeoutError) else "tool_error"
