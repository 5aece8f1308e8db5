"""The hosts that a ticket's requests may reach, and those that may be given the password."""

from urllib.parse import urlsplit

from baselines.recorded import Recording
from tools.calls import Call, origin_of
from tools.job import Job, Mode


class Hosts:
    def __init__(self, job: Job, recordings: list[Recording]) -> None:
        self._job = job
        self._own = {origin_of(url) for url in (job.site.url, *job.site.hosts, *job.baseline.hosts)}
        self._recorded = {host for recording in recordings for host in recording.hosts}
        self._refused: set[str] = set()
        self.others: set[str] = set()  # Reached, and not the site's own.

    def is_own(self, url: str) -> bool:
        return origin_of(url) in self._own or _upgraded_from(url) in self._own

    def leaks_password(self, call: Call) -> bool:
        # The site's own API often answers on another port, and `capture` has seen it there.
        if self.is_own(call.url) or urlsplit(call.url).hostname == urlsplit(self._job.site.url).hostname:
            return False
        return self._job.redact.holds_password(f"{call.url} {call.fields}")

    def reaches(self, url: str) -> bool:
        if self.is_own(url):
            return True
        origin = origin_of(url)
        if self._job.mode is Mode.CAPTURE or origin in self._recorded:
            self.others.add(origin)
            return True
        if origin not in self._refused:
            self._refused.add(origin)
            self._job.note("host_blocked", origin)
        return False


def _upgraded_from(url: str) -> str:
    parts = urlsplit(url)
    return f"http://{parts.hostname}:80" if parts.scheme == "https" and not parts.port else ""
