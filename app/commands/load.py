from typing import Annotated

import typer

from app.commands import baseline_cli


@baseline_cli.command()
def load(
    file: Annotated[str, typer.Argument(help="A spreadsheet (xlsx, CSV or TSV); - is standard input.")],
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Say what would change, and write nothing.")
    ] = False,
) -> None:
    """Load sites, coupon maps and accounts from a spreadsheet."""
    from app import settings
    from app.site_files import plan_load

    plan = plan_load(settings.load(settings.Settings), file)
    for each in plan.ignored:
        typer.echo(f"Ignored {each}.", err=True)
    for line in plan.replaced:
        typer.echo(line)
    counts = ", ".join(
        f"{plan.added[kind]} {kind}{'s' * (plan.added[kind] != 1)}" for kind in ("site", "coupon", "account")
    )
    typer.echo(f"New: {counts}. Values replaced: {len(plan.replaced)}.")
    if not dry_run:
        plan.write()
    for path in plan.files:
        typer.echo(f"{'Would write' if dry_run else 'Wrote'} {path}")
