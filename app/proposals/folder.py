"""A proposal in the home folder: the patched baseline, its diff, and the evidence."""

import difflib
from pathlib import Path

from sqlalchemy import Connection

from agents.rules import describe
from app.proposals import wording
from app.proposals.records import Proposal, save
from app.store.incidents import find_incident, touch_incident
from baselines.files import write_whole
from baselines.patch import patch_text


def store_revision(connection: Connection, proposal: Proposal, baseline_file: Path) -> None:
    """Inside the vendor's turn, so that the folder and the row always tell the same."""
    proposal.revision += 1
    touch_incident(connection, proposal.id, proposal.vendor, describe(proposal.change))
    write_folder(connection, proposal, baseline_file)
    save(connection, proposal)


def write_folder(connection: Connection, proposal: Proposal, baseline_file: Path) -> None:
    name, old = baseline_file.name, baseline_file.read_bytes().decode()
    new = patch_text(old, proposal.change, baseline_file)
    lines = difflib.unified_diff(_lines(old), _lines(new), f"a/{name}", f"b/{name}")
    proposal.diff = "".join(
        line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in lines
    )
    text = (
        f"# {wording.title(proposal)}\n\n{wording.body(proposal, find_incident(connection, proposal.id))}\n"
    )
    folder = Path(proposal.folder)
    folder.mkdir(parents=True, exist_ok=True)
    for file, content in ((name, new), ("change.diff", proposal.diff), ("evidence.md", text)):
        write_whole(folder / file, content)


def _lines(text: str) -> list[str]:
    """As `patch` counts them: `splitlines` also breaks at characters that a JSON string may hold."""
    *whole, last = text.split("\n")
    return [f"{line}\n" for line in whole] + [last] * bool(last)
