"""Results on a terminal: a progress bar and a table, or one JSON line each."""

from collections import Counter
from typing import Self

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress
from rich.table import Table
from rich.text import Text

from domain.outcome import Outcome, Result

_COLOURS = {Outcome.APPLIED: "green", Outcome.ALREADY_APPLIED: "green", Outcome.WAITING: "yellow"}


class ResultDisplay:
    def __init__(self, total: int, *, as_json: bool) -> None:
        self._as_json = as_json
        self._results: list[Result] = []
        errors = Console(stderr=True)
        columns = (*Progress.get_default_columns(), MofNCompleteColumn())
        self._progress = Progress(
            *columns, console=errors, transient=True, disable=as_json or not errors.is_terminal
        )
        self._task = self._progress.add_task("Recovering", total=total)

    def __enter__(self) -> Self:
        if not self._progress.disable:
            self._progress.start()
        return self

    def __exit__(self, *_: object) -> None:
        if not self._progress.disable:
            self._progress.stop()
        if self._results and not self._as_json:
            print_results(Console(), self._results)

    @property
    def all_succeeded(self) -> bool:
        return all(result.outcome and result.outcome.succeeded for result in self._results)

    def add(self, result: Result) -> None:
        self._results.append(result)
        self._progress.advance(self._task)
        if self._as_json:
            print(result.model_dump_json(), flush=True)


def print_results(console: Console, results: list[Result]) -> None:
    table = Table(box=None, header_style="bold")
    for heading in ("Ticket", "Outcome", "Diagnosis", "Seconds"):
        table.add_column(heading, no_wrap=True, justify="right" if heading == "Seconds" else "left")
    table.add_column("Why")
    for result in results:
        table.add_row(
            Text(result.ticket_id),
            Text(str(result.outcome), style=_COLOURS.get(result.outcome or Outcome.WAITING, "red")),
            result.diagnosis.kind if result.diagnosis else "",
            f"{result.seconds:.1f}",
            Text("" if result.outcome is Outcome.APPLIED else result.reason or ""),
        )
    console.print(table)
    counts = Counter(str(result.outcome) for result in results)
    console.print(", ".join(f"{count} {outcome}" for outcome, count in counts.most_common()), highlight=False)
    for link in dict.fromkeys(result.proposal for result in results if result.proposal):
        console.print(Text(f"Proposed fix: {link}"), soft_wrap=True)
