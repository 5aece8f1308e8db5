from typing import Annotated

import typer

from app.commands import cli


@cli.command()
def demo(
    serve: Annotated[bool, typer.Option("--serve", help="Open the console on a live outage.")] = False,
    portal: Annotated[
        str | None,
        typer.Option(
            metavar="FAMILY",
            help="Only run one practice portal: grid, classic, jump, overlay, token, keypad or others.",
        ),
    ] = None,
    change: Annotated[
        list[str] | None, typer.Option(help="A change or fault for that portal, such as ids_renamed.")
    ] = None,
    port: Annotated[int | None, typer.Option(min=0, max=65535, help="For --serve or --portal.")] = None,
) -> None:
    """Watch an outage being mended on practice portals. Needs no key, and uses none of your data."""
    from domain.errors import BadInput
    from sandbox.benchmarks.product import ProductError
    from sandbox.demo.desk import users_browser

    if (serve and portal) or (change and not portal):
        raise BadInput("--change goes with --portal, and --serve with neither")
    if portal:
        from sandbox.demo.practice import serve_portal

        return serve_portal(portal, port, change or [])
    browser = users_browser()
    try:
        if serve:
            from sandbox.demo.outage import serve_outage

            return serve_outage(browser, port or 0)
        from sandbox.demo.story import tell_story

        raise typer.Exit(0 if tell_story(browser) else 1)
    except ProductError as error:
        raise BadInput(f"The demo stopped: {str(error).strip().splitlines()[-1]}") from None
