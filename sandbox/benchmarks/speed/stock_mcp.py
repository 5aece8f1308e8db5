"""The published design at its very best: stock Playwright MCP, new for each ticket, and a model that takes no time.

The stand-in for the model knows every target at once, never errs, and makes one tool call for each action.
"""

import asyncio
import sys
import tempfile
import time
from typing import Any

from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client

from sandbox.portals import Portal
from tools.browser.chromium import find_chromium

_SEPARATE = ("--headless", "--isolated", "--no-sandbox")


def seconds_a_ticket(portal: Portal, plates: list[str]) -> float:
    began = time.perf_counter()
    for plate in plates:
        asyncio.run(_serve(portal, plate))
    return (time.perf_counter() - began) / len(plates)


async def _serve(portal: Portal, plate: str) -> None:
    steps = portal.baseline("acme", "tower")["steps"]
    label = portal.lot.coupon(portal.COUPON).label
    values = {**portal.account(), "plate": plate, "plate_last4": plate[-4:], "coupon": label}
    values |= {"ticket_id": f"T-{plate[-4:]}", "quantity": "1"}
    with tempfile.TemporaryDirectory() as folder:
        arguments = ["-m", "playwright", "mcp", *_SEPARATE, "--executable-path", str(find_chromium(None))]
        server = StdioServerParameters(command=sys.executable, args=arguments, cwd=folder)
        async with Client(stdio_client(server), mode="legacy") as client:

            async def call(tool: str, **arguments: object) -> None:
                result = await client.call_tool(tool, arguments, read_timeout_seconds=60)
                if "Modal state" in str(result.content):
                    await call("browser_handle_dialog", accept=True)

            await call("browser_navigate", url=portal.url)
            for action in (*steps["login"], *steps["search"], *steps["discount"]):
                tool, details = _tool_call(action, values)
                await call(tool, **details)
            await call("browser_snapshot")


def _tool_call(action: dict[str, Any], values: dict[str, str]) -> tuple[str, dict[str, object]]:
    value = action.get("with", action.get("showing", "")).format_map(values)
    if "fill" in action:
        return "browser_type", {"target": action["fill"], "text": value}
    if "select" in action:
        return "browser_select_option", {"target": action["select"], "values": [value]}
    if "click" in action:
        return "browser_click", {"target": action["click"]}
    shows = f':text-matches("^{value}( .*)?$")'
    row = f'{action["pick"]}:is([value="{value}"], {shows}, :has({shows}))'
    return "browser_click", {"target": f"{row} >> {action['then']}" if "then" in action else row}
