"""One proposal for each version of a vendor's baseline, written to the home folder."""

import difflib
import json
from collections.abc import Sequence
from datetime import UTC, datetime

from sqlalchemy import Connection, select

from agents.state import State
from app.catalog import Catalog
from app.settings import Settings
from app.store.database import Database, upsert
from app.store.proposal_tables import proposals
from baselines.files import parse_json, read_text, render, write_whole
from baselines.patch import with_scripts
from baselines.recorded import Script
from domain.diagnosis import Diagnosis, Difference
from tools.job import Job


class Proposals:
    def __init__(self, settings: Settings, database: Database, catalog: Catalog) -> None:
        self._folder = settings.home / "proposals"
        self._database = database
        self._catalog = catalog

    async def covering(self, job: Job, differences: Sequence[Difference]) -> str | None:
        query = select(proposals).filter_by(vendor=job.baseline.vendor, digest=job.baseline.digest)
        row = await self._database.read(lambda connection: connection.execute(query).first())
        known = row and all(each.model_dump(mode="json") in row.differences for each in differences)
        return row.link if row and known else None

    async def propose(self, job: Job, diagnosis: Diagnosis, differences: Sequence[Difference]) -> str:
        return await self._database.write(self._propose, job, diagnosis, differences)

    def note_attempt(self, connection: Connection, job: Job, state: State) -> None:
        """Called inside the transaction that stores an attempt's findings."""

    async def send_due(self) -> None:
        """Called by the service's sweeper, and by `recover` before it ends."""

    def _propose(
        self, connection: Connection, job: Job, diagnosis: Diagnosis, new: Sequence[Difference]
    ) -> str:
        key = {"vendor": job.baseline.vendor, "digest": job.baseline.digest}
        row = connection.execute(select(proposals).filter_by(**key)).first()
        differences = list(row.differences) if row else []
        differences += [dump for each in new if (dump := each.model_dump(mode="json")) not in differences]
        scripts = {
            step: Script.model_validate(script) for step, script in (row.scripts if row else {}).items()
        }
        scripts |= {each.step: job.walked[each.step] for each in new if each.step in job.walked}

        path = self._catalog.path(job.baseline.vendor)
        old = read_text(path)
        patched = render(with_scripts(parse_json(old, path), job.baseline, job.ticket.site, scripts))
        diff = difflib.unified_diff(
            old.splitlines(True), patched.splitlines(True), f"a/{path.name}", f"b/{path.name}"
        )
        evidence = {"diagnosis": diagnosis.model_dump(mode="json"), "differences": differences}
        folder = self._folder / f"{job.baseline.vendor}-{job.baseline.digest}"
        folder.mkdir(parents=True, exist_ok=True)
        write_whole(folder / path.name, patched)
        write_whole(folder / "change.diff", "".join(diff))
        write_whole(folder / "evidence.json", json.dumps(evidence, ensure_ascii=False, indent=2))

        values = {
            "differences": differences,
            "scripts": {step: script.model_dump(exclude_defaults=True) for step, script in scripts.items()},
            "link": str(folder),
        }
        insert = upsert(connection, proposals).values(**key, **values, opened_at=datetime.now(UTC))
        connection.execute(insert.on_conflict_do_update(index_elements=list(key), set_=values))
        return str(folder)
