"""The `parkmend` command. Commands import what they need when they run, so that `--help` is quick."""

import importlib
import pkgutil
import sys

import app.commands
from app.commands import cli


def main() -> None:
    for module in pkgutil.iter_modules(app.commands.__path__):
        importlib.import_module(f"app.commands.{module.name}")
    try:
        cli()
    except Exception as error:
        from domain.errors import BadInput

        if not isinstance(error, BadInput):
            raise
        print(f"parkmend: {' '.join(str(error).split())}", file=sys.stderr)
        sys.exit(2)


if __name__ == "__main__":
    main()
