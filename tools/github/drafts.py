"""Brings one draft PR up to date. Any run may be repeated, after a crash or beside another worker's."""

import hashlib
import json
import re
from collections.abc import Callable, Mapping
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Literal

from pydantic import BaseModel

from tools.github.access import Access, GitHubError

if TYPE_CHECKING:
    from tools.github.repository import Pull, Repository

MAX_BODY = 60_000  # GitHub's limit is 65,536.
_MARKS = re.compile(r"^<!-- parkmend: ([0-9a-f ]*) -->\s*\Z", re.MULTILINE)
_TRAILER = "Parkmend-Tree: "
# Gives a file of the default branch, or None.
Reader = Callable[[str], str | None]


@dataclass(frozen=True)
class Draft:
    repository: str
    branch: str  # Ends in a hyphen and an id. What stands before is the same for all of a vendor's drafts.
    title: str
    marks: frozenset[str]  # One for each difference. They tell the same change when our records are lost.
    compose: Callable[[Reader], tuple[Mapping[str, str], str]]  # The changed files, and the body.


class Sent(BaseModel):
    url: str
    branch: str
    state: Literal["open", "merged", "closed"]
    files: str = ""  # A digest of what was last pushed.
    body: str = ""  # And of what was last said.


def publish(access: Access, draft: Draft, sent: Sent | None) -> Sent | None:
    """None if there is no PR, because the repository's files need no change."""
    from tools.github.repository import Repository

    with closing(Repository(access, draft.repository)) as repository:
        try:
            return _publish(repository, draft, sent)
        except GitHubError as error:
            # Another worker got there first, or a write landed though its reply was an error.
            if error.status != 422 and error.status < 500:
                raise
            return _publish(repository, draft, sent)


def _publish(repository: "Repository", draft: Draft, sent: Sent | None) -> Sent | None:
    pull = _existing(repository, draft, sent)
    if pull:
        known = sent or Sent(url=pull.url, branch=pull.branch, state=pull.state)
        sent = known.model_copy(update={"state": pull.state})
        if pull.state != "open" or _marks(pull) > draft.marks:
            return sent
    base = repository.default_branch()
    files, body = draft.compose(partial(repository.read, branch=base))
    if not files:
        return sent
    body = f"{_fitted(body)}\n\n<!-- parkmend: {' '.join(sorted(draft.marks)[:300])} -->\n"
    branch = sent.branch if sent else draft.branch
    if not sent or sent.files != _digest(files):
        _push(repository, base, branch, files, draft.title)
    if not sent:
        pull = _open(repository, draft, base, body)
        sent = Sent(url=pull.url, branch=branch, state=pull.state)
    elif pull and sent.body != _digest(body):
        repository.describe(pull, title=draft.title, body=body)
    return sent.model_copy(update={"files": _digest(files), "body": _digest(body)})


def _existing(repository: "Repository", draft: Draft, sent: Sent | None) -> "Pull | None":
    if sent:
        return next(iter(repository.pulls(sent.branch)), None)
    family = draft.branch.rpartition("-")[0]
    pulls = [pull for pull in repository.pulls() if pull.branch.rpartition("-")[0] == family]
    same = [pull for pull in pulls if pull.branch == draft.branch]
    same += [pull for pull in pulls if pull.state == "open" and _marks(pull) & draft.marks]
    same += [pull for pull in pulls if pull.state == "closed" and _marks(pull) >= draft.marks]
    return next(iter(same), None)


def _push(repository: "Repository", base: str, branch: str, files: Mapping[str, str], title: str) -> None:
    """Never forces, and leaves a branch alone once a person has committed to it."""
    start = repository.head(base)
    tree = repository.create_tree(start, files)
    message = f"{title}\n\n{_TRAILER}{tree}"
    if repository.create_branch(branch, repository.create_commit(message, tree, [start.sha])):
        return
    head = repository.head(branch)
    if head.tree != tree and (not head.message or f"{_TRAILER}{head.tree}" in head.message):
        # With the default branch as a parent, what has landed there stays out of the PR's diff.
        parents = list(dict.fromkeys([head.sha, start.sha]))
        repository.advance_branch(branch, repository.create_commit(message, tree, parents))


def _open(repository: "Repository", draft: Draft, base: str, body: str) -> "Pull":
    try:
        return repository.create_draft(branch=draft.branch, base=base, title=draft.title, body=body)
    except GitHubError as error:
        if error.status == 422 and (pulls := repository.pulls(draft.branch)):
            return pulls[0]
        raise


def _marks(pull: "Pull") -> frozenset[str]:
    found = _MARKS.search(pull.body or "")
    return frozenset(found[1].split() if found else ())


def _fitted(body: str) -> str:
    """Cut at a line, so that no code span is left open."""
    if len(body) <= MAX_BODY:
        return body
    kept = body[:MAX_BODY].rpartition("\n")[0]
    return kept + "\n```" * (kept.count("```") % 2) + "\n\nThe rest is left out."


def _digest(content: object) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:16]
