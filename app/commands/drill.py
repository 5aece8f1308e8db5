from typing import Annotated

import typer

from app.commands import cli


@cli.command()
def drill(
    as_json: Annotated[bool, typer.Option("--json", help="Print one object, and nothing else.")] = False,
) -> None:
    """Inject faults into practice runs, and score how the guards cope. Needs no key."""
    import asyncio

    from sandbox.drill.checks import checks
    from sandbox.drill.rig import open_rig
    from sandbox.drill.score import PASS_MARK, Report, report, run_checks
    from sandbox.drill.warm import kept_warm

    async def run() -> Report:
        async with open_rig() as rig, kept_warm(rig.workshop.browsers):
            return report(await run_checks(rig, checks()))

    scored = asyncio.run(run())
    if as_json:
        typer.echo(scored.model_dump_json())
    else:
        for check in scored.checks:
            why = (
                "" if check.passed else check.detail + ("" if check.left_its_event else " It left no event.")
            )
            typer.echo(f"{'pass' if check.passed else 'FAIL'}  {check.name:<24} {why}".rstrip())
        typer.echo()
        for each in scored.dimensions:
            typer.echo(f"{each.name.replace('_', ' '):<20} {each.score:>3}  (weight {each.weight}%)")
        typer.echo(f"Score {scored.score}, grade {scored.grade}.")
    raise typer.Exit(0 if scored.score >= PASS_MARK else 1)
