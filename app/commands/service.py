from typing import Annotated

import typer

from app.commands import cli


@cli.command()
def serve(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes a free one, and logs it.")] = 8000,
) -> None:
    """Run the API, the console and a worker."""
    import asyncio

    from app.http.server import serve as run
    from app.settings import Settings, load
    from app.telemetry.logs import json_logs

    with json_logs():
        asyncio.run(run(load(Settings), host, port))


@cli.command()
def worker() -> None:
    """Run one more worker on the same database."""
    import asyncio

    from app.service.process import work
    from app.settings import Settings, load
    from app.telemetry.logs import json_logs

    with json_logs():
        asyncio.run(work(load(Settings)))
