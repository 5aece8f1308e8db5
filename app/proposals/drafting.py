"""The draft PRs of a proposal: one for the baseline, and one more if the batch lives in another repository."""

from collections.abc import Mapping, Sequence
from contextlib import closing
from functools import partial

from app.proposals import wording
from app.proposals.records import Proposal
from app.proposals.settings import GitHubSettings
from app.store.incidents import Incident
from baselines.batch import Batch
from baselines.batch_patch import apply_diff, patch_batch
from baselines.patch import patch_text
from tools.github.access import Access
from tools.github.drafts import Draft, Reader


def drafts_of(
    proposal: Proposal, incident: Incident | None, batch: Batch, local_text: str, settings: GitHubSettings
) -> list[Draft]:
    """The baseline's comes first. The files that they may touch are fixed here, by settings and baseline."""
    own, path = str(settings.github_repo), settings.path_of(proposal.vendor)
    batch_repository = batch.repository or own

    def compose(repository: str, read: Reader) -> tuple[Mapping[str, str], str]:
        files, section = (
            _batch_files(proposal, batch.files, read) if repository == batch_repository else ({}, [])
        )
        if repository == own:
            current = read(path)
            patched = patch_text(
                local_text if current is None else current, proposal.change, f"{own}: {path}"
            )
            files |= {path: patched} if patched != current else {}
        return files, wording.body(proposal, incident, section)

    repositories = dict.fromkeys([own, batch_repository] if batch.files else [own])
    title, marks = wording.title(proposal), proposal.change.marks
    return [Draft(each, proposal.branch, title, marks, partial(compose, each)) for each in repositories]


def read_files(access: Access, repository: str, names: Sequence[str]) -> dict[str, str]:
    from tools.github.repository import Repository

    with closing(Repository(access, repository)) as source:
        return _read_all(names, partial(source.read, branch=source.default_branch()))


def _read_all(names: Sequence[str], read: Reader) -> dict[str, str]:
    return {name: text for name in names if (text := read(name)) is not None}


def _batch_files(proposal: Proposal, names: Sequence[str], read: Reader) -> tuple[dict[str, str], list[str]]:
    if not names:
        return {}, []
    files = _read_all(names, read)
    patch = patch_batch(files, proposal.change)
    by_model = apply_diff(files | patch.files, proposal.batch_diff or "") or {}
    unread = [name for name in names if name not in files]
    return patch.files | by_model, wording.batch_section(patch, by_model, unread)
