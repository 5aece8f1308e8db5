"""The service as it is deployed: `serve` and its workers as processes, with practice portals around them."""

import itertools
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, suppress
from typing import Self

import httpx
import psutil

from sandbox.benchmarks.product import Json, ProductError, Workspace, ticket
from sandbox.portals import GridPortal, Portal
from sandbox.portals.api_baselines import api_baseline
from sandbox.standins.programs import answers, free_port, wait_for

TOKEN = "a-token-for-practice"


class Lots:
    """Portals in a workspace, cars in them, and the truth about those cars."""

    def __init__(self, env: Mapping[str, str] | None = None) -> None:
        self._stack = ExitStack()
        self.workspace = self._stack.enter_context(Workspace({"PARKMEND_TOKEN": TOKEN, **(env or {})}))
        self.portals: dict[tuple[str, str], Portal] = {}
        self._numbers = itertools.count()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._stack.close()

    def add_site(self, vendor: str, site: str, *, browser: bool = False, latency: float = 0) -> Portal:
        """A browser vendor's first site is captured."""
        portal = self.portals[vendor, site] = self._stack.enter_context(GridPortal(latency=latency))
        portal.lot.coupon(Portal.COUPON).stock = 1_000_000
        first = not self.workspace.baseline_file(vendor).exists()
        self.workspace.add(
            vendor, site, portal, api_baseline(portal, vendor, site) if first and not browser else None
        )
        if first and browser:
            self.workspace.capture(vendor, site)
        return portal

    def tickets(self, count: int, vendor: str, site: str | None = None) -> list[Json]:
        """For new cars, spread over the vendor's sites."""
        sites = itertools.cycle([site] if site else [s for v, s in self.portals if v == vendor])
        made = []
        for number, place in zip(itertools.islice(self._numbers, count), sites, strict=False):
            plate = f"{100 + number // 8000}다{1000 + number % 8000}"
            self.portals[vendor, place].lot.park(plate)
            made.append(ticket(f"T-{number}", vendor, place, plate))
        return made

    def discounts(self) -> Counter[str]:
        """By plate, from the portals' own records."""
        return Counter(row.visit.plate for portal in self.portals.values() for row in portal.lot.discounts)


class Deployment(Lots):
    """The first of `processes` is `serve`. Their logs go to `log_file`."""

    def __init__(self, env: Mapping[str, str] | None = None) -> None:
        super().__init__(env)
        self.processes: list[subprocess.Popen[bytes]] = []
        self.log_file = self.workspace.root / "service.log"
        self.database_url = self.workspace.env.get(
            "PARKMEND_DATABASE_URL", f"sqlite:///{self.workspace.home}/parkmend.db"
        )
        self._port = free_port()
        self.url = f"http://127.0.0.1:{self._port}"
        client = httpx.Client(
            base_url=self.url, headers={"Authorization": f"Bearer {TOKEN}"}, timeout=60, trust_env=False
        )
        self.http = self._stack.enter_context(client)

    def __exit__(self, *exception: object) -> None:
        for process in self.processes:
            process.kill()
            process.wait()
        super().__exit__()

    def start(self, workers: int = 1) -> None:
        self.processes = [self._spawn(index) for index in range(workers)]
        self.await_start()

    def add_worker(self) -> None:
        self.processes.append(self._spawn(len(self.processes)))

    def restart(self, index: int) -> None:
        """Replaces a process that has ended."""
        self.processes[index].wait()
        self.processes[index] = self._spawn(index)
        self.await_start()

    def post(self, tickets: list[Json]) -> None:
        self.http.post("/v1/tickets", json=tickets).raise_for_status()

    def result(self, ticket_id: str, seconds: float = 60) -> Json:
        """Waits for the end of the first attempt."""

        def attempted() -> Json | None:
            result: Json = self.http.get(f"/v1/tickets/{ticket_id}").json()
            return result if result.get("outcome") else None

        return wait_for(attempted, seconds, every=0.02)

    def listed(self, **wanted: str) -> Iterator[Json]:
        while True:
            page = self.http.get("/v1/tickets", params={"limit": 1000, **wanted}).raise_for_status().json()
            yield from page["tickets"]
            if not page["next_cursor"]:
                return
            wanted["cursor"] = page["next_cursor"]

    def await_drained(self, seconds: float = 900) -> None:
        """Until no ticket is queued or waiting."""

        def drained() -> bool:
            pages = (
                self.http.get("/v1/tickets", params={"outcome": o, "limit": 1}) for o in ("queued", "waiting")
            )
            return all(page.is_success and not page.json()["tickets"] for page in pages)

        wait_for(drained, seconds, every=0.2)

    def family(self) -> list[psutil.Process]:
        """The processes, with their drivers and browsers."""
        found = []
        for process in self.processes:
            with suppress(psutil.NoSuchProcess):
                parent = psutil.Process(process.pid)
                found += [parent, *parent.children(recursive=True)]
        return found

    def _spawn(self, index: int) -> subprocess.Popen[bytes]:
        command = ["worker"] if index else ["serve", "--port", str(self._port)]
        with self.log_file.open("ab") as log:
            return subprocess.Popen(
                [sys.executable, "-m", "app.cli", *command],
                cwd=self.workspace.root,
                env=self.workspace.env,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )

    def await_start(self) -> None:
        def started() -> bool:
            if any(process.poll() not in (None, -9) for process in self.processes):
                raise ProductError(f"the service did not start\n{self.log_file.read_text()[-3000:]}")
            workers = answers(f"{self.url}/healthz") and self.http.get("/v1/workers")
            return bool(workers and workers.is_success and len(workers.json()) >= len(self.processes))

        wait_for(started, 120, every=0.1)
