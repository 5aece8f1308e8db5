"""The commands in the README and in docs/*.md.

Every `parkmend` line of every `sh` block must parse. The blocks fenced as `sh run` are also run: those of one
page in one shell, in a folder that holds the example baselines, with the Grid practice portal up.
"""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import typer

from app.cli import COMMAND_MODULES, cli
from baselines.files import parse_baseline
from sandbox.demo.examples import FOLDER
from sandbox.demo.practice import PORTS, practice_portal

ROOT = Path(__file__).parents[2]
PAGES = {
    str(path.relative_to(ROOT)): path.read_text()
    for path in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")))
}


def blocks(page, fence):
    return re.findall(rf"^ *```{fence}\n(.*?)^ *```$", PAGES[page], re.MULTILINE | re.DOTALL)


def lines(page, program):
    text = "\n".join(blocks(page, "sh(?: run)?")).replace("\\\n", " ")
    for found in re.findall(
        rf"(?:^ *(?:\w+=\S+ +)*|[|&] *)(?:\.venv/bin/)?{program}\b(?![-/.])(.*)", text, re.MULTILINE
    ):
        yield shlex.split(re.split(r" (?:\||&&?|[<>])(?: |$)", found)[0], comments=True)


@pytest.mark.parametrize("page", [page for page in PAGES if any(lines(page, "parkmend"))])
def test_every_command_and_option_that_a_page_shows_exists(page):
    for words in lines(page, "parkmend"):
        command = typer.main.get_command(cli)
        while hasattr(command, "commands") and words != ["--help"]:
            assert words[0] in command.commands, f"{page}: no command {words[0]}"
            command = command.commands[words.pop(0)]
        command.make_context(
            page, [word for word in words if word != "--help"], resilient_parsing="--help" in words
        )


def test_the_command_line_names_every_command_module():
    assert sorted(COMMAND_MODULES) == sorted(path.stem for path in ROOT.glob("app/commands/[!_]*.py"))


def test_every_make_target_that_a_page_shows_exists():
    targets = set(re.findall(r"^([\w-]+):", (ROOT / "Makefile").read_text(), re.MULTILINE))
    shown = {word for page in PAGES for words in lines(page, "make") for word in words if "=" not in word}
    assert shown and shown <= targets


def test_every_whole_baseline_that_a_page_shows_is_valid():
    whole = [
        (text, page)
        for page in PAGES
        for text in blocks(page, "json")
        if '"systemType"' in text and '"sites"' in text
    ]
    assert [parse_baseline(text, page) for text, page in whole]


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "sh run")])
def test_the_blocks_that_are_marked_to_run_succeed(page, tmp_path):
    with practice_portal("grid") as portal:

        def moved(text):
            return text.replace(f"127.0.0.1:{PORTS['grid']}", f"127.0.0.1:{portal.port}")

        (vendors := tmp_path / "baselines" / "vendors").mkdir(parents=True)
        for example in FOLDER.glob("*.json"):
            (vendors / example.name).write_text(moved(example.read_text()))
        path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
        done = subprocess.run(
            ["bash", "-euo", "pipefail", "-c", moved("\n".join(blocks(page, "sh run")))],
            cwd=tmp_path,
            env=os.environ | {"PATH": path, "PARKMEND_HOME": str(tmp_path / "home")},
            capture_output=True,
            text=True,
            check=False,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        assert all(write.stored == 1 for write in portal.lot.writes)
        assert len(portal.lot.writes) == len({write.plate for write in portal.lot.writes})
        assert not portal.lot.harms
