"""`parkmend patrol`: a read-only comparison of every site with its baseline."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import nullcontext

from pydantic import Field
from sqlalchemy import Connection, select

from agents.context import Context
from agents.findings import change_of
from agents.looking import look
from agents.patrol import Payload, Record, Round, run_patrol
from agents.route import Route
from agents.rules import diagnose
from agents.scratch_ledger import ScratchLedger
from agents.steps.propose import confirm_and_propose
from app.catalog import Catalog
from app.settings import Section, load
from app.store.accounts import refuse_if_stopped, stop_account
from app.store.leases import is_held
from app.store.overlays import load_overlays
from app.store.tables import tickets
from app.workshop import Workshop, login_of
from baselines.schema import Coupon
from domain.diagnosis import STEPS, Diagnosis, Kind, Step
from domain.errors import BadInput, Stop
from domain.outcome import Reason, Verdict
from domain.plate import is_plate, normalize
from domain.ticket import Ticket
from tools.job import Job, Mode
from tools.portal import Way

# Where the baseline names no parked car, a search that finds none still shows the form and its call.
NO_CAR = "00가0000"
_BUSY_SECONDS = 0.5


class PatrolSettings(Section):
    patrol_batch: int = Field(8, ge=1, le=256)
    patrol_site_seconds: float = Field(60, gt=0, le=3600)


async def patrol_all(
    workshop: Workshop, only: Sequence[str] = (), report: Callable[[Record], None] = lambda _: None
) -> list[Record]:
    """One record for each site, or for those that `only` names as VENDOR or VENDOR/SITE."""
    settings = load(PatrolSettings)
    sites, broken = _chosen(workshop.catalog, only)
    for record in broken:
        report(record)
    replayed: dict[str, dict[str, set[Step]]] = defaultdict(dict)  # By vendor and site.
    browsers = asyncio.Semaphore(workshop.browsers.limit)

    async def visit(name: str) -> Record:
        try:
            job = _job(workshop.catalog, *name.split("/", 1))
            # The deadline starts once it is this site's turn.
            in_browser = browsers if job.baseline.system_type == "browser" else nullcontext()
            async with workshop.account_lock(job), in_browser, asyncio.timeout(settings.patrol_site_seconds):
                while not await workshop.database.read(_prepare, job):
                    await asyncio.sleep(_BUSY_SECONDS)
                record = await _inspect(workshop, job, name)
            if record.status == "ok":
                # With no rows to read, a history proves little, and no patrol sees the write.
                steps: set[Step] = job.finished & {"login", "search"}
                replayed[job.baseline.vendor][job.ticket.site] = steps - {
                    d.step for d in record.payload.differences
                }
            return record
        except Stop as stop:
            return Record.error(name, stop.reason.suggests, str(stop))

    if any(workshop.catalog.baseline(name.split("/")[0]).system_type == "browser" for name in sites):
        await workshop.browsers.start()
    records = await run_patrol(sites, Round(visit, asyncio.Semaphore(settings.patrol_batch), report))
    for vendor, steps in replayed.items():
        await workshop.database.write(workshop.proposals.note_unchanged, vendor, steps)
    await workshop.proposals.send_due()
    return broken + records


def _chosen(catalog: Catalog, only: Sequence[str]) -> tuple[list[str], list[Record]]:
    """A broken baseline costs its own vendor's record, and no other."""
    sites, broken = [], []
    for vendor, _, site in (name.partition("/") for name in only or catalog.vendors()):
        try:
            if site:
                catalog.site(vendor, site)
            sites += [f"{vendor}/{each}" for each in ([site] if site else catalog.baseline(vendor).sites)]
        except Stop as unknown:
            raise BadInput(str(unknown)) from None
        except BadInput as error:
            broken.append(Record.error(f"{vendor}/{site or '*'}", Kind.AGENT_FAULT, str(error)))
    return list(dict.fromkeys(sites)), broken


def _job(catalog: Catalog, vendor: str, site: str) -> Job:
    baseline = catalog.baseline(vendor)
    key, coupon = next(iter(baseline.coupons_of(site).items()), ("none", Coupon(label="none")))
    plate = baseline.sites[site].parked_plate or NO_CAR
    if not is_plate(normalize(plate)):
        raise Stop(
            Reason.BROKEN_BASELINE, f"sites.{site}.parked_plate: not a whole plate; write it like 123가4567."
        )
    ticket = Ticket(ticket_id="parkmend-patrol", vendor=vendor, site=site, plate=plate, coupon=key)
    return Job(ticket, baseline, catalog.account(baseline, site), coupon, Mode.REHEARSE)


def _prepare(connection: Connection, job: Job) -> bool:
    """False while another worker's ticket is using the account, whose session a login could end."""
    refuse_if_stopped(connection, job.account)
    load_overlays(connection, job)
    return not any(map(is_held, connection.execute(select(tickets).filter_by(lease_account=login_of(job)))))


async def _inspect(workshop: Workshop, job: Job, name: str) -> Record:
    context = Context(job, Route(job, _ways(workshop, job)), ScratchLedger(), workshop.proposals)
    job.span, proposal = workshop.span, None
    # A car that is not there shows no coupons.
    with_coupon = bool(job.site.parked_plate and job.baseline.coupons_of(job.ticket.site))
    try:
        stop = await look(job, context.route, log_in=True, coupon=with_coupon)
        reason = stop.reason if stop and stop.reason.suggests is not Kind.BUSINESS_RULE else Reason.DRY_RUN
        verdict, change = Verdict(reason, job.redact(str(stop or ""))), change_of(job)
        diagnosis = diagnose(job, verdict, change)
        if diagnosis.confirms_change:
            diagnosis, proposal = await confirm_and_propose(context, verdict)
    finally:
        await context.route.close()
    if reason is Reason.LOGIN_REJECTED:
        await workshop.database.write(stop_account, job.account)
    compared = diagnosis.kind.is_change or diagnosis.kind is Kind.NO_CHANGE
    unseen = [step for step in STEPS if step not in job.finished or step == "discount"]
    payload = Payload(
        diagnosis=_with_limits(diagnosis, unseen, with_coupon and stop is None) if compared else diagnosis,
        differences=change.differences if diagnosis.kind.is_change else [],
        unseen=unseen,
        proposal=proposal,
    )
    return Record(agent_id=name, status="ok" if compared else "error", payload=payload)


def _ways(workshop: Workshop, job: Job) -> list[Way]:
    """With no model: a patrol of every site must cost nothing, and a ticket can still ask one."""
    ways: list[Way] = [workshop.api.open] if job.baseline.system_type == "api" else []
    return ways + [workshop.browsers.open] * job.baseline.has_browser_steps(job.ticket.site)


def _with_limits(diagnosis: Diagnosis, unseen: Sequence[Step], saw_coupon: bool) -> Diagnosis:
    limit = "All was seen but the write." if saw_coupon else f"Not seen to the end: {', '.join(unseen)}."
    return diagnosis.model_copy(update={"summary": f"{diagnosis.summary} {limit}"})
