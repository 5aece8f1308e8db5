"""Makes a baseline's calls through the gate: reads with retries, all else once."""

import asyncio
from dataclasses import replace
from urllib.parse import urljoin

from baselines.api import ApiCall, ApiSteps
from baselines.api_reading import Meaning
from domain.diagnosis import Difference, Kind
from domain.errors import Stop
from domain.outcome import Reason
from tools.api.meaning import by_default, by_rules
from tools.api.reading import Page, Unreadable
from tools.api.requests import Values, build
from tools.api.wire import Wire
from tools.calls import Call, origin_of
from tools.gate import Gate, Passage
from tools.job import Job

RETRY_SECONDS = (0.1, 0.3, 0.9)
MAX_REDIRECTS = 8
_KEEPS_METHOD = (307, 308)


class Caller:
    def __init__(self, job: Job, api: ApiSteps, gate: Gate, wire: Wire) -> None:
        self._job = job
        self._api = api
        self._gate = gate
        self._wire = wire

    async def call(self, call: ApiCall, values: Values, passage: Passage) -> tuple[Page, Meaning | None]:
        request, headers = build(call, values, self._api.headers)
        waits = iter(RETRY_SECONDS if passage is Passage.READ else ())
        while True:
            page, meaning = await self._follow(call, request, headers, passage)
            if meaning != "error" or (wait := next(waits, None)) is None:
                return page, meaning
            self._job.note("read_retried", f"{page.call}: {page.reply.status or page.text}")
            await asyncio.sleep(wait)

    async def _follow(
        self, call: ApiCall, first: Call, headers: dict[str, str], passage: Passage
    ) -> tuple[Page, Meaning | None]:
        logging_in = self._gate.step == "login"
        rules = call.rules if logging_in else call.rules + self._api.rules
        request, earlier = first, None
        for _ in range(MAX_REDIRECTS):
            page = await self._send(request, headers, passage)
            location = page.reply.headers.get("location") if 300 <= page.reply.status < 400 else None
            if earlier:
                reply = replace(page.reply, headers=earlier.reply.headers | page.reply.headers)
                page = replace(page, reply=reply)
            meaning = by_rules(rules, page) or by_default(page, logging_in=logging_in)
            if meaning or not location:
                return page, meaning
            following = self._redirected(call, request, page, location, passage)
            if following is None:
                return page, None
            request, earlier = following, page
            passage = Passage.READ if passage is Passage.READ else Passage.ONCE
        raise Unreadable("it redirects without end")

    def _redirected(
        self, call: ApiCall, request: Call, page: Page, location: str, passage: Passage
    ) -> Call | None:
        try:
            target = Call("GET", urljoin(request.url, location))
            origin_of(target.url)
        except ValueError:
            raise Unreadable("it redirects to no address") from None
        if not call.writes:
            self._require_own(target.url)
        if call.follow is False or (call.writes and not call.follow):
            return None
        if page.reply.status in _KEEPS_METHOD:
            return replace(request, url=target.url) if passage is Passage.READ else None
        # A write that is a GET would be made again by an address that carries its fields.
        write = self._gate.write if call.writes else None
        if write and write.call.fields.items() <= target.fields.items():
            return None
        return target

    async def _send(self, request: Call, headers: dict[str, str], passage: Passage) -> Page:
        self._require_own(request.url)
        exchange = await self._gate.admit(request, declared=passage)
        if exchange.passage is Passage.BLOCKED:
            raise self._gate.objection or Stop(Reason.API_CHANGED, f"The gate held back {exchange.shape}.")
        with self._job.span("tool", "http") as tags:
            exchange.reply = await self._wire.send(request, headers)
            tags.update(call=str(exchange.shape), status=exchange.reply.status)
        cookies = self._wire.session.cookies
        for value in cookies.values():
            self._job.redact.add_token(value)
        return Page(exchange.reply, cookies, self._wire.charset, str(exchange.shape))

    def _require_own(self, url: str) -> None:
        """Stricter than for a page's images, even in a capture: every call here carries the session."""
        if self._gate.hosts.is_own(url):
            return
        old, new = origin_of(self._job.site.url), self._job.redact(origin_of(url))
        self._job.note("host_blocked", new)
        self._job.missing.append(
            Difference(kind=Kind.API_CHANGED, step=self._gate.step, what="host moved", before=old, after=new)
        )
        raise Stop(Reason.HOST_MOVED, f"The site leads to {new}, which is not among the baseline's hosts.")
