from pathlib import Path
from typing import Annotated

import typer

from app.commands import baseline_cli

Vendor = Annotated[str | None, typer.Option(help="Its name in tickets. By default, the portal's host.")]
Site = Annotated[str, typer.Option(help="The car park's name in tickets.")]
Coupon = Annotated[
    str | None, typer.Option(help="The applied coupon's name in tickets. By default, its label.")
]
Label = Annotated[str | None, typer.Option(help="Its label on the portal, if that is not found by itself.")]
Replace = Annotated[bool, typer.Option("--replace", help="Overwrite the vendor's baseline.")]

_WHAT_TO_DO = """In the window that has opened:
  1. Log in, and search for a test car.
  2. Apply one coupon to it, with a memo if the portal takes one. This is a real discount.
  3. Bring up the car's discounts, so that the new one shows, and close the window."""


@baseline_cli.command()
def record(
    url: Annotated[str, typer.Argument(help="The portal's login page.")],
    vendor: Vendor = None,
    site: Site = "main",
    coupon: Coupon = None,
    label: Label = None,
    replace: Replace = False,
) -> None:
    """Write a baseline by watching you apply one discount."""
    import asyncio

    from app.onboarding.new_baseline import Naming, free_path, save
    from app.settings import Settings, load
    from domain.errors import BadInput
    from tools.browser.chromium import find_chromium
    from tools.recording.steps import draft_of
    from tools.recording.watching import watch_person

    settings, naming = load(Settings), Naming(vendor, site, coupon, replace)
    free_path(settings, naming, url)
    browser = find_chromium(settings.browser, with_window=True)
    watcher = asyncio.run(watch_person(url, browser, lambda: typer.echo(_WHAT_TO_DO)))
    try:
        draft = draft_of(url, watcher.gestures, label)
    except BadInput as error:
        typer.echo(f"parkmend: nothing was written. {error}", err=True)
        raise typer.Exit(1) from None
    if watcher.origins:
        draft.notes.append(
            f"The portal also used {', '.join(watcher.origins)}. "
            "Add those that are the vendor's to the site's \"hosts\"; no others get a login or a discount."
        )
    typer.echo("\n".join(save(settings, naming, draft)))


@baseline_cli.command("import")
def import_file(
    file: Annotated[Path, typer.Argument(help="A Playwright codegen script (.py, .js, .ts) or a .har file.")],
    vendor: Vendor = None,
    site: Site = "main",
    coupon: Coupon = None,
    label: Label = None,
    replace: Replace = False,
) -> None:
    """Write a baseline from a codegen script or a HAR file, which is read and never run."""
    from app.onboarding.importing import read_draft
    from app.onboarding.new_baseline import Naming, save
    from app.settings import Settings, load

    settings = load(Settings)
    typer.echo("\n".join(save(settings, Naming(vendor, site, coupon, replace), read_draft(file, label))))


@baseline_cli.command()
def check(
    vendors: Annotated[
        list[str] | None, typer.Argument(help="Vendors or files. By default, all.", show_default=False)
    ] = None,
) -> None:
    """Validate baselines, without visiting any site."""
    from app.onboarding.checking import baseline_files, check_file
    from app.settings import Settings, load

    verdicts = [check_file(path) for path in baseline_files(load(Settings).baselines, vendors or [])]
    for verdict in verdicts:
        for line in [*(verdict.faults or ["ok"]), *(f"note: {each}" for each in verdict.advice)]:
            typer.echo(f"{verdict.path}: {line}")
    raise typer.Exit(1 if any(verdict.faults for verdict in verdicts) else 0)


@baseline_cli.command()
def schema() -> None:
    """Print the JSON Schema of a baseline, for an editor."""
    from app.onboarding.json_schema import json_schema
    from baselines.files import render

    typer.echo(render(json_schema()), nl=False)
