from pathlib import Path
from typing import Annotated

import typer

from app.commands import cli


@cli.command()
def recover(
    file: Annotated[
        str, typer.Argument(help="Tickets as JSON, JSON Lines, CSV, TSV or xlsx; - is standard input.")
    ],
    as_json: Annotated[
        bool, typer.Option("--json", help="Print one result a line, and nothing else.")
    ] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Find each car and coupon, and send nothing.")
    ] = False,
    sheet: Annotated[str | None, typer.Option(help="The workbook's sheet, if several hold tickets.")] = None,
    export: Annotated[Path | None, typer.Option(help="Also save the results to this new xlsx file.")] = None,
    korean: Annotated[bool, typer.Option("--korean", help="Write the export in Korean.")] = False,
) -> None:
    """Make one attempt at each ticket in a file."""
    import asyncio
    from contextlib import ExitStack

    from app.result_display import ResultDisplay
    from app.settings import Settings, load
    from app.ticket_files import read_ticket_file

    settings, given = load(Settings), read_ticket_file(file, sheet)
    if given.ignored_columns:
        typer.echo(f"Ignored columns: {', '.join(map(repr, given.ignored_columns))}", err=True)
    if not given.tickets:
        typer.echo("The file holds no tickets.", err=True)

    from app.batch_recovery import recover_all

    display = ResultDisplay(len({each.ticket_id for each in given.tickets}), as_json=as_json, dry_run=dry_run)
    with display, ExitStack() as stack:
        if export:
            from app.result_file import saving_results

            stack.enter_context(saving_results(export, given.tickets, display.results, korean=korean))
        asyncio.run(recover_all(settings, given.tickets, display.add, dry_run=dry_run))
    raise typer.Exit(0 if display.all_succeeded else 1)
