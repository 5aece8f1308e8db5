"""The gate that every request to a portal passes, from the browser or the HTTP client.

It decides, and marks the intent sent. The transport that asked then forwards a write exactly once, with no
retry and no 307 or 308 followed.
"""

import asyncio
import re
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from enum import Enum, auto

from baselines.diff import SAME_CALL, likeness
from baselines.recorded import CallShape, Recording
from domain.diagnosis import Step
from domain.errors import Stop
from domain.labels import is_label
from domain.outcome import Reason
from domain.plate import plates_in
from tools.call_purpose import destroys, is_idle_traffic, seems_read, seems_write
from tools.calls import Call, Reply, origin_of
from tools.hosts import Hosts
from tools.job import Job, Mode
from tools.naming import Naming

_QUANTITY_FIELD = re.compile(r"(.*\.)?(qty|quantity|cnt|count)", re.IGNORECASE)


class Passage(Enum):
    READ = auto()  # May be retried.
    ONCE = auto()  # Not known to be a read, so it is not retried.
    WRITE = auto()
    BLOCKED = auto()


@dataclass(eq=False)
class Exchange:
    step: Step
    call: Call
    shape: CallShape
    passage: Passage
    after_choice: bool
    reply: Reply | None = None
    is_page: bool = False  # It loads a document, where other calls answer a script.


class Gate:
    def __init__(self, job: Job, recordings: list[Recording]) -> None:
        self._job = job
        self._replies = {str(c): c.reply for r in recordings for c in r.calls if not (c.writes or c.previews)}
        self._reads = [c for r in recordings for c in r.calls if str(c) in self._replies]
        self._writes = [c for r in recordings for c in r.calls if c.writes]
        self._mark_sent: Callable[[], Awaitable[None]] | None = None
        self._turn = asyncio.Lock()
        self.step: Step = "login"
        self.exchanges: list[Exchange] = []
        self.previews = {str(c) for r in recordings for c in r.calls if c.previews}
        self.hosts = Hosts(job, recordings)
        self.car = Naming(r"car|entry|visit|park|veh|inout|tk|(^|\.)(id|seq|key|no)$")
        self.coupon = Naming(r"coupon|cpn|dc|disc|code|item|benefit|voucher")
        self._reads_only = False
        self.veto: Callable[[Call, CallShape], bool] = lambda call, shape: False  # A stricter guard's say.
        self._reset_write()

    def _reset_write(self) -> None:
        self.coupon_chosen = False  # Until our coupon is chosen, nothing can be our write.
        self.committing = False
        self.recorded_only = False  # A button was guessed at, so its calls have to show what it is.
        self.marked = False
        self.doubted: list[Exchange] = []  # Unknown calls that passed as reads, and were marked all the same.
        self.write: Exchange | None = None
        self.objection: Stop | None = None  # Why a write was held back.

    @contextmanager
    def intent_open(self, mark_sent: Callable[[], Awaitable[None]]) -> Iterator[None]:
        """Inside, one request may pass as the write, after `mark_sent` has returned."""
        self._reset_write()
        self._mark_sent = mark_sent
        try:
            yield
        finally:
            self._mark_sent = None
            self.coupon_chosen = self.committing = self.recorded_only = False

    @contextmanager
    def only_reads(self) -> Iterator[None]:
        """For a click whose purpose is unknown."""
        was, self._reads_only = self._reads_only, True
        try:
            yield
        finally:
            self._reads_only = was

    async def admit(self, call: Call, *, declared: Passage | None = None) -> Exchange:
        """An API baseline declares what each call is. A browser's calls are judged by the record."""
        if self.coupon_chosen:
            self._learn_ids()
        ids = {
            *self._job.account.fields.values(),
            self._job.ticket.site,
            *self.coupon.varying,
            *self.car.varying,
        }
        shape = call.shape(site_url=self._job.site.url, ids=ids)
        exchange = Exchange(self.step, call, shape, Passage.BLOCKED, self.coupon_chosen)
        async with self._turn:
            try:
                exchange.passage = await self._decide(exchange, declared)
            except Stop as objection:
                self._job.note("request_blocked", f"{shape}: {objection}")
                if self.write is None and not is_idle_traffic(shape):
                    self.objection = self.objection or objection
        if exchange.passage is Passage.WRITE:
            self.write = exchange
        self.exchanges.append(exchange)
        return exchange

    def calls_of(self, step: Step, since: int = 0) -> list[CallShape]:
        """The shapes of the calls that worked, for the record."""
        shapes: dict[tuple[str, bool], CallShape] = {}
        for exchange in self.exchanges[since:]:
            reply, writes = exchange.reply, exchange.passage is Passage.WRITE
            if exchange.step != step or not reply or (is_idle_traffic(exchange.shape) and not writes):
                continue
            if not reply.is_outage and reply.status not in (401, 404, 405, 410):
                previews = exchange in self.doubted and str(exchange.shape) in self.previews
                seen: dict[str, object] = {"reply": reply.keys, "writes": writes, "previews": previews}
                if writes:
                    seen["car_field"] = self.car.field_in(exchange.call)
                    seen["coupon_field"] = self.coupon.field_in(exchange.call)
                shapes.setdefault((str(exchange.shape), writes), exchange.shape.model_copy(update=seen))
        return list(shapes.values())

    def is_recorded_read(self, shape: CallShape) -> bool:
        return str(shape) in self._replies

    def is_garbled(self, exchange: Exchange) -> bool:
        """A read that is on record as giving JSON gave something else."""
        reply = exchange.reply
        return bool(self._replies.get(str(exchange.shape))) and reply is not None and reply.json is None

    def single_out_write(self) -> None:
        """Where no call was known for the write as it passed: which of them was it?"""

        def weight(exchange: Exchange) -> tuple[int, int]:
            shape, named = exchange.shape, self._names_coupon(exchange.call)
            familiar = any(e.shape.is_same(shape) for e in self.exchanges if not e.after_choice)
            signs = 3 * named + 2 * seems_write(shape) + (shape.method != "GET")
            order = self.exchanges.index(exchange)
            # Of two calls that name the coupon, the first validates. Of two that do not, the second refreshes.
            return signs - 3 * seems_read(shape) - 4 * familiar, order if named else -order

        chosen = [e for e in self.exchanges if e.after_choice and e.reply and not is_idle_traffic(e.shape)]
        if self.write is None and chosen:
            self.write = max(chosen, key=weight)
            self.write.passage = Passage.WRITE

    async def _decide(self, exchange: Exchange, declared: Passage | None) -> Passage:
        call, shape = exchange.call, exchange.shape
        if not self.hosts.reaches(call.url) or self.veto(call, shape):
            return Passage.BLOCKED
        if self.hosts.leaks_password(call):
            raise Stop(Reason.HOST_MOVED, f"The page sends the password to {origin_of(call.url)}.")
        if declared is Passage.WRITE:
            return await self._pass_as_write(exchange)
        if declared:
            return declared
        if self._job.mode is Mode.CAPTURE:
            if self.coupon_chosen and not is_idle_traffic(shape):
                await self._mark()
            return self._while_capturing(exchange)
        if str(shape) in self.previews and self.coupon_chosen and not self.write:
            if not (earlier := [each.call for each in self.doubted if each.shape.is_same(shape)]):
                return await self._pass_in_doubt(exchange)
            if call in earlier:
                raise _unfamiliar("It repeats a call that may have been the write.")
        is_read = self.is_recorded_read(shape)
        is_write = any(shape.is_same(write) for write in self._writes)
        if self.recorded_only and not self.write and not (is_read or (is_write and self._names_coupon(call))):
            self._job.note("request_blocked", f"{shape}: It is not the recorded write.")
            return Passage.BLOCKED
        # Where search and apply have one shape, the moment and the coupon tell them apart.
        is_due = self.coupon_chosen and not self.write and (self.committing or self._names_coupon(call))
        if is_write and (is_due or not is_read):
            return await self._pass_as_write(exchange)
        if is_read and not is_write:
            return Passage.READ if self.step != "login" or call.method == "GET" else Passage.ONCE
        if destroys(shape):
            raise _unfamiliar("It looks as if it would undo or change something.")
        if self.coupon_chosen and not self.write:
            return await self._while_choosing(exchange, is_read)
        if not is_read:
            self._refuse_unless_harmless(exchange)
        return Passage.READ if call.method == "GET" and not seems_write(shape) else Passage.ONCE

    async def _while_choosing(self, exchange: Exchange, is_read: bool) -> Passage:
        """Our coupon is chosen and the write has not come. Is this it?"""
        call, shape = exchange.call, exchange.shape
        named = self._names_coupon(call)
        if is_idle_traffic(shape) and not named:
            return Passage.ONCE
        familiar = any(e.shape.is_same(shape) and not e.after_choice for e in self.exchanges)
        if familiar and not self._writes and not named and seems_read(shape):
            return Passage.ONCE
        # Where the write is known to be a POST, a GET that names the coupon is most likely its confirmation.
        is_known_post = bool(self._writes) and all(write.method != "GET" for write in self._writes)
        plain_get = (
            call.method == "GET" and not seems_write(shape) and (is_known_post or not (named or self._writes))
        )
        if (not self._resembles_write(shape) and (seems_read(shape) or plain_get)) or is_read:
            if any(shape.is_same(each.shape) and self._names_coupon(each.call) for each in self.doubted):
                raise _unfamiliar("It repeats a call that may have been the write.")
            return await self._pass_in_doubt(exchange)
        return await self._pass_as_write(exchange)

    async def _pass_in_doubt(self, exchange: Exchange) -> Passage:
        """Probably a read. In case it is not, it is checked as a write is, and the ledger counts it as a send."""
        self._refuse_unless_ours(exchange)
        await self._mark()
        self.doubted.append(exchange)
        return Passage.ONCE

    def _refuse_unless_harmless(self, exchange: Exchange) -> None:
        call, shape = exchange.call, exchange.shape
        if self.write and shape.is_same(self.write.shape):
            raise _unfamiliar("It repeats the write.")
        if self.step == "login" and not self._reads_only:
            return
        if self._names_coupon(call) or self._carries_coupon_field(call):
            raise _unfamiliar("It carries a coupon, and is not our one write.")
        looks_only = call.method == "GET" and not self._resembles_write(shape)
        if looks_only or seems_read(shape) or is_idle_traffic(shape) or self._is_moved_read(shape):
            return
        # Where one address serves searches and writes alike, its name says nothing.
        is_shared = any(read.startswith(f"{shape.method} {shape.path} (") for read in self._replies)
        suspect = self._resembles_write(shape) or (seems_write(shape) and self._writes)
        if self._reads_only or (suspect and not is_shared):
            raise _unfamiliar("It is not known to be a read.")

    def _while_capturing(self, exchange: Exchange) -> Passage:
        repeats = any(e.after_choice and e.call == exchange.call for e in self.exchanges)
        if (
            exchange.after_choice
            and repeats
            and not seems_read(exchange.shape)
            and self._names_coupon(exchange.call)
        ):
            raise _unfamiliar("It repeats the write.")
        retriable = exchange.call.method == "GET" or (self.step in ("search", "check"))
        return Passage.READ if retriable and not exchange.after_choice else Passage.ONCE

    async def _pass_as_write(self, exchange: Exchange) -> Passage:
        if self.write or not self.coupon_chosen or not self._mark_sent:
            raise _unfamiliar("It is a write, and none is due.")
        shape = exchange.shape
        methods = {write.method for write in self._writes if write.path == shape.path}
        if methods and shape.method in ("PUT", "PATCH") and shape.method not in methods:
            raise _unfamiliar("It would replace what the recorded write adds to.")
        self._refuse_unless_ours(exchange)
        await self._mark()
        return Passage.WRITE

    def _refuse_unless_ours(self, exchange: Exchange) -> None:
        call = exchange.call
        values = [value for each in call.values.values() for value in each]
        shape = exchange.shape
        recorded = max(self._writes, key=lambda write: likeness(write, shape), default=shape)
        plates = {plate for value in values for plate in plates_in(value)}
        if plates - {self._job.ticket.plate} or self.car.is_contradicted(call, recorded.car_field):
            raise _unfamiliar("The write names another car.")
        other = any(is_label(value, label) for value in values if value for label in self._job.other_labels)
        if other or self.coupon.is_contradicted(call, recorded.coupon_field):
            raise _unfamiliar("The write names another coupon.")
        counts = [v for name, each in call.fields.items() if _QUANTITY_FIELD.fullmatch(name) for v in each]
        if any(count.isdecimal() and int(count) > self._job.units for count in counts):
            raise _unfamiliar("The write is for more than the ticket's quantity.")

    async def _mark(self) -> None:
        if not self.marked and self._mark_sent:
            try:
                await self._mark_sent()
            except Stop:
                raise
            except Exception as error:
                raise Stop(
                    Reason.INTERRUPTED, f"The intent could not be stored ({type(error).__name__})."
                ) from error
            self.marked = True

    def _learn_ids(self) -> None:
        job = self._job
        for exchange in self.exchanges:
            if exchange.reply and exchange.reply.json and not exchange.after_choice:
                self.car.note_records(
                    exchange.reply.json, lambda value: plates_in(value) == [job.ticket.plate]
                )
                self.coupon.note_records(exchange.reply.json, lambda value: is_label(value, job.coupon.label))

    def _names_coupon(self, call: Call) -> bool:
        label = self._job.coupon.label
        by_label = any(is_label(value, label) for values in call.values.values() for value in values if value)
        return by_label or self.coupon.field_in(call) is not None

    def _carries_coupon_field(self, call: Call) -> bool:
        """A framework's prefix, such as `form$`, may have changed."""
        ends = {re.split(r"[$.:]", write.coupon_field or "")[-1] for write in self._writes}
        return any(
            any(values)
            for name, values in call.fields.items()
            if len(end := re.split(r"[$.:]", name)[-1]) > 4 and end in ends
        )

    def _is_moved_read(self, shape: CallShape) -> bool:
        """A recorded read under another prefix, or at another address with the same word for what it does."""

        def is_like(known: CallShape) -> bool:
            return likeness(known, shape) > 0.95 or (
                bool(shape.verbs) and known.verbs == shape.verbs and known.fields == shape.fields
            )

        return any(map(is_like, self._reads)) and not any(map(is_like, self._writes))

    def _resembles_write(self, shape: CallShape) -> bool:
        return not seems_read(shape) and any(
            write.method == shape.method and likeness(write, shape) >= SAME_CALL + 0.3
            for write in self._writes
        )


def _unfamiliar(message: str) -> Stop:
    return Stop(Reason.API_CHANGED, message)
