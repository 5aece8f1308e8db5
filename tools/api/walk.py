"""Takes a baseline's calls one by one, carries values between them, and names what goes wrong."""

from collections import ChainMap
from collections.abc import Iterator
from contextlib import contextmanager

from baselines.api import ApiCall, ApiSteps
from baselines.api_reading import Meaning
from baselines.recorded import Recording
from domain.diagnosis import Difference, Kind, Step
from domain.errors import Lost, SessionExpired, Stop
from domain.outcome import Reason
from tools.api.caller import Caller
from tools.api.meaning import (
    LOGIN_FAILURES,
    MOVED,
    REFUSALS,
    errors_shown,
    failed_login,
    message_in,
    refusal_in,
)
from tools.api.reading import Page, Unreadable, holds, kept
from tools.api.requests import Values
from tools.api.wire import Wire
from tools.calls import Reply
from tools.gate import Gate, Passage
from tools.job import Job, Mode

_NO_PAGE = Page(Reply(0))


class Walk:
    def __init__(self, job: Job, api: ApiSteps, wire: Wire) -> None:
        self._job = job
        self._api = api
        self._session = wire.session
        self.gate = Gate(job, list(job.baseline.recorded_api.values()))
        self._caller = Caller(job, api, self.gate, wire)
        self.kept: dict[str, str] = {}
        known = ChainMap(self.kept, self._session.values, api.site_values.get(job.ticket.site, {}))
        self.values = Values(job, known, wire.charset)
        self.page = _NO_PAGE  # The last reply.
        self._logged_in_here = False
        self._password_in_doubt = False

    @contextmanager
    def step(self, step: Step) -> Iterator[None]:
        self.gate.step, self._password_in_doubt = step, False
        self._logged_in_here |= step == "login"
        try:
            yield
        except Unreadable as fault:
            raise self._explain(str(fault)) from None
        finally:
            self.record(calls=self.gate.calls_of(step))

    def record(self, **seen: object) -> None:
        walked, step = self._job.walked_api, self.gate.step
        walked[step] = walked.get(step, Recording()).model_copy(update=seen)

    async def send(self, call: ApiCall, passage: Passage) -> Meaning | None:
        self.page = _NO_PAGE
        self._password_in_doubt |= "password" in call.uses
        self.page, meaning = await self._caller.call(call, self.values, passage)
        if meaning == "logged_out":
            self._session.forget()
        return meaning

    async def run(self, call: ApiCall, passage: Passage = Passage.READ) -> Page:
        if call.method:
            self._require_success(await self.send(call, passage), passage)
        self.take(call)
        return self.page

    def take(self, call: ApiCall) -> None:
        if call.expect and not holds(call.expect, self.page):
            raise Unreadable('its reply is not what "expect" says')
        for name, value in kept(call.keep, self.page).items():
            # A token that later calls renew stays with the session.
            lasting = self.gate.step == "login" or name in self._session.values
            (self._session.values if lasting else self.kept)[name] = value
            if lasting or call.keep[name].header or call.keep[name].cookie:
                self._job.redact.add_token(value)
        if call.expect or call.keep:
            self._password_in_doubt = False

    def new_errors(self) -> list[str]:
        """Words of error in the last reply that the healthy site did not show."""
        shown = list(dict.fromkeys(map(self._job.generalize, errors_shown(self.page))))
        if self._job.mode is Mode.CAPTURE:
            self.record(outline=shown)
            return []
        usual = {line for each in self._job.baseline.recorded_api.values() for line in each.outline}
        return [line for line in shown if line not in usual]

    def unavailable(self, why: str) -> Stop:
        reason = Reason.HISTORY_UNREADABLE if self.gate.step == "check" else Reason.SITE_DOWN
        return Stop(reason, f"{self.page.call} failed: {why}")

    def note_broken(self, why: str) -> None:
        call = self.page.call or None
        self._job.missing.append(
            Difference(kind=Kind.API_CHANGED, step=self.gate.step, what="call broken", before=call, after=why)
        )

    def _require_success(self, meaning: Meaning | None, passage: Passage) -> None:
        page, reply = self.page, self.page.reply
        if meaning == "ok":
            return
        if meaning == "logged_out" and self.gate.step != "login":
            raise SessionExpired
        if meaning in LOGIN_FAILURES:
            raise Stop(*LOGIN_FAILURES[meaning])
        if meaning in ("error", "logged_out"):
            raise self.unavailable(f"status {reply.status}." if reply.status else f"{reply.text}.")
        validating = self.gate.step == "discount" and passage is Passage.ONCE
        if refusal := refusal_in(self._api, page, meaning) if validating or meaning in REFUSALS else None:
            raise Stop(refusal, f"The site says no: {message_in(self._api, page) or refusal.value}")
        if reply.status >= 400 or reply.status in (307, 308):
            raise Unreadable(f"it is answered with status {reply.status}")
        if reply.is_error:
            raise Unreadable("its reply reports an error")

    def _explain(self, fault: str) -> Stop:
        """A reply that does not fit is a change of the site only once the passing causes are ruled out."""
        page, reply, logging_in = self.page, self.page.reply, self.gate.step == "login"
        if logging_in and self._password_in_doubt and (failure := failed_login(self._api, page)):
            return Stop(*LOGIN_FAILURES[failure])
        if not logging_in and reply.asks_for_login:
            self._session.forget()
            return SessionExpired()
        if 200 <= reply.status < 300:
            errors = self.new_errors()
            if errors or reply.is_error or not reply.text.strip():
                return self.unavailable(errors[0] if errors else "its reply is empty or reports an error.")
        if not self._logged_in_here and reply.status not in MOVED:
            # Portals answer a stale session in many ways.
            self._session.forget()
            return SessionExpired()
        self.note_broken(fault)
        call = page.call or f"A call of {self.gate.step}"
        return Lost(f"{call} no longer works: {fault}.", missing=call, reason=Reason.API_CHANGED)
