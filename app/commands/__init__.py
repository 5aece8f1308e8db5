"""One module for each command, or family of commands."""

import typer

# A traceback with local variables would print passwords.
cli = typer.Typer(
    help="Recovers failed parking-discount registrations, and proposes the fix.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
baseline_cli = typer.Typer(
    help="Write, record and check baselines.", no_args_is_help=True, rich_markup_mode=None
)
cli.add_typer(baseline_cli, name="baseline")
