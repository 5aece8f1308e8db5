"""The `parkmend` command. Commands import what they need when they run, so that `--help` is quick."""

import atexit
import gc
import importlib
import sys

from app.commands import cli

# Importing a module adds its commands, and `--help` lists them in this order.
COMMAND_MODULES = (
    "demo",
    "recover",
    "service",
    "patrol",
    "doctor",
    "drill",
    "eval",
    "backup",
    "onboarding",
    "capture",
    "load",
    "operator",
)
for name in COMMAND_MODULES:
    importlib.import_module(f"app.commands.{name}")


def main() -> None:
    # Libraries make millions of objects that never die. Looking through them cost a third of a cold start.
    gc.set_threshold(30_000, 10, 10)
    atexit.register(gc.freeze)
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
