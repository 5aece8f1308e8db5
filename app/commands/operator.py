import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

from app.commands import cli

if TYPE_CHECKING:
    from app.store.database import Database

operator_cli = typer.Typer(
    help="Manage who can sign in to the console.", no_args_is_help=True, rich_markup_mode=None
)
cli.add_typer(operator_cli, name="operator")

Name = Annotated[str, typer.Argument(help="The name that they sign in with, and that their decisions carry.")]


@operator_cli.command()
def add(name: Name) -> None:
    """Create an account. The password is asked for, or read from standard input."""
    from app.store.operators import create_operator

    with _database() as database:
        create_operator(database, name, _password())
    typer.echo(f"{name} can now sign in to the console.")


@operator_cli.command()
def password(name: Name) -> None:
    """Set a new password, and sign the operator out everywhere."""
    from app.store.operators import set_password

    with _database() as database:
        set_password(database, name, _password())
    typer.echo(f"{name} has a new password.")


@operator_cli.command()
def remove(name: Name) -> None:
    """Remove an account. Its decisions stay on record."""
    from app.store.operators import remove_operator

    with _database() as database, database.transaction() as connection:
        remove_operator(connection, name)
    typer.echo(f"{name} can no longer sign in.")


@operator_cli.command("list")
def list_names() -> None:
    """Print the operators' names."""
    from app.store.operators import list_operators

    with _database() as database, database.transaction() as connection:
        for name in list_operators(connection):
            typer.echo(name)


@contextmanager
def _database() -> Iterator["Database"]:
    from app.settings import Settings, load
    from app.store.database import Database

    with closing(Database(load(Settings))) as database:
        yield database


def _password() -> str:
    if sys.stdin.isatty():
        return str(typer.prompt("Password", hide_input=True, confirmation_prompt=True))
    return sys.stdin.readline().rstrip("\r\n")
