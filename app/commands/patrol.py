from typing import TYPE_CHECKING, Annotated

import typer

from app.commands import cli

if TYPE_CHECKING:
    from agents.patrol import Record


@cli.command()
def patrol(
    sites: Annotated[
        list[str] | None, typer.Argument(help="Only these, as VENDOR or VENDOR/SITE.", show_default=False)
    ] = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print one record a line, and nothing else.")
    ] = False,
) -> None:
    """Compare every site with its baseline, writing nothing."""
    import asyncio
    import shlex

    from app.patrol import patrol_all
    from app.settings import Settings, load
    from app.workshop import open_workshop

    async def run() -> list["Record"]:
        async with open_workshop(load(Settings)) as workshop:
            return await patrol_all(workshop, sites or (), _print_json if as_json else _print_line)

    records = asyncio.run(run())
    failed = [record.agent_id.removesuffix("/*") for record in records if record.status == "error"]
    changed = sum(record.payload.diagnosis.kind.is_change for record in records)
    if not as_json:
        typer.echo(f"Sites: {len(records)}. Changed: {changed}. Not compared: {len(failed)}.")
        if failed:
            typer.echo(f"To look again at those alone: parkmend patrol {shlex.join(failed)}")
    raise typer.Exit(1 if failed or changed else 0)


def _print_json(record: "Record") -> None:
    typer.echo(record.model_dump_json())


def _print_line(record: "Record") -> None:
    diagnosis = record.payload.diagnosis
    line = f"{record.agent_id:<32} {diagnosis.kind:<16} {diagnosis.summary} {record.payload.proposal or ''}"
    typer.echo("".join(filter(str.isprintable, line)).rstrip())
