"""How GitHub is reached, and how it fails. PyGithub is slow to import, so it is not imported here."""

from dataclasses import dataclass, field
from datetime import datetime


@dataclass(frozen=True)
class App:
    id: str
    installation: int
    key: str = field(repr=False)


@dataclass(frozen=True)
class Access:
    api_url: str
    token: str = field(default="", repr=False)
    app: App | None = None


class GitHubError(Exception):
    def __init__(self, message: str, status: int = 0, retry_at: datetime | None = None) -> None:
        super().__init__(message)
        self.status = status  # 0 when nothing came back.
        self.retry_at = retry_at  # When a rate limit ends.
