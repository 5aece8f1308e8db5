"""Where tickets and patrols hand in a change, and get its proposal's link."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from time import monotonic

from sqlalchemy import Connection, delete, select

from agents.rules import describe
from agents.state import State
from app.catalog import Catalog
from app.proposals.courier import LINK_SECONDS, Courier
from app.proposals.drafting import read_files
from app.proposals.folder import store_revision, write_folder
from app.proposals.records import (
    Proposal,
    find_proposals,
    holders,
    keep_other_sites,
    new_proposal,
    note_sighting,
    open_proposal_id,
    open_proposals,
    proposal_in_turn,
    save,
    take_turn,
)
from app.proposals.settings import GitHubSettings
from app.settings import Settings, load
from app.store.accounts import stop_account
from app.store.database import Database
from app.store.incidents import file_by_reason, join_incident, touch_incident
from app.store.proposal_tables import proposals
from app.store.tables import overlays
from baselines.change import Change
from baselines.files import load_baseline, read_text
from baselines.patch import fits, patch_text
from domain.diagnosis import Step
from domain.errors import BadInput
from domain.outcome import Reason
from tools.github.access import GitHubError
from tools.job import Job, Mode

# How often an open proposal's counts are refreshed, and its PR is looked at.
REFRESH_SECONDS = 300
TURN_SECONDS = 10
# A baseline's file while it is being edited. Tickets report that, and the next sweep catches up.
_UNREADABLE = (BadInput, OSError, UnicodeDecodeError)


class Proposals:
    def __init__(self, settings: Settings, database: Database, catalog: Catalog) -> None:
        self._home = settings.home
        self._database = database
        self._catalog = catalog
        self._github = load(GitHubSettings)
        access = self._github.access()
        self._courier = access and Courier(self._github, access, settings.home, database, catalog)
        self._turns: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._refreshed: dict[str, tuple[int, float]] = {}  # The revision, and until when that holds.

    async def covering(self, job: Job, change: Change) -> str | None:
        found, rest = await self._database.read(holders, job.baseline, change)
        if rest:
            return None
        proposal = found[0]
        if proposal.state == "open" and _extended(proposal.change, change) != proposal.change:
            proposal = await self._database.write(self._hand_in, job, change, None, None)
        return await self._link(job, change, proposal) if proposal.link == proposal.folder else proposal.link

    @asynccontextmanager
    async def turn(self, job: Job) -> AsyncIterator[None]:
        async with AsyncExitStack() as stack:
            with suppress(TimeoutError):  # A look at a site that hangs must not hold up the other sites.
                async with asyncio.timeout(TURN_SECONDS):
                    await stack.enter_async_context(self._turns[job.baseline.vendor])
            yield

    async def seen_before(self, job: Job, change: Change) -> bool:
        return await self._database.write(note_sighting, job.baseline.vendor, change)

    async def batch_files(self, job: Job) -> Mapping[str, str]:
        batch = job.baseline.batch
        if self._courier and batch and batch.files:
            repository = str(batch.repository or self._github.github_repo)
            with suppress(GitHubError, TimeoutError):
                async with asyncio.timeout(LINK_SECONDS):
                    return await asyncio.to_thread(read_files, self._courier.access, repository, batch.files)
        return {}

    async def propose(
        self, job: Job, change: Change, *, explanation: str | None = None, batch_diff: str | None = None
    ) -> str:
        proposal = await self._database.write(self._hand_in, job, change, explanation, batch_diff)
        job.note("proposed", describe(change).summary)
        return await self._link(job, change, proposal)

    def note_attempt(self, connection: Connection, job: Job, state: State) -> None:
        """Files the ticket under its incident, inside the transaction that stores the attempt's findings."""
        vendor, verdict = job.baseline.vendor, state.verdict
        if not state.diagnosis or not verdict:
            return
        if any(
            event.action == "looked_again" and event.detail == Reason.LOGIN_REJECTED for event in job.events
        ):
            stop_account(connection, job.account)
        if verdict.reason is Reason.VERIFIED:
            replayed = job.finished - {each.step for each in state.differences}
            self.note_unchanged(connection, vendor, {job.ticket.site: replayed})
        if not state.proposal:
            reason = verdict.cause or verdict.reason
            file_by_reason(connection, job.ticket.ticket_id, vendor, state.diagnosis, reason.value)
            return
        # Its PR may have been opened since the graph was given the link.
        take_turn(connection, vendor)
        named = (proposals.c.link == state.proposal) | (proposals.c.folder == state.proposal)
        proposal, *_ = find_proposals(connection, proposals.c.vendor == vendor, named)
        state.proposal = proposal.link
        touch_incident(connection, proposal.id, vendor, describe(proposal.change))
        join_incident(connection, proposal.id, job.ticket.ticket_id)

    def note_unchanged(self, connection: Connection, vendor: str, sites: Mapping[str, set[Step]]) -> None:
        """A site at which the old step still replays must keep it, whatever the vendor's other sites do."""
        if vendor in self._catalog.vendors() and (proposal_id := open_proposal_id(connection, vendor)):
            proposal = proposal_in_turn(connection, vendor, proposal_id)
            before = proposal.change.model_copy(deep=True)
            for site, steps in sites.items():
                proposal.change.note_unchanged(site, steps)
            if proposal.change != before:
                with suppress(*_UNREADABLE):
                    store_revision(connection, proposal, self._catalog.path(vendor))

    async def send_due(self) -> None:
        """Called by the service's sweeper, and by `recover` and `patrol` before they end."""
        for proposal_id, vendor, revision, is_waiting in await self._database.read(open_proposals):
            known, until = self._refreshed.get(proposal_id, (0, 0.0))
            if vendor not in self._catalog.vendors():
                continue
            is_due = known != revision or monotonic() > until
            if self._courier and (is_due or is_waiting):
                await self._courier.deliver(proposal_id)
            if is_due:
                with suppress(*_UNREADABLE):
                    await self._database.write(self._refresh, vendor, proposal_id)
                self._refreshed[proposal_id] = revision, monotonic() + REFRESH_SECONDS
        await self._retire_overlays()

    async def _link(self, job: Job, change: Change, proposal: Proposal) -> str:
        if not self._courier or proposal.state != "open":
            return proposal.link
        await self._courier.hurry(proposal.id)
        found, _ = await self._database.read(holders, job.baseline, change)
        return (found[0] if found else proposal).link

    def _hand_in(
        self,
        connection: Connection,
        job: Job,
        change: Change,
        explanation: str | None,
        batch_diff: str | None,
    ) -> Proposal:
        vendor = job.baseline.vendor
        take_turn(connection, vendor)
        if open_id := open_proposal_id(connection, vendor):
            self._end_if_overtaken(connection, proposal_in_turn(connection, vendor, open_id))
        found, rest = holders(connection, job.baseline, change)
        if not rest and found[0].state != "open":
            return found[0]
        earlier = list(find_proposals(connection, proposals.c.vendor == vendor))
        proposal = next((each for each in earlier if each.state == "open"), None)
        proposal = proposal or new_proposal(connection, vendor, job.baseline.digest, rest, self._home)
        proposal.change = _extended(proposal.change, change)
        proposal.change.add(rest)
        keep_other_sites(proposal.change, earlier)
        proposal.explanation = explanation or proposal.explanation
        proposal.batch_diff = batch_diff or proposal.batch_diff
        store_revision(connection, proposal, self._catalog.path(vendor))
        if job.mode is Mode.RECOVER:
            join_incident(connection, proposal.id, job.ticket.ticket_id)
        return proposal

    def _refresh(self, connection: Connection, vendor: str, proposal_id: str) -> None:
        proposal = proposal_in_turn(connection, vendor, proposal_id)
        if proposal.state == "open" and not self._end_if_overtaken(connection, proposal):
            write_folder(connection, proposal, self._catalog.path(vendor))
            save(connection, proposal)

    def _end_if_overtaken(self, connection: Connection, proposal: Proposal) -> bool:
        """By the baseline on disk: it has the fix now, or someone has edited the step in another way."""
        path = self._catalog.path(proposal.vendor)
        baseline, text = load_baseline(path), read_text(path)
        if baseline.digest == proposal.digest:
            return False
        edited = [repair for repair in proposal.change.repairs if not fits(repair, baseline)]
        if not edited and patch_text(text, proposal.change, path) != text:
            return False
        adopted = all(
            site not in baseline.sites or baseline.script(site, repair.step).written == repair.script.written
            for repair in edited
            if repair.script
            for site in repair.sites
        )
        proposal.state = "merged" if adopted else "superseded"
        save(connection, proposal)
        return True

    async def _retire_overlays(self) -> None:
        """An overlay serves until the merged baseline is the one in use."""
        merged = select(proposals.c.id).filter_by(
            state="merged", vendor=overlays.c.vendor, digest=overlays.c.digest
        )
        query = select(overlays.c.vendor, overlays.c.digest).where(merged.exists()).distinct()
        for vendor, digest in await self._database.read(lambda c: c.execute(query).all()):
            with suppress(BadInput):
                if vendor in self._catalog.vendors() and self._catalog.baseline(vendor).digest != digest:
                    await self._database.write(_drop_overlays, vendor, digest)


def _extended(known: Change, seen: Change) -> Change:
    """With this site named in the parts that are known already."""
    extended = known.model_copy(deep=True)
    extended.add(seen.within(known))
    return extended


def _drop_overlays(connection: Connection, vendor: str, digest: str) -> None:
    connection.execute(delete(overlays).filter_by(vendor=vendor, digest=digest))
