from pathlib import Path
from typing import Annotated

import typer

from app.commands import cli


@cli.command()
def backup(file: Annotated[Path, typer.Argument(help="A new file to write.")]) -> None:
    """Copy the database into one file. The service may be running."""
    from app.settings import Settings, load
    from app.store.backup import back_up

    typer.echo(f"Wrote {back_up(load(Settings), file):,} tickets to {file}.")


@cli.command()
def restore(file: Annotated[Path, typer.Argument(help="A file that `backup` wrote.")]) -> None:
    """Fill an empty database from a backup. The service then starts paused."""
    from app.settings import Settings, load
    from app.store.backup import restore as fill

    count = fill(load(Settings), file, actor="parkmend restore")
    typer.echo(f"Restored {count:,} tickets. Everything is paused, since the sites know of later writes.")
    typer.echo('Resume in the console, or with POST /v1/resume {"scope": "all"}.')
