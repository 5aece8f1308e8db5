"""One JSON object a line on standard error, each with a stable `action`."""

import asyncio
import logging
import queue
import time
import traceback
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from logging.handlers import QueueHandler, QueueListener
from typing import Literal

import structlog
from structlog.typing import EventDict, Processor

from app.settings import Section, load
from app.store.database import UNAVAILABLE, cause_of
from domain.plate import replace_plates
from tools.job import Job

log = structlog.stdlib.get_logger("parkmend")
_BACKLOG = 10_000


class LogLevel(Section):
    log_level: Literal["debug", "info", "warning", "error"] = "info"


@contextmanager
def json_logs() -> Iterator[None]:
    """Lines pass through a queue, so that a reader who stalls costs lines and not tickets."""
    shared: list[Processor] = [
        structlog.stdlib.add_log_level,
        structlog.processors.TimeStamper("iso", key="at"),
    ]
    structlog.configure(
        processors=[
            structlog.stdlib.filter_by_level,
            *shared,
            structlog.stdlib.ProcessorFormatter.wrap_for_formatter,
        ],
        logger_factory=structlog.stdlib.LoggerFactory(),
    )
    lines: queue.Queue[logging.LogRecord] = queue.Queue(_BACKLOG)
    handler = QueueHandler(lines)
    handler.setFormatter(
        structlog.stdlib.ProcessorFormatter(
            foreign_pre_chain=[*shared, _as_library_line],
            processors=[
                structlog.stdlib.ProcessorFormatter.remove_processors_meta,
                _without_values,
                structlog.processors.JSONRenderer(ensure_ascii=False, default=str),
            ],
        )
    )
    logging.raiseExceptions = False
    # Libraries stay at warnings: below that, httpx logs whole URLs.
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.getLogger("dbos").addHandler(logging.NullHandler())  # Or it adds one of its own.
    logging.getLogger("parkmend").setLevel(load(LogLevel).log_level.upper())
    QueueListener(lines, logging.StreamHandler()).start()
    try:
        yield
    finally:
        until = time.monotonic() + 2
        while lines.unfinished_tasks and time.monotonic() < until:
            time.sleep(0.01)


@asynccontextmanager
async def logging_faults(work: str) -> AsyncIterator[None]:
    """For work that is repeated. After a fault it waits, so that one that lasts is no busy loop."""
    try:
        yield
    except UNAVAILABLE as error:
        log_outage(work, error)
        await asyncio.sleep(1)
    except Exception as error:
        log.error("own_fault", work=work, exc_info=error)
        await asyncio.sleep(1)


def log_outage(work: str, error: BaseException) -> None:
    log.error("database_unavailable", work=work, detail=cause_of(error))


def log_events(job: Job) -> None:
    for event in job.events:
        log.info(event.action, ticket_id=job.ticket.ticket_id, step=event.step, detail=event.detail)


def _as_library_line(_: object, __: str, line: EventDict) -> EventDict:
    return {**line, "event": "library", "logger": line["_record"].name, "detail": line["event"]}


def _without_values(_: object, __: str, line: EventDict) -> EventDict:
    """An exception is shown by its type and stack, since its message can quote a page or an address."""
    error = line.pop("exc_info", None)
    if isinstance(error := error[1] if isinstance(error, tuple) else error, BaseException):
        line["error"] = type(error).__name__
        line["stack"] = [
            f"{each.filename}:{each.lineno}" for each in traceback.extract_tb(error.__traceback__)
        ]
    line = {"action": line.pop("event"), **line}
    return {key: replace_plates(each) if isinstance(each, str) else each for key, each in line.items()}
