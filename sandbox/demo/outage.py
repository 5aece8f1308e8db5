"""`parkmend demo --serve`: the real service and its console, while failed tickets keep arriving."""

import itertools
import json
import secrets
import subprocess
import sys
import threading
import time
import webbrowser
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

import httpx

from app.settings import Settings
from app.store.database import Database
from app.store.operators import create_operator
from sandbox.benchmarks.product import Json, ProductError, Workspace, ticket
from sandbox.demo.desk import private_workspace, terminal
from sandbox.portals import ClassicPortal, GridPortal, Portal

OPERATOR, SITE = "demo", "tower"
SECONDS_BETWEEN_TICKETS = 4
MAX_TICKETS = 2000
_ERROR = "Timeout 30000ms exceeded while waiting for the login form"


def serve_outage(browser: Path, port: int) -> None:
    """Runs until it is interrupted."""
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        workspace = stack.enter_context(private_workspace(browser))
        portals: dict[str, Portal] = {"hanbit": GridPortal(), "nuri": ClassicPortal()}
        terminal.print("Capturing two practice portals while they are healthy...")
        for vendor, portal in portals.items():
            workspace.add(vendor, SITE, stack.enter_context(portal))
            workspace.capture(vendor, SITE)
        portals["hanbit"].switch("ids_renamed", "notice_modal")
        portals["nuri"].switch("coupon_gone")

        password, token = secrets.token_hex(6), secrets.token_urlsafe()
        # Not validated, because that would read the user's own settings.
        with closing(Database(Settings.model_construct(home=workspace.home))) as database:
            create_operator(database, OPERATOR, password)
        workspace.env["PARKMEND_TOKEN"] = token
        address = stack.enter_context(_service(workspace, port))
        _welcome(f"{address}/console/", password)

        headers = {"Authorization": f"Bearer {token}"}
        api = stack.enter_context(
            httpx.Client(base_url=address, headers=headers, trust_env=False, timeout=60)
        )
        arrivals = _failed_tickets(portals)
        batch = list(itertools.islice(arrivals, 8))
        while batch:
            api.post("/v1/tickets", json=batch).raise_for_status()
            time.sleep(SECONDS_BETWEEN_TICKETS)
            batch = list(itertools.islice(arrivals, 1))
        threading.Event().wait()


def _welcome(console: str, password: str) -> None:
    terminal.print(
        "\nhanbit has changed its pages: its tickets are recovered, and a fix is proposed."
        "\nnuri has withdrawn its day pass: those tickets go to a person."
        f"\n\n  Console   {console}\n  Name      {OPERATOR}\n  Password  {password}"
        f"\n\nA ticket arrives every {SECONDS_BETWEEN_TICKETS} seconds. Ctrl-C ends it and removes its data."
    )
    if sys.stdout.isatty():
        # A browser in the terminal would hold the tickets up.
        threading.Thread(target=webbrowser.open, args=[console], daemon=True).start()


def _failed_tickets(portals: dict[str, Portal]) -> Iterator[Json]:
    for number in range(1, MAX_TICKETS):
        vendor = "hanbit" if number % 3 else "nuri"
        plate = f"{10 + number * 7 % 89}{'가나다라마'[number % 5]}{1000 + number * 613 % 9000}"
        portals[vendor].lot.park(plate)
        coupon = "day-pass" if number % 4 == 3 else "1-hour"
        yield ticket(f"T-{1000 + number}", vendor, SITE, plate, coupon, error=_ERROR)


@contextmanager
def _service(workspace: Workspace, port: int) -> Iterator[str]:
    log = workspace.root / "service.log"
    with log.open("wb") as output:
        process = subprocess.Popen(
            [sys.executable, "-m", "app.cli", "serve", "--port", str(port)],
            cwd=workspace.root,
            env=workspace.env,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
        )
    try:
        while not (served := _served_port(log.read_text(encoding="utf-8", errors="replace"))):
            if process.poll() is not None:
                raise ProductError(log.read_text(encoding="utf-8").removeprefix("parkmend: "))
            time.sleep(0.1)
        yield f"http://127.0.0.1:{served}"
    finally:
        process.terminate()
        process.wait()


def _served_port(log: str) -> int | None:
    whole_lines = log.split("\n")[:-1]
    return next((json.loads(line)["port"] for line in whole_lines if '"serving"' in line), None)
