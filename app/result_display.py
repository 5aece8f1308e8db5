"""Results on a terminal: a progress bar and a table, or one JSON line each."""

import sys
from collections import Counter
from typing import Self

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress
from rich.table import Table
from rich.text import Text

from domain.outcome import Outcome, Reason, Result

# A longer table lists only what did not go well.
MAX_FULL_TABLE = 200
_WOULD_APPLY = "would apply"
_COLOURS = {"applied": "green", "already_applied": "green", _WOULD_APPLY: "cyan", "waiting": "yellow"}


class ResultDisplay:
    def __init__(self, total: int, *, as_json: bool, dry_run: bool = False) -> None:
        self._as_json = as_json
        self._dry_run = dry_run
        self.results: list[Result] = []
        errors = Console(stderr=True)
        columns = (*Progress.get_default_columns(), MofNCompleteColumn())
        self._progress = Progress(
            *columns, console=errors, transient=True, disable=as_json or not errors.is_terminal
        )
        self._task = self._progress.add_task("Looking" if dry_run else "Recovering", total=total)

    def __enter__(self) -> Self:
        if not self._progress.disable:
            self._progress.start()
        return self

    def __exit__(self, *_: object) -> None:
        if not self._progress.disable:
            self._progress.stop()
        if self.results and not self._as_json:
            console = Console()
            print_results(console, self.results)
            if self._dry_run:
                console.print("This was a dry run: nothing was sent.")

    @property
    def all_succeeded(self) -> bool:
        return all(map(_went_well, self.results))

    def add(self, result: Result) -> None:
        self.results.append(result)
        self._progress.advance(self._task)
        if self._as_json:
            # JSON is UTF-8, whatever the terminal's own encoding.
            sys.stdout.buffer.write(result.model_dump_json().encode() + b"\n")
            sys.stdout.buffer.flush()


def print_results(console: Console, results: list[Result]) -> None:
    def text(value: str, style: str = "") -> Text:
        # A vendor's message must not drive the terminal, nor fail on one that lacks its letters.
        shown = "".join(letter if letter.isprintable() else " " for letter in value)
        return Text(shown.encode(console.encoding, "replace").decode(console.encoding), style)

    table = Table(box=None, header_style="bold", pad_edge=False)
    table.add_column("Ticket", overflow="fold")
    table.add_column("Outcome", no_wrap=True)
    table.add_column("Diagnosis", no_wrap=True)
    table.add_column("Seconds", no_wrap=True, justify="right")
    table.add_column("Why", overflow="fold")
    for result in results:
        if len(results) <= MAX_FULL_TABLE or not _went_well(result):
            table.add_row(
                text(result.ticket_id),
                text(_outcome(result), _COLOURS.get(_outcome(result), "red")),
                result.diagnosis.kind if result.diagnosis else "",
                f"{result.seconds:.1f}",
                text("" if result.outcome is Outcome.APPLIED else result.reason or ""),
            )
    if table.row_count:
        console.print(table)
    counts = Counter(map(_outcome, results))
    console.print(text(", ".join(f"{count} {outcome}" for outcome, count in counts.most_common())))
    for link in dict.fromkeys(result.proposal for result in results if result.proposal):
        console.print(text(f"Proposed fix: {link}"), soft_wrap=True)


def _outcome(result: Result) -> str:
    return _WOULD_APPLY if result.reason_code == Reason.DRY_RUN else str(result.outcome)


def _went_well(result: Result) -> bool:
    return result.reason_code == Reason.DRY_RUN or bool(result.outcome and result.outcome.succeeded)
