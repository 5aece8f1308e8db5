"""Repairs that worked, kept so that the rest of an outage replays them."""

from datetime import UTC, datetime

from sqlalchemy import ColumnElement, Connection, delete, func, select

from app.store.database import put
from app.store.tables import overlays
from baselines.diff import script_differences
from baselines.recorded import Script
from domain.diagnosis import Step
from tools.job import Job


def load_overlays(connection: Connection, job: Job) -> None:
    """Gives the job its site's overlays, and for each step the newest one of the vendor's other sites."""
    site = job.ticket.site
    own = _of_baseline(job) & (overlays.c.site == site)
    job.overlays = {
        r.step: Script.model_validate(r.script) for r in connection.execute(select(overlays).where(own))
    }
    others = _of_baseline(job) & overlays.c.shared & (overlays.c.site != site)
    newest = select(func.max(overlays.c.learned_at)).where(others).group_by(overlays.c.step)
    query = select(overlays).where(others, overlays.c.learned_at.in_(newest)).order_by(overlays.c.learned_at)
    job.siblings = {
        row.step: Script.model_validate(row.script)
        for row in connection.execute(query)
        if not job.baseline.is_own_step(site, row.step)
    }


def lessons_of(job: Job, *, verified: bool) -> dict[Step, Script | None]:
    """What to keep, and with None what to drop. Only a write that was verified teaches the discount step."""
    lessons: dict[Step, Script | None] = dict.fromkeys(job.failed_overlays)
    for step, walked in job.walked.items():
        if step not in job.finished or (step == "discount" and not verified):
            continue
        if not script_differences(step, job.baseline.script(job.ticket.site, step), walked):
            if step in job.overlays:
                lessons[step] = None
        elif (
            step in lessons
            or step not in job.overlays
            or script_differences(step, job.overlays[step], walked)
        ):
            lessons[step] = walked
    return lessons


def store_lessons(connection: Connection, job: Job, lessons: dict[Step, Script | None]) -> None:
    site = job.ticket.site
    for step, script in lessons.items():
        if script is None:
            connection.execute(
                delete(overlays).where(_of_baseline(job), overlays.c.site == site, overlays.c.step == step)
            )
            continue
        key = {"vendor": job.baseline.vendor, "digest": job.baseline.digest, "step": step, "site": site}
        values = {
            "shared": not job.baseline.is_own_step(site, step),
            "script": script.model_dump(exclude_defaults=True),
            "learned_at": datetime.now(UTC),
        }
        put(connection, overlays, key, values)


def _of_baseline(job: Job) -> ColumnElement[bool]:
    return (overlays.c.vendor == job.baseline.vendor) & (overlays.c.digest == job.baseline.digest)
