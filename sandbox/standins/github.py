"""A loopback GitHub: git objects, branches and pull requests, with requests checked against GitHub's schema."""

from __future__ import annotations

import base64
import hashlib
import json
import re
import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self
from urllib.parse import parse_qsl, unquote, urlsplit

from jsonschema import Draft4Validator

from sandbox.portals.web import Request, Response, Server

Json = dict[str, Any]
TOKEN = "standin-token-8f41c07d"
MAX_BODY = 65_536
_OPERATIONS = json.loads(Path(__file__).with_name("github_schema.json").read_text())["operations"]
_REPO = "/repos/{owner}/{repo}"


class _RefusedError(Exception):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


def _sha(content: object) -> str:
    return hashlib.sha1(json.dumps(content, sort_keys=True).encode()).hexdigest()


@dataclass
class Repo:
    """The default branch is `trunk`, so that a client which assumes `main` fails."""

    name: str
    trees: dict[str, dict[str, str]] = field(default_factory=dict)
    commits: dict[str, Json] = field(default_factory=dict)
    branches: dict[str, str] = field(default_factory=dict)
    pulls: list[Json] = field(default_factory=list)

    def files(self, branch: str = "trunk") -> dict[str, str]:
        return (
            self.trees[self.commits[self.branches[branch]]["tree"]["sha"]] if branch in self.branches else {}
        )

    def commit(self, files: Mapping[str, str], branch: str = "trunk") -> None:
        """As a person would."""
        parents = [self.branches[branch]] if branch in self.branches else []
        tree = self._store_tree({**self.files(branch), **files})
        self.branches[branch] = self._create_commit({"message": "Edit", "tree": tree, "parents": parents})[
            "sha"
        ]

    def changed_files(self, pull: Json) -> dict[str, str]:
        ours = self._ancestry(self.branches[pull["head"]["ref"]])
        fork = next(sha for sha in self._ancestry(self.branches["trunk"]) if sha in ours)
        before = self.trees[self.commits[fork]["tree"]["sha"]]
        return {
            path: text for path, text in self.files(pull["head"]["ref"]).items() if before.get(path) != text
        }

    def merge(self, pull: Json) -> None:
        self.commit(self.changed_files(pull))
        pull.update(state="closed", merged_at="2027-01-01T00:00:00Z")

    def operations(self) -> dict[str, Callable[[Json], object]]:
        return {
            "GET ": lambda _: {"full_name": self.name, "default_branch": "trunk"},
            "GET /contents/{path}": self._contents,
            "GET /git/ref/{ref}": lambda r: {
                "object": {"sha": self.branches[r["ref"].removeprefix("heads/")]}
            },
            "GET /git/commits/{commit_sha}": lambda r: self.commits[r["commit_sha"]],
            "POST /git/trees": self._create_tree,
            "POST /git/commits": self._create_commit,
            "POST /git/refs": self._create_ref,
            "PATCH /git/refs/{ref}": self._update_ref,
            "GET /pulls": self._list_pulls,
            "POST /pulls": self._create_pull,
            "PATCH /pulls/{pull_number}": self._update_pull,
        }

    def _contents(self, request: Json) -> Json:
        text = self.files(request.get("ref", "trunk"))[request["path"]]
        return {"type": "file", "encoding": "base64", "content": base64.encodebytes(text.encode()).decode()}

    def _store_tree(self, files: dict[str, str]) -> str:
        self.trees[_sha(files)] = files
        return _sha(files)

    def _create_tree(self, request: Json) -> Json:
        base = self.trees[request["base_tree"]] if "base_tree" in request else {}
        return {"sha": self._store_tree(base | {each["path"]: each["content"] for each in request["tree"]})}

    def _create_commit(self, request: Json) -> Json:
        sha = _sha([request, len(self.commits)])
        parents = [{"sha": self.commits[parent]["sha"]} for parent in request["parents"]]
        tree = {"sha": request["tree"]}
        return self.commits.setdefault(
            sha, {"sha": sha, "message": request["message"], "tree": tree, "parents": parents}
        )

    def _ancestry(self, sha: str) -> list[str]:
        return [
            sha,
            *(each for parent in self.commits[sha]["parents"] for each in self._ancestry(parent["sha"])),
        ]

    def _create_ref(self, request: Json) -> Json:
        branch = request["ref"].removeprefix("refs/heads/")
        if branch in self.branches:
            raise _RefusedError(422, "Reference already exists")
        self.branches[branch] = request["sha"]
        return {"ref": request["ref"], "object": {"sha": request["sha"]}}

    def _update_ref(self, request: Json) -> Json:
        branch = request["ref"].removeprefix("heads/")
        if self.branches[branch] not in self._ancestry(request["sha"]) and not request.get("force"):
            raise _RefusedError(422, "Update is not a fast forward")
        self.branches[branch] = request["sha"]
        return {"object": {"sha": request["sha"]}}

    def _list_pulls(self, request: Json) -> list[Json]:
        state = request.get("state", "open")
        return [
            pull
            for pull in reversed(self.pulls)
            if state in ("all", pull["state"]) and request.get("head") in (None, pull["head"]["label"])
        ][: int(request.get("per_page", 30))]

    def _create_pull(self, request: Json) -> Json:
        head = {"ref": request["head"], "label": f"{request['owner']}:{request['head']}"}
        if request["head"] not in self.branches or len(request["body"]) > MAX_BODY:
            raise _RefusedError(422, "Validation Failed")
        if any(pull["head"] == head and pull["state"] == "open" for pull in self.pulls):
            raise _RefusedError(422, f"A pull request already exists for {head['label']}.")
        number = len(self.pulls) + 1
        self.pulls.append(
            {key: request.get(key) for key in ("title", "body", "draft", "merged_at")}
            | {"number": number, "state": "open", "head": head, "base": {"ref": request["base"]}}
            | {"html_url": f"https://github.example/{self.name}/pull/{number}"}
        )
        return self.pulls[-1]

    def _update_pull(self, request: Json) -> Json:
        pull = self.pulls[int(request["pull_number"]) - 1]
        pull.update({key: request[key] for key in ("title", "body", "state") if key in request})
        return pull


class GitHub:
    """Serves inside a `with` block. `violations` lists the requests that broke the schema or were no draft.

    `fault` may answer a request in GitHub's place, and `spoil` may replace the reply to one that was carried out.
    """

    def __init__(self) -> None:
        self.repos: dict[str, Repo] = {}
        self.requests: list[Request] = []
        self.violations: list[str] = []
        self.fault: Callable[[Request], Response | None] = lambda _: None
        self.spoil: Callable[[Request], Response | None] = lambda _: None
        self._lock = threading.Lock()

    def __enter__(self) -> Self:
        self._server = Server(self._serve)
        handler: Any = self._server.RequestHandlerClass
        self._server.RequestHandlerClass = type("WithPatch", (handler,), {"do_PATCH": handler.do_GET})
        return self

    def __exit__(self, *exception: object) -> None:
        self._server.stop()

    def repo(self, name: str, files: Mapping[str, str]) -> Repo:
        self.repos[name] = Repo(name)
        self.repos[name].commit(files)
        return self.repos[name]

    def env(self, name: str) -> dict[str, str]:
        """The settings that send parkmend's drafts here."""
        return {
            "PARKMEND_GITHUB_REPO": name,
            "PARKMEND_GITHUB_TOKEN": TOKEN,
            "PARKMEND_GITHUB_API_URL": self._server.url,
        }

    def _serve(self, request: Request) -> Response:
        self.requests.append(request)
        if answer := self.fault(request):
            return answer
        try:
            with self._lock:
                response = Response.json(self._answer(request), 201 if request.method == "POST" else 200)
        except _RefusedError as refusal:
            return Response.json({"message": str(refusal)}, refusal.status)
        except KeyError:
            return Response.json({"message": "Not Found"}, 404)
        return self.spoil(request) or response

    def _answer(self, request: Request) -> object:
        operation, values = self._checked(request)
        scheme, _, credential = request.headers.get("authorization", "").partition(" ")
        if operation.endswith("/access_tokens") and scheme == "Bearer" and credential.count(".") == 2:
            return {"token": TOKEN, "expires_at": "2100-01-01T00:00:00Z"}
        if credential != TOKEN:
            raise _RefusedError(401, "Bad credentials")
        return self.repos[f"{values['owner']}/{values['repo']}"].operations()[operation.replace(_REPO, "")](
            values
        )

    def _checked(self, request: Request) -> tuple[str, Json]:
        line = f"{request.method} {unquote(request.path)}"
        for operation, schema in _OPERATIONS.items():
            pattern = re.sub(
                r"\{(\w+)\}", r"(?P<\1>[^/]+)", re.sub(r"\{(path|ref)\}", r"(?P<\1>.+)", operation)
            )
            if found := re.fullmatch(pattern, line):
                query, body = (
                    dict(parse_qsl(urlsplit(request.target).query)),
                    json.loads(request.body or "{}"),
                )
                numbers = {name: int(value) for name, value in query.items() if name.endswith("page")}
                faults = _faults({"properties": schema["query"]}, query | numbers)
                faults += _faults(schema.get("body", {}), body)
                if operation == f"POST {_REPO}/pulls" and body.get("draft") is not True:
                    faults.append("not a draft")
                if not faults:
                    return operation, query | body | found.groupdict()
                break
        else:
            faults = ["no such operation"]
        self.violations += [f"{line}: {fault}" for fault in faults]
        raise _RefusedError(422, "Validation Failed")


def _faults(schema: Json, value: Json) -> list[str]:
    """The published schemas let unknown keys pass, so a misspelt one is refused here."""
    closed = {"properties": {}, **schema, "additionalProperties": False}
    return [error.message for error in Draft4Validator(closed).iter_errors(value)]
