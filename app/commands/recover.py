from typing import Annotated

import typer

from app.commands import cli


@cli.command()
def recover(
    file: Annotated[str, typer.Argument(help="Tickets as JSON or JSON Lines; - is standard input.")],
    as_json: Annotated[
        bool, typer.Option("--json", help="Print one result a line, and nothing else.")
    ] = False,
) -> None:
    """Make one attempt at each ticket in a file."""
    import asyncio

    from app.result_display import ResultDisplay
    from app.settings import Settings, load
    from app.ticket_files import read_ticket_file

    settings, tickets = load(Settings), read_ticket_file(file).tickets

    from app.batch_recovery import recover_all

    with ResultDisplay(len(tickets), as_json=as_json) as display:
        asyncio.run(recover_all(settings, tickets, display.add))
    raise typer.Exit(0 if display.all_succeeded else 1)
