"""Takes proposals to GitHub, in the background, and learns what became of them."""

import asyncio
from datetime import UTC, datetime
from pathlib import Path
from time import monotonic

from filelock import FileLock
from sqlalchemy import Connection, select, update

from app.catalog import Catalog
from app.proposals.drafting import drafts_of
from app.proposals.folder import store_revision
from app.proposals.records import Proposal, find_proposals, new_proposal, proposal_in_turn, save
from app.proposals.settings import GitHubSettings
from app.store.database import Database
from app.store.incidents import find_incident
from app.store.proposal_tables import incident_tickets, proposals
from app.store.tables import tickets
from baselines.batch import Batch
from baselines.files import load_baseline, read_text
from domain.errors import BadInput
from tools.github.access import Access, GitHubError
from tools.github.drafts import Sent, publish

# How long results may wait for a PR's address, all of them together. Outcomes are stored before.
LINK_SECONDS = 5
FIRST_PAUSE_SECONDS = 5
LONGEST_PAUSE_SECONDS = 300
REFUSED_SECONDS = 120


class Courier:
    def __init__(
        self, settings: GitHubSettings, access: Access, home: Path, database: Database, catalog: Catalog
    ) -> None:
        self.access = access
        self._settings = settings
        self._home = home
        self._database = database
        self._catalog = catalog
        self._one_at_a_time = asyncio.Lock()
        self._trips: dict[str, tuple[asyncio.Task[None], float]] = {}  # With the moment at which each began.
        self._pause = 0.0
        self._quiet_until = 0.0
        self._refused_until: dict[str, float] = {}  # Drafts that GitHub will not take, though it is up.

    async def hurry(self, proposal_id: str) -> None:
        """Starts a trip, and waits for it only while GitHub is answering promptly."""
        trip, began = self._trip(proposal_id)
        if not self._pause:
            await asyncio.wait([trip], timeout=max(began + LINK_SECONDS - monotonic(), 0))

    async def deliver(self, proposal_id: str) -> None:
        """Makes a whole trip from now, unless a failure has called for a pause."""
        if proposal_id in self._trips:
            await asyncio.shield(self._trips[proposal_id][0])
        await asyncio.shield(self._trip(proposal_id)[0])

    def _trip(self, proposal_id: str) -> tuple[asyncio.Task[None], float]:
        if proposal_id not in self._trips or self._trips[proposal_id][0].done():
            self._trips[proposal_id] = asyncio.create_task(self._travel(proposal_id)), monotonic()
        return self._trips[proposal_id]

    async def _travel(self, proposal_id: str) -> None:
        async with self._one_at_a_time:
            if monotonic() < max(self._quiet_until, self._refused_until.get(proposal_id, 0)):
                return
            try:
                if follower := await asyncio.to_thread(self._send, proposal_id):
                    await asyncio.to_thread(self._send, follower)
            except GitHubError as error:
                if error.retry_at or error.status in (0, 429) or error.status >= 500:
                    self._pause = min(max(self._pause * 2, FIRST_PAUSE_SECONDS), LONGEST_PAUSE_SECONDS)
                    self._quiet_until = monotonic() + self._pause
                else:
                    self._refused_until[proposal_id] = monotonic() + REFUSED_SECONDS
            else:
                self._pause = 0

    def _send(self, proposal_id: str) -> str | None:
        """Gives the id of the proposal that follows this one, if its PR ended before it had all of the change."""
        with FileLock(self._home / "github.lock"):
            with self._database.engine.connect() as connection:
                [proposal] = find_proposals(connection, proposals.c.id == proposal_id)
                incident = find_incident(connection, proposal_id)
            if proposal.state != "open":
                return None
            if proposal.retry_at and proposal.retry_at > datetime.now(UTC):
                raise GitHubError("GitHub's rate limit has not ended.", 429, proposal.retry_at)
            sent: dict[str, Sent | None] = {}
            failure = None
            try:
                path = self._catalog.path(proposal.vendor)
                batch = load_baseline(path).batch or Batch()
                for draft in drafts_of(proposal, incident, batch, read_text(path), self._settings):
                    sent[draft.repository] = publish(self.access, draft, proposal.sent.get(draft.repository))
            except GitHubError as error:
                failure = error
            except BadInput as error:
                failure = GitHubError(str(error), 422)
            except Exception as error:
                failure = GitHubError(f"The draft could not be made ({type(error).__name__}).", 422)
            with self._database.transaction() as connection:
                follower = self._record(connection, proposal, sent, failure)
        if failure:
            raise failure
        return follower

    def _record(
        self,
        connection: Connection,
        taken: Proposal,
        sent: dict[str, Sent | None],
        failure: GitHubError | None,
    ) -> str | None:
        proposal = proposal_in_turn(connection, taken.vendor, taken.id)
        proposal.last_error, proposal.retry_at = (str(failure), failure.retry_at) if failure else (None, None)
        proposal.sent |= {repository: pull for repository, pull in sent.items() if pull}
        leading = next((pull for pull in sent.values() if pull), None)
        if leading and leading.url != proposal.link:
            proposal.link = leading.url
            own = select(incident_tickets.c.ticket_id).filter_by(incident_id=proposal.id)
            connection.execute(
                update(tickets).where(tickets.c.ticket_id.in_(own)).values(proposal=leading.url)
            )
        if leading and leading.state == "open":
            proposal.sent_change = taken.change
        if failure or proposal.state != "open" or (leading and leading.state == "open"):
            save(connection, proposal)
            return None
        # With no PR, the repository has the fix already, or another edit of the same step.
        proposal.state = leading.state if leading else "superseded"
        reviewed = proposal.sent_change or taken.change
        rest, proposal.change = proposal.change.without(reviewed), reviewed
        save(connection, proposal)
        if not rest:
            return None
        follower = new_proposal(connection, proposal.vendor, proposal.digest, rest, self._home)
        follower.change = rest
        store_revision(connection, follower, self._catalog.path(proposal.vendor))
        return follower.id
