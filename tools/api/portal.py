"""The four steps, over HTTP."""

from collections.abc import Awaitable, Callable, Sequence
from datetime import date, timedelta

from baselines.api import ApiCall, ApiSteps
from baselines.api_reading import Coupons, Keep
from domain.diagnosis import Difference, Kind
from domain.errors import Lost, SessionExpired, Stop
from domain.history import Row
from domain.labels import is_label, without_stock
from domain.outcome import Reason
from domain.visits import SAME_ENTRY, Visit, choose_visit
from tools.api.empty_search import doubted
from tools.api.lists import listed_cars, listed_discounts, listed_offers, our_rows, visit_in
from tools.api.meaning import MOVED, message_in, refusal_in
from tools.api.reading import Item, Page, Unreadable, find, kept
from tools.api.walk import Walk
from tools.api.wire import Wire
from tools.gate import Passage
from tools.job import Job
from tools.naming import Naming
from tools.portal import Answer

_NOT_THAT_DAY = (Reason.CAR_NOT_FOUND, Reason.NEAR_PLATE)


class ApiPortal:
    def __init__(self, job: Job, api: ApiSteps, wire: Wire) -> None:
        self._job = job
        self._api = api
        self._session = wire.session
        self._walk = Walk(job, api, wire)
        self._car_page = self._walk.page  # The last reply of the search.
        self._visit: Visit | None = None
        self._written_to: Visit | None = None
        self._saw_cars = False

    @property
    def takes_quantity(self) -> bool:
        return "quantity" in self._api.discount[-1].uses

    async def login(self, *, again: bool = False) -> None:
        job, session = self._job, self._session
        self._written_to = None
        if session.logged_in and not again:
            for secret in (*session.values.values(), *session.cookies.values()):
                job.redact.add_token(secret)
            return
        if lacking := sorted(
            n for n in self._api.account_fields(job.ticket.site) if not job.account.fields.get(n)
        ):
            message = f'The account "{job.account.key}" has no "{lacking[0]}", and no call keeps it; add it.'
            raise Stop(Reason.NO_ACCOUNT, message)
        session.forget()
        with self._walk.step("login"):
            for call in self._api.login:
                only_looks = call.method == "GET" and not call.uses & job.account.fields.keys()
                await self._walk.run(call, Passage.READ if only_looks else Passage.ONCE)
        session.logged_in = True
        job.finished.add("login")

    async def search(self) -> Visit:
        if not self._session.logged_in:
            raise SessionExpired
        later = self._api.search[self._api.cars_at + 1 :]
        # Once only: if the read after our write fails, the next one starts from the list.
        visit, self._written_to = self._written_to, None
        with self._walk.step("search"):
            if visit is None or not self._opens_car_by_key([*later, *self._api.check][0]):
                visit, jumped = await self._find_car()
                later = later[jumped:]
            for call in later:
                self._require_our_car(call, await self._walk.run(call))
        self._visit, self._car_page = visit, self._walk.page
        self._job.finished.add("search")
        return visit

    async def read(self) -> list[Row]:
        walk, rows = self._walk, []
        walk.page = self._car_page
        with walk.step("check"):
            for call in self._api.check:
                page = await walk.run(call)
                self._require_our_car(call, page)
                if history := call.history:
                    listed = listed_discounts(history, page)
                    if not listed and (errors := walk.new_errors()):
                        raise walk.unavailable(errors[0])
                    account = walk.values.fill(history.ours) if history.account else ""
                    rows = our_rows(history, listed, self._job, account)
        self._job.finished.add("check")
        return rows

    async def find_coupon(self) -> None:
        self._walk.page = self._car_page
        with self._walk.step("discount"):
            for call in self._api.discount[: self._api.coupons_at + 1]:
                page = await self._walk.run(call)
                if call.coupons:
                    self._choose_coupon(call.coupons, page)

    async def discount(self, mark_sent: Callable[[], Awaitable[None]], *, repeat: bool) -> Answer:
        walk, api = self._walk, self._api
        await self.find_coupon()
        *preparations, write = api.discount[api.coupons_at + 1 :]
        with walk.step("discount"), walk.gate.intent_open(mark_sent):
            walk.gate.coupon_chosen = True
            for call in preparations:
                await walk.run(call, Passage.ONCE)
            meaning = await walk.send(write, Passage.WRITE)
        self._written_to = self._visit
        self._job.finished.add("discount")
        page = walk.page
        if meaning is None and page.reply.status in (*MOVED, 307, 308):
            walk.note_broken(f"it is answered with status {page.reply.status}")
        refusal = refusal_in(api, page, meaning)
        said = self._job.redact(message_in(api, page) or (refusal.value if refusal else ""))
        return Answer(refusal, logged_out=meaning == "logged_out", said=said)

    def _opens_car_by_key(self, call: ApiCall) -> bool:
        """Then the read after our write is of the very visit that we wrote to, and needs no search."""
        keys = call.uses & self._api.search[self._api.cars_at].keeps
        return bool(keys) and keys <= self._walk.kept.keys()

    async def _find_car(self) -> tuple[Visit, bool]:
        """The visit, and whether the site went straight to its page."""
        days, misses = self._entry_days(), []
        for day in days:
            self._job.entry_date = day
            try:
                return await self._search_once()
            except Stop as miss:
                self._job.entry_date = days[0]
                if miss.reason not in _NOT_THAT_DAY:
                    raise
                misses.append(miss)
        worst = max(misses, key=lambda miss: miss.reason is Reason.NEAR_PLATE)
        raise worst if self._saw_cars else doubted(self._job, worst)

    def _entry_days(self) -> list[date]:
        """The likeliest first. The job keeps the day on which the car was found, for later calls."""
        job, entered = self._job, self._job.ticket.entered_at
        if not any("entry_date" in call.uses for call in self._api.search[: self._api.cars_at + 1]):
            return [job.entry_date]
        if entered:
            moments = [entered, entered - SAME_ENTRY, entered + SAME_ENTRY]
        else:
            moments = [job.now(), job.now() - timedelta(days=1)]
        return list(dict.fromkeys([job.entry_date, *(moment.date() for moment in moments)]))

    async def _search_once(self) -> tuple[Visit, bool]:
        job, walk, at = self._job, self._walk, self._api.cars_at
        walk.kept.clear()
        for call in self._api.search[: at + 1]:
            page = await walk.run(call)
        cars = self._api.search[at].cars
        assert cars
        if cars.jumps and (car := (opening := self._api.search[at + 1]).car) and find(car.plate, page):
            visit, self._saw_cars = visit_in(car, page, job), True
            choose_visit([visit], job.ticket.plate, job.ticket.entered_at)
            walk.take(opening)
            return visit, True
        listed = listed_cars(cars, page, job)
        self._saw_cars |= bool(listed)
        visit, item = listed[
            choose_visit([each for each, _ in listed], job.ticket.plate, job.ticket.entered_at)
        ]
        self._choose(item, [each for _, each in listed], cars.keep, walk.gate.car)
        return visit, False

    def _require_our_car(self, call: ApiCall, page: Page) -> None:
        if call.car:
            shown = visit_in(call.car, page, self._job)
            if shown.plate != self._job.ticket.plate:
                raise Unreadable("it opens another car")

    def _choose_coupon(self, coupons: Coupons, page: Page) -> None:
        job, label = self._job, self._job.coupon.label
        offers = listed_offers(coupons, page)
        offered = [job.redact(without_stock(offer.label)) for offer in offers]
        self._walk.record(labels={each: [] for each in offered})
        ours = [offer for offer in offers if is_label(offer.label, label)]
        if len({tuple(kept(coupons.keep, offer.item).values()) for offer in ours}) != 1:
            job.missing.append(
                Difference(
                    kind=Kind.POLICY_CHANGED,
                    step="discount",
                    what="coupon missing",
                    before=label,
                    after=" | ".join(offered),
                )
            )
            message = f'The site offers {len(ours) or "no"} coupons named "{label}".'
            raise Lost(message, missing=label, reason=Reason.COUPON_MISSING)
        if ours[0].stock == 0:
            raise Stop(Reason.OUT_OF_STOCK, f'The site has no "{label}" left.')
        if ours[0].disabled:
            raise Stop(Reason.COUPON_DISABLED, f'The site shows "{label}" as not available for this car.')
        self._choose(ours[0].item, [offer.item for offer in offers], coupons.keep, self._walk.gate.coupon)

    def _choose(self, chosen: Item, listed: Sequence[Item], keep: Keep, naming: Naming) -> None:
        """Keeps the chosen row's values, and tells the gate which ids are not ours."""
        self._walk.kept.update(kept(keep, chosen))
        for item in listed:
            naming.note(
                ((name, find(source, item) or "") for name, source in keep.items()), ours=item is chosen
            )
