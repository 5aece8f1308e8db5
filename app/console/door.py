"""Who gets in: the pace of password guesses, and the code that makes the first account."""

import asyncio
import secrets
import sys
from pathlib import Path

from limits import parse
from limits.storage import MemoryStorage
from limits.strategies import MovingWindowRateLimiter

from app.store.database import Database
from app.store.operators import list_operators, name_key, password_fits
from app.telemetry.logs import log
from baselines.files import write_whole

# The tightest limit is for one name from one address, so that a stranger cannot easily lock an operator out.
_NAME_AT_ADDRESS, _ADDRESS, _NAME = map(parse, ("5/5 minutes", "30/5 minutes", "100/hour"))


class TooManyTries(Exception):
    pass


class Door:
    def __init__(self, database: Database, home: Path) -> None:
        self._database = database
        self._failures = MovingWindowRateLimiter(MemoryStorage())
        # One check at a time: a hash takes 64 MB, and a burst must not outrun the count of failures.
        self._turn = asyncio.Lock()
        self._setup_code = secrets.token_hex(12)
        self.setup_file = home / "console-setup-code"
        with database.engine.connect() as connection:
            self.offers_setup = not list_operators(connection)
        if self.offers_setup:
            write_whole(self.setup_file, f"{self._setup_code}\n")
            # Logs are shipped elsewhere, so they get the file's name. A person at the terminal gets the code.
            log.info("console_setup_code_in_file", file=str(self.setup_file))
            if sys.stderr.isatty():
                print(f"Setup code for the console's first account: {self._setup_code}", file=sys.stderr)

    def is_setup_code(self, code: str) -> bool:
        return self.offers_setup and secrets.compare_digest(code.strip().encode(), self._setup_code.encode())

    def end_setup(self) -> None:
        self.offers_setup = False
        self.setup_file.unlink(missing_ok=True)

    async def admits(self, name: str, password: str, address: str) -> bool:
        key = name_key(name)
        counts = ((_NAME_AT_ADDRESS, (key, address)), (_ADDRESS, (address,)), (_NAME, (key,)))
        async with self._turn:
            if not all(self._failures.test(limit, *keys) for limit, keys in counts):
                raise TooManyTries
            if await self._database.read(password_fits, name, password):
                self._failures.clear(_NAME_AT_ADDRESS, key, address)
                return True
            for limit, keys in counts:
                self._failures.hit(limit, *keys)
        return False
