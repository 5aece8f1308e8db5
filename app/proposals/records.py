"""Which proposal a change belongs to. A vendor has one open proposal, and its writers take turns."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Literal

from pydantic import BaseModel
from sqlalchemy import ColumnElement, Connection, bindparam, delete, func, select

from app.store.database import upsert
from app.store.proposal_tables import proposal_turns, proposals, sightings
from baselines.change import Change
from baselines.patch import is_noted
from baselines.schema import Baseline
from tools.github.drafts import Sent

SIGHTING_LIFE = timedelta(hours=24)
# Of a vendor's past proposals, those that a new change is checked against.
MAX_REMEMBERED = 50
_OPEN = select(proposals.c.id).filter_by(vendor=bindparam("vendor"), state="open")


class Proposal(BaseModel):
    id: str
    vendor: str
    digest: str
    state: Literal["open", "merged", "closed", "superseded"] = "open"
    change: Change = Change()
    explanation: str | None = None
    batch_diff: str | None = None
    diff: str = ""
    folder: str
    link: str
    opened_at: datetime
    revision: int = 0
    sent: dict[str, Sent] = {}
    sent_change: Change | None = None
    retry_at: datetime | None = None
    last_error: str | None = None

    @property
    def branch(self) -> str:
        return f"parkmend-{Path(self.folder).name}"


def take_turn(connection: Connection, vendor: str) -> None:
    insert = upsert(connection, proposal_turns).values(vendor=vendor)
    connection.execute(insert.on_conflict_do_update(index_elements=["vendor"], set_={"vendor": vendor}))


def find_proposals(connection: Connection, *conditions: ColumnElement[bool]) -> Iterator[Proposal]:
    """The newest first, each read only when it is needed."""
    query = select(proposals).where(*conditions).order_by(proposals.c.opened_at.desc()).limit(MAX_REMEMBERED)
    with connection.execute(query) as rows:
        yield from (Proposal.model_validate(dict(row)) for row in rows.mappings())


def open_proposal_id(connection: Connection, vendor: str) -> str:
    """Empty if there is none."""
    return str(connection.scalar(_OPEN, {"vendor": vendor}) or "")


def open_proposals(connection: Connection) -> list[tuple[str, str, int, bool]]:
    """Id, vendor, revision, and whether it has yet to reach GitHub."""
    waiting = proposals.c.last_error.is_not(None) | proposals.c.sent_change.is_(None)
    query = select(proposals.c.id, proposals.c.vendor, proposals.c.revision, waiting).filter_by(state="open")
    return [(row[0], row[1], row[2], row[3]) for row in connection.execute(query)]


def proposal_in_turn(connection: Connection, vendor: str, proposal_id: str) -> Proposal:
    take_turn(connection, vendor)
    [proposal] = find_proposals(connection, proposals.c.id == proposal_id)
    return proposal


def save(connection: Connection, proposal: Proposal) -> None:
    documents = {"change", "sent", "sent_change"}
    values = proposal.model_dump(exclude=documents) | proposal.model_dump(mode="json", include=documents)
    insert = upsert(connection, proposals).values(values)
    connection.execute(insert.on_conflict_do_update(index_elements=["id"], set_=values))


def holders(connection: Connection, baseline: Baseline, change: Change) -> tuple[list[Proposal], Change]:
    """The proposals that hold a part of the change, the newest first, and the part that none holds."""
    found: list[Proposal] = []
    overtaken = False
    for proposal in find_proposals(connection, proposals.c.vendor == baseline.vendor):
        held = proposal.change
        # A merged fix holds until it is deployed. If the change comes back after that, it is a new one.
        overtaken |= proposal.digest != baseline.digest and proposal.state == "merged"
        if proposal.state in ("merged", "superseded") and (overtaken or proposal.digest != baseline.digest):
            held = Change(losses=[loss for loss in held.losses if is_noted(loss.difference, baseline)])
        if change.within(held):
            found.append(proposal)
            change = change.without(held)
        if not change:
            break
    return found, change


def new_proposal(connection: Connection, vendor: str, digest: str, change: Change, home: Path) -> Proposal:
    """Its id comes from the change, so that workers with separate databases arrive at one branch."""
    earlier = connection.scalar(
        select(func.count()).select_from(proposals).filter_by(vendor=vendor, digest=digest)
    )
    proposal_id = hashlib.sha256(f"{vendor} {digest} {earlier} {sorted(change.marks)}".encode()).hexdigest()[
        :12
    ]
    name = re.sub(r"[^A-Za-z0-9_-]", "", vendor)[:60]
    if name != vendor:
        name += hashlib.sha256(vendor.encode()).hexdigest()[:6]
    folder = str(home.resolve() / "proposals" / f"{name}-{proposal_id}")
    return Proposal(
        id=proposal_id, vendor=vendor, digest=digest, folder=folder, link=folder, opened_at=datetime.now(UTC)
    )


def keep_other_sites(change: Change, earlier: Sequence[Proposal]) -> None:
    """A repair that goes back to a form which a merged proposal knew shows that the sites differ.

    The sites of that proposal are then taken as unchanged, or each merge would undo the one before.
    """
    merged = [
        repair for proposal in earlier if proposal.state == "merged" for repair in proposal.change.repairs
    ]
    for repair in change.repairs:
        past = [each for each in merged if each.step == repair.step]
        forms = {form for each in past for d in each.differences for form in (d.before, d.after) if form}
        if any(each.after in forms for each in repair.differences):
            for site in past[0].sites:
                change.note_unchanged(site, [repair.step])


def note_sighting(connection: Connection, vendor: str, change: Change) -> bool:
    """Had all of it been seen before?"""
    now, own = datetime.now(UTC), sightings.c.vendor == vendor
    connection.execute(delete(sightings).where(own, sightings.c.at < now - SIGHTING_LIFE))
    insert = upsert(connection, sightings).on_conflict_do_nothing().returning(sightings.c.mark)
    return not connection.scalars(
        insert, [{"vendor": vendor, "mark": mark, "at": now} for mark in change.marks]
    ).all()
