"""Real servers for tests and benchmarks, on loopback: PostgreSQL, and Datadog's test agent."""

import os
import shutil
import socket
import subprocess
import tempfile
import time
import uuid
from collections.abc import Callable
from pathlib import Path
from typing import Any, Self, TypeVar

import httpx

Value = TypeVar("Value")


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def wait_for(look: Callable[[], Value | None], seconds: float = 60, every: float = 0.05) -> Value:
    """The first true value that `look` gives."""
    until = time.monotonic() + seconds
    while not (found := look()):
        if time.monotonic() > until:
            raise TimeoutError(f"{look.__qualname__} was not true within {seconds:g} s")
        time.sleep(every)
    return found


def answers(url: str) -> bool:
    try:
        return httpx.get(url, trust_env=False, verify=False).is_success
    except httpx.TransportError:
        return False


class Postgres:
    """A cluster of its own in a temporary folder."""

    @staticmethod
    def programs() -> Path | None:
        found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
        return Path(found).resolve().parent if found else None

    def __enter__(self) -> Self:
        self._folder = Path(tempfile.mkdtemp(prefix="parkmend-postgres-"))
        self._user = "postgres" if os.geteuid() == 0 else None  # It refuses to run as root.
        if self._user:
            shutil.chown(self._folder, self._user)
        self._port = free_port()
        self._run(
            "initdb", "-D", "data", "-U", "parkmend", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync"
        )
        self.start()
        return self

    def __exit__(self, *exception: object) -> None:
        if (self._folder / "data/postmaster.pid").exists():
            self.stop()
        shutil.rmtree(self._folder)

    def start(self) -> None:
        options = f"-p {self._port} -c listen_addresses=127.0.0.1 -c unix_socket_directories=''"
        self._run("pg_ctl", "-D", "data", "-l", "log", "-o", options, "-w", "start")

    def stop(self) -> None:
        """As a crash does, with no checkpoint."""
        self._run("pg_ctl", "-D", "data", "-m", "immediate", "-w", "stop")

    def new_database(self) -> str:
        name = f"db_{uuid.uuid4().hex}"
        self._run("createdb", "-h", "127.0.0.1", "-p", str(self._port), "-U", "parkmend", name)
        return f"postgresql://parkmend@127.0.0.1:{self._port}/{name}"

    def _run(self, program: str, *arguments: str) -> None:
        command = [f"{self.programs()}/{program}", *arguments]
        subprocess.run(command, cwd=self._folder, user=self._user, check=True, stdout=subprocess.DEVNULL)


class TraceAgent:
    """ddapm-test-agent, from an environment of its own, since what it installs changes the model's client."""

    PROGRAM = Path(__file__).resolve().parents[2] / ".venv/ddapm/bin/ddapm-test-agent"

    def __enter__(self) -> Self:
        port = free_port()
        self.url = f"http://127.0.0.1:{port}"
        ports = ("-p", port, "--otlp-http-port", free_port(), "--otlp-grpc-port", free_port())
        self._process = subprocess.Popen(
            [self.PROGRAM, "--host", "127.0.0.1", "--disable-llmobs-data-forwarding", *map(str, ports)],
            env={name: value for name, value in os.environ.items() if not name.startswith("DD_")},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        try:
            wait_for(lambda: answers(f"{self.url}/info"))
        except TimeoutError:
            self.__exit__()
            raise
        return self

    def __exit__(self, *exception: object) -> None:
        self._process.kill()
        self._process.wait()

    def spans(self) -> list[dict[str, Any]]:
        traces = httpx.get(f"{self.url}/test/session/traces", trust_env=False).json()
        return [span for trace in traces for span in trace]
