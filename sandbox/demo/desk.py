"""Where a demo runs: a workspace that knows nothing of the user's settings, and the terminal."""

import signal
from pathlib import Path

from rich.console import Console

from app.settings import Section, load
from sandbox.benchmarks.product import Workspace
from tools.browser.chromium import find_chromium

_OUTSIDE_SERVICES = ("GOOGLE_", "GEMINI_", "OPENAI_", "DD_", "LANGSMITH_", "LANGCHAIN_")

# Pages and diffs hold brackets, which are not markup.
terminal = Console(markup=False, highlight=False)


class _OnlySettingUsed(Section):
    browser: Path | None = None


def users_browser() -> Path:
    return find_chromium(load(_OnlySettingUsed).browser).absolute()


def private_workspace(browser: Path) -> Workspace:
    # So that a `kill` clears up as Ctrl-C does.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    workspace = Workspace({"PARKMEND_BROWSER": str(browser)})
    workspace.env = {k: v for k, v in workspace.env.items() if not k.startswith(_OUTSIDE_SERVICES)}
    return workspace
