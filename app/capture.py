"""`parkmend baseline capture`: walks a healthy site and records what it saw."""

import secrets
from pathlib import Path
from typing import NamedTuple

from pydantic import ValidationError

from agents.graph import run_graph
from agents.route import Route
from agents.scratch_ledger import ScratchLedger
from app.settings import Settings
from app.store.accounts import refuse_if_stopped, stop_account
from app.workshop import Workshop, open_workshop
from baselines.files import parse_baseline, parse_json, read_text, render, write_whole
from baselines.patch import with_scripts
from domain.errors import BadInput, Stop, explain
from domain.outcome import Outcome, Reason
from domain.ticket import Ticket
from tools.job import Job, Mode


class Captured(NamedTuple):
    path: Path
    silent_when_empty: bool


async def capture(settings: Settings, *, vendor: str, site: str, plate: str, coupon: str) -> Captured:
    """Raises `Stop` if the walk fails, and leaves the file as it was."""
    async with open_workshop(settings) as workshop:
        ticket_id = f"capture-{secrets.token_hex(3)}"
        try:
            ticket = Ticket(ticket_id=ticket_id, vendor=vendor, site=site, plate=plate, coupon=coupon)
            job = workshop.catalog.job(ticket, Mode.CAPTURE)
        except ValidationError as error:
            raise BadInput(explain(error)) from None
        except Stop as stop:
            raise BadInput(str(stop)) from None
        if job.baseline.system_type == "browser":
            await workshop.browsers.start()
        await _walk(workshop, job)

        path = workshop.catalog.path(vendor)
        document = with_scripts(parse_json(read_text(path), path), job.baseline, site, job.walked)
        if job.walked_api:
            document["recorded_api"] = {
                s: r.model_dump(exclude_defaults=True) for s, r in job.walked_api.items()
            }
        text = render(document)
        parse_baseline(text, path)
        write_whole(path, text)
        check = job.walked.get("check")
        return Captured(path, bool(check and check.recording.silent_when_empty))


async def _walk(workshop: Workshop, job: Job) -> None:
    await workshop.database.read(refuse_if_stopped, job.account)
    context = workshop.context(job, ScratchLedger())
    # One coupon is applied, so one way is recorded: the baseline's own.
    context.route, context.proposer, context.consultant = Route(job, workshop.ways(job)[:1]), None, None
    verdict = (await run_graph(context)).verdict
    if verdict and verdict.reason is Reason.LOGIN_REJECTED:
        await workshop.database.write(stop_account, job.account)
    if verdict and verdict.outcome is not Outcome.APPLIED:
        raise Stop(verdict.reason, verdict.message)
