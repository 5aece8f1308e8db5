import typer

from app.commands import cli

_COLOURS = {"ok": "green", "note": "yellow", "FAIL": "red"}


@cli.command()
def doctor() -> None:
    """Check the browser, fonts, database, baselines, accounts, model and GitHub."""
    from app.doctor import examine

    failed = False
    for finding in examine():
        failed |= finding.status == "FAIL"
        status = typer.style(f"{finding.status:<4}", fg=_COLOURS[finding.status])
        typer.echo(f"{status}  {finding.subject:<9}  {' '.join(finding.detail.split())}")
    raise typer.Exit(int(failed))
