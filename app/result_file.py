"""`recover --export`."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from app.console.export import export_results
from app.console.settings import ConsoleSettings
from app.console.words import Words
from app.settings import load
from domain.errors import BadInput
from domain.outcome import Result
from domain.ticket import Ticket


@contextmanager
def saving_results(
    path: Path, tickets: Sequence[Ticket], results: list[Result], *, korean: bool
) -> Iterator[None]:
    """Claims the file before anything is sent, and saves what `results` holds however the run ends."""
    words = Words("ko" if korean else "en", load(ConsoleSettings).console_zone)
    if path.suffix.lower() != ".xlsx":
        raise BadInput(f"--export: {path}: the name must end in .xlsx")
    try:
        path.touch(exist_ok=False)
    except OSError as error:
        raise BadInput(f"--export: {path}: {error.strerror}; choose another name") from None
    try:
        yield
    finally:
        found = {result.ticket_id: result for result in results}
        if found:
            records = (
                vars(each) | vars(found[each.ticket_id]) for each in tickets if each.ticket_id in found
            )
            path.write_bytes(export_results(records, words))
        else:
            path.unlink()
