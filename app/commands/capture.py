from typing import Annotated

import typer

from app.commands import baseline_cli


@baseline_cli.command()
def capture(
    vendor: str,
    site: Annotated[str, typer.Option(help="A healthy site of the vendor.")],
    plate: Annotated[str, typer.Option(help="A test car that is parked there.")],
    coupon: Annotated[str, typer.Option(help="The coupon to give it, by its key in the baseline.")],
) -> None:
    """Apply one coupon to a test car, and record what the site looks like."""
    import asyncio

    from app.capture import capture as walk
    from app.settings import Settings, load
    from domain.errors import Stop

    try:
        captured = asyncio.run(walk(load(Settings), vendor=vendor, site=site, plate=plate, coupon=coupon))
    except Stop as stop:
        typer.echo(f"parkmend: nothing was recorded ({stop.reason}). {stop}", err=True)
        raise typer.Exit(1) from None
    typer.echo(f"Recorded into {captured.path}.")
    if captured.silent_when_empty:
        typer.echo(
            "parkmend: this site shows nothing for a car with no discount, so such a car's ticket will go to a person."
            " Let check.applied start with an element that is there even then, or check.open lead to a full list.",
            err=True,
        )
