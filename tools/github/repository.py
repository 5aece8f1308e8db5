"""The few REST calls that a draft PR needs, through PyGithub.

Its requester is used rather than its objects, which complete themselves with further requests.
"""

import base64
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any, Literal
from urllib.parse import quote

from github import Auth, Github, GithubException
from pydantic import BaseModel
from requests import RequestException

from tools.github.access import Access, GitHubError

TIMEOUT_SECONDS = 10
LONGEST_WAIT = timedelta(hours=1)


class Pull(BaseModel):
    number: int
    url: str
    branch: str
    state: Literal["open", "merged", "closed"]
    body: str | None = None


@dataclass(frozen=True)
class Commit:
    sha: str
    tree: str
    message: str


class Repository:
    """Every method raises `GitHubError`. Nothing is retried here, because a POST may have landed."""

    def __init__(self, access: Access, name: str) -> None:
        self.name = name
        auth: Auth.Auth = (
            Auth.AppAuth(access.app.id, access.app.key).get_installation_auth(access.app.installation)
            if access.app
            else Auth.Token(access.token)
        )
        # A draft is four writes, far below the rate at which GitHub asks for pauses.
        self._client = Github(
            auth=auth,
            base_url=access.api_url.rstrip("/"),
            timeout=TIMEOUT_SECONDS,
            retry=None,
            seconds_between_requests=None,
            seconds_between_writes=None,
        )

    def close(self) -> None:
        self._client.close()

    def default_branch(self) -> str:
        return str(self._call("GET", "").get("default_branch", "main"))

    def read(self, path: str, branch: str) -> str | None:
        """None if there is no such file."""
        file = self._find(f"/contents/{quote(path)}", ref=branch)
        if not isinstance(file, dict):
            return None
        if file.get("encoding") == "none":  # Above 1 MB.
            file = self._call("GET", f"/git/blobs/{file['sha']}")
        try:
            return base64.b64decode(file["content"]).decode()
        except UnicodeDecodeError:
            return None

    def head(self, branch: str) -> Commit:
        sha = self._call("GET", f"/git/ref/heads/{quote(branch)}")["object"]["sha"]
        commit = self._call("GET", f"/git/commits/{sha}")
        return Commit(sha, commit["tree"]["sha"], commit.get("message", ""))

    def create_tree(self, base: Commit, files: Mapping[str, str]) -> str:
        tree = [
            {
                "path": path,
                "mode": "100755" if text.startswith("#!") else "100644",
                "type": "blob",
                "content": text,
            }
            for path, text in files.items()
        ]
        return str(self._call("POST", "/git/trees", {"base_tree": base.tree, "tree": tree})["sha"])

    def create_commit(self, message: str, tree: str, parents: Sequence[str]) -> str:
        commit = {"message": message, "tree": tree, "parents": list(parents)}
        return str(self._call("POST", "/git/commits", commit)["sha"])

    def create_branch(self, branch: str, sha: str) -> bool:
        """False if it is there already."""
        try:
            self._call("POST", "/git/refs", {"ref": f"refs/heads/{branch}", "sha": sha})
        except GitHubError as error:
            if error.status != 422:
                raise
            return False
        return True

    def advance_branch(self, branch: str, sha: str) -> None:
        self._call("PATCH", f"/git/refs/heads/{quote(branch)}", {"sha": sha})

    def pulls(self, branch: str | None = None) -> list[Pull]:
        """The newest hundred in any state, or those of one branch."""
        head = {"head": f"{self.name.split('/')[0]}:{branch}"} if branch else {}
        pulls = [_pull(each) for each in self._find("/pulls", state="all", per_page=100, **head) or []]
        return [pull for pull in pulls if branch in (None, pull.branch)]

    def create_draft(self, *, branch: str, base: str, title: str, body: str) -> Pull:
        request = {"title": title, "body": body, "head": branch, "base": base, "draft": True}
        return _pull(request | self._call("POST", "/pulls", request))

    def describe(self, pull: Pull, *, title: str, body: str) -> None:
        self._call("PATCH", f"/pulls/{pull.number}", {"title": title, "body": body})

    def _find(self, path: str, **query: object) -> Any:
        try:
            return self._call("GET", path, **query)
        except GitHubError as error:
            if error.status == 404:
                return None
            raise

    def _call(self, verb: str, path: str, body: object = None, **query: object) -> Any:
        url = f"/repos/{self.name}{path}"
        try:
            return self._client.requester.requestJsonAndCheck(verb, url, query or None, input=body)[1]
        except GithubException as error:
            message = f"GitHub answered {error.status} to {verb} {url}: {_said(error.data)}"
            raise GitHubError(message, error.status, _limit_ends(error.headers or {})) from None
        except RequestException as error:
            raise GitHubError(f"GitHub could not be reached ({type(error).__name__}).") from None


def _pull(reply: Mapping[str, Any]) -> Pull:
    head = reply.get("head", "")
    merged = reply.get("merged_at") or reply.get("merged")
    return Pull(
        number=reply["number"],
        url=reply["html_url"],
        branch=head.get("ref", "") if isinstance(head, dict) else head.rpartition(":")[2],
        state="merged" if merged else reply.get("state", "open"),
        body=reply.get("body"),
    )


def _said(data: object) -> str:
    if not isinstance(data, dict):
        return ""
    details = [each.get("message", "") if isinstance(each, dict) else each for each in data.get("errors", [])]
    return re.sub(r"\s+", " ", " ".join(map(str, [data.get("message", ""), *details]))).strip()[:300]


def _limit_ends(headers: Mapping[str, str]) -> datetime | None:
    now = datetime.now(UTC)
    if (pause := headers.get("retry-after", "")).isdecimal():
        seconds = float(pause)
    elif headers.get("x-ratelimit-remaining") == "0" and headers.get("x-ratelimit-reset", "").isdecimal():
        seconds = float(headers["x-ratelimit-reset"]) - now.timestamp()
    else:
        return None
    return now + timedelta(seconds=min(seconds, LONGEST_WAIT.total_seconds()))
