"""What a model sees of the browser, and the elements that its refs stand for. Refs die with their snapshot."""

import re
from contextlib import suppress

from playwright.async_api import Error as PlaywrightError

from domain.plate import plates_in
from tools.browser.screen import THOROUGH
from tools.browser.stage import Stage
from tools.matching.dom import Node
from tools.matching.fingerprint import hint_words, label_of, markup_words
from tools.mcp.link import McpLink
from tools.mcp.outline import cut_down, discreet, without_typed_values

_REF = re.compile(r"\[ref=(\w+)\]")
_MCP_REF = re.compile(r"(?:w(\d+))?((?:f\d+)?e\d+)")
_MAX_WINDOWS = 4
_MAX_UNNAMED = 30


class Sight:
    def __init__(self, stage: Stage, link: McpLink) -> None:
        self._stage = stage
        self._link = link
        self._refs: set[str] = set()
        self._unnamed: dict[str, Node] = {}

    async def page(self, keep: str) -> str:
        """`keep` is a word whose lines stay if the page has to be cut down."""
        stage, job = self._stage, self._stage.job
        view = await stage.screen.look(THOROUGH)
        for cookie in await stage.session.context.cookies():
            job.redact.add_token(cookie["value"])
        tree = await self._trees() + self._unnamed_controls()
        if stage.gate.step == "login" or any(node.type == "password" and node.data for node in view.fields):
            tree = without_typed_values(tree)
        plates = plates_in(" ".join(pane.nodes[0].text for pane in view.panes if pane.nodes))
        tree = discreet(tree, job.redact, job.ticket.plate, job.coupon.label, plates)
        needed = (job.ticket.plate, job.coupon.label, job.coupon.history, keep.strip())
        tree, left_out = cut_down(tree, [each for each in needed if each])
        self._refs = set(_REF.findall(tree))
        # With no angle bracket inside, the page cannot close its own tag.
        page = f"<page>\n{tree.replace('<', '‹')}\n</page>"
        if not left_out:
            return page
        job.note("page_cut_down", f"{left_out} lines are left out.")
        return f"The page is large. {left_out} lines that this step should not need are left out, at each ….\n{page}"

    async def node(self, ref: str) -> Node | None:
        """None unless the latest snapshot showed the ref, and its element is still there."""
        screen, found = self._stage.screen, _MCP_REF.fullmatch(ref)
        if ref not in self._refs:
            return None
        if ref in self._unnamed:
            return screen.view.again(self._unnamed[ref])
        with suppress(PlaywrightError, IndexError):
            if found:
                window = self._stage.session.windows[int(found[1] or 0)]
                element = (await window.locator(f"aria-ref={found[2]}").element_handles())[0]
                if frame := await element.owner_frame():
                    return screen.node_in(frame, await element.evaluate("each => __parkmend.idOf(each)"))
        return None

    async def _trees(self) -> str:
        windows = self._stage.session.windows[:_MAX_WINDOWS]
        if len(windows) == 1:
            return await self._link.snapshot()
        trees = [await self._link.snapshot(0)]
        for number in range(1, len(windows)):
            tree = _REF.sub(rf"[ref=w{number}\1]", await self._link.snapshot(number))
            trees.append(f"# Popup window {number}\n{tree}")
        return "".join(trees)

    def _unnamed_controls(self) -> str:
        """An image or an icon with a handler and no text is missing from the accessibility tree, or has no name."""
        nodes = [
            node for node in self._stage.view.controls if node.drawn and not node.is_choice and not node.text
        ]
        self._unnamed = {f"d{number}": node for number, node in enumerate(nodes[:_MAX_UNNAMED], 1)}
        lines = [
            f'- button [ref={ref}]: {node.tag} marked "{" ".join([*markup_words(node), *node.classes, *hint_words(node)])}"'
            f', beside "{label_of(node)}"'
            for ref, node in self._unnamed.items()
        ]
        return "\n".join(["# Controls that show no text", *lines]) if lines else ""
