"""Makes sure that the selected car is ours, and reads its discounts. An empty list has to be proven empty."""

import re
from dataclasses import dataclass

from baselines.actions import Check
from baselines.diff import current_calls
from baselines.recorded import Fingerprint
from domain import messages
from domain.errors import SessionExpired, Stop
from domain.history import Row
from domain.labels import whole
from domain.outcome import Reason
from domain.plate import mask
from tools.browser.screen import PATIENT, THOROUGH
from tools.browser.walk import Walk
from tools.call_purpose import destroys, is_idle_traffic
from tools.gate import Exchange, Passage
from tools.matching.cars import CarRow, find_car_list, find_selected_car, plates_shown
from tools.matching.dom import Node
from tools.matching.fingerprint import list_print, setting_words
from tools.matching.history import (
    LOADING,
    Sought,
    find_empty_list,
    find_rows,
    is_one_each,
    live_rows,
    seems_history,
    words_beside,
)
from tools.matching.layers import open_layers
from tools.matching.rows import holders_of, innermost

# The last part of a selector, with brackets and quotes kept whole.
_LAST_PART = re.compile(r"""\s*(?:>>|[>\s])\s*(?:[^\s>()\[\]"']|\([^()]*\)|\[[^\]]*\]|"[^"]*")+$""")
_ALARM = re.compile(r"error|alert|danger|warn|fail|toast", re.IGNORECASE)


@dataclass(frozen=True)
class Listing:
    rows: list[Node]
    place: Node  # A row, the list, or the words that say it is empty.
    replayed: bool


class ReadingWalk(Walk):
    step = "check"

    @property
    def check(self) -> Check:
        assert self.trail.check
        return self.trail.check

    @property
    def sought(self) -> Sought:
        job, check = self.job, self.check
        label = job.coupon.history or job.coupon.label
        others = [
            *job.other_labels,
            *(c.history for c in job.baseline.coupons_of(job.ticket.site).values() if c.history),
        ]
        usual = [word for words in self.trail.labels.values() for word in words]
        return Sought(
            label=label,
            other_labels=[each for each in others if each != label],
            ours=check.ours and job.fill(check.ours),
            cancelled=check.cancelled,
            plate=job.ticket.plate,
            known=[
                job.ticket.ticket_id,
                *(value for name, value in job.account.fields.items() if name != "password"),
            ],
            usual_words=None if self.stage.capturing else [*usual, *self._usual_marks()],
            now=job.now(),
        )

    async def run(self) -> list[Row]:
        if self.left:
            seen_before = await self._car(False)
            await self.perform_all()
            if seen_before is None or await self._car_by_selector():
                await self._confirm_car()
        else:
            await self._confirm_car()
        listing = await self._settled_listing()
        return await self.take(listing)

    async def confirm_car_if_shown(self) -> None:
        """For the page on which the search ends, where the baseline may name the car only further on."""
        other = await self._car_by_selector()
        if other and not await self._car(True):
            raise Stop(
                Reason.UNCLEAR_VISIT, f"The site selected another car: {mask(plates_shown(other)[0])}."
            )

    async def is_next_in_sight(self) -> bool:
        return await super().is_next_in_sight() if self.left[1:] else await self._listing(True) is not None

    async def take(self, listing: Listing) -> list[Row]:
        """Code reads the rows, whoever found the list."""
        stage, sought = self.stage, self.sought
        rows = live_rows(listing.rows, sought)
        self._require_readable(listing, proven=bool(rows))
        stage.history = listing.rows or [listing.place]
        if not listing.replayed:
            await self._rename_list(listing)
        if stage.capturing or not listing.replayed:
            self._record(listing, sought)
        return rows

    async def name_car(self, car: Node) -> None:
        check, trail = self.check, self.trail
        frame = await trail.frame_for(car, check.frame)
        written = self.job.baseline.script(self.job.ticket.site, "check").check or check
        selector = None
        for known in dict.fromkeys((written.car, check.car)):
            matched = [node for node in await trail.find(known, frame) if node.visible][:1]
            if (
                not selector
                and matched
                and plates_shown(matched[0]) == plates_shown(car)
                and matched[0].holds(car)
            ):
                selector = known
        selector = selector or self.stage.selectors.of(car)
        if (selector, frame) != (check.car, check.frame):
            trail.note_repair(f"check.car {check.car} is now {selector}")
            trail.check = check.model_copy(update={"car": selector, "frame": frame})
        if self.stage.capturing or selector not in trail.prints:
            trail.prints[selector] = list_print(car, self.job.generalize)

    async def _confirm_car(self) -> None:
        async def hidden() -> Node | None:
            return next((n for n in await self.stage.screen.matches(self.check.car) if plates_shown(n)), None)

        if car := await self.obstacles.seek(self._car, hidden=hidden):
            await self.name_car(car)
            return
        said = self.stage.said_since(self.stage.search_began)
        if any(messages.CAR_LEFT.search(line) for line in said):
            raise Stop(Reason.CAR_LEFT, "The site says that the car has left.")
        self._require_calls_worked(proven=False)
        if other := await self._car_by_selector():
            raise Stop(
                Reason.UNCLEAR_VISIT, f"The site selected another car: {mask(plates_shown(other)[0])}."
            )
        raise self.stage.lost("The page does not show which car is selected.", f"check.car {self.check.car}")

    async def _car_by_selector(self) -> Node | None:
        found = await self.trail.find(self.check.car, self.check.frame)
        return next((node for node in found if node.visible and plates_shown(node)), None)

    async def _car(self, heal: bool) -> Node | None:
        stage, ours = self.stage, [self.job.ticket.plate]
        car = await self._car_by_selector()
        if car and plates_shown(car) == ours:
            return car
        listed = [again for row in stage.listed_cars if (again := stage.view.again(row))]
        names_another = car and len(plates_shown(car)) == 1 and not any(row.holds(car) for row in listed)
        if not heal or (car and names_another and not (stage.before_pick and stage.before_pick.showed(car))):
            return None
        listed = listed or [car.row for car in self._list_again()]
        car = find_selected_car(
            stage.view, listed, stage.before_pick, self.trail.prints.get(self.check.car), self.job.generalize
        )
        return car if car and plates_shown(car) == ours else None

    def _list_again(self) -> list[CarRow]:
        """A page that was loaded anew can show the results again, above the selected car."""
        stage = self.stage
        if not stage.listed_cars:
            return []
        cars = find_car_list(stage.view, self.job.ticket.plate, stage.view)
        was = stage.listed_cars[0]
        return (
            cars
            if cars
            and cars[0].row.tag == was.tag
            and plates_shown(cars[0].row) == plates_shown(was)
            and len(cars) == len(stage.listed_cars)
            and setting_words(cars[0].row)[-1:] == setting_words(was)[-1:]
            else []
        )

    async def _settled_listing(self) -> Listing:
        """A list can be drawn a moment after its car. Timers that prove not to bring it are not waited for again."""
        stage, screen = self.stage, self.stage.screen
        early, pending = await self._listing(False), dict(screen.timers)
        shown = (
            early is not None
            and any(holders_of(stage.view, self.sought.label))
            and bool(live_rows(early.rows, self.sought))
        )
        unheard = not shown and not self._has_heard_recorded_calls()
        patience = PATIENT if unheard else THOROUGH
        if due := {key for key, delay in pending.items() if delay <= patience}:
            await screen.look(patience)
            late = await self._listing(False)
            if shown and early and late and [row.key for row in late.rows] == [row.key for row in early.rows]:
                stage.session.idle_timers |= due

        async def hidden() -> Node | None:
            lists = find_rows(stage.view, self.sought, hidden=True)
            matched = [*await screen.matches(self.check.applied), *await self._containers(anywhere=True)]
            return next((node for node in (*matched, *(lists[0] if lists else ())) if not node.visible), None)

        if listing := await self.obstacles.seek(self._listing, hidden=hidden):
            return listing
        self._require_calls_worked(proven=False)
        self._require_no_error(None)
        raise stage.lost("The page does not show the car's discounts.", f"check.applied {self.check.applied}")

    async def _listing(self, heal: bool) -> Listing | None:
        view, sought, generalize = self.stage.view, self.sought, self.job.generalize
        matched = innermost(
            [n for n in await self.trail.find(self.check.applied, self.check.frame) if n.drawn]
        )
        containers = [] if matched else [node for node in await self._containers() if node.visible]
        place = next(iter(matched or containers), None)
        if place and len(place.text) < 40 and LOADING.search(place.text):
            return None
        if self.stage.capturing:
            place = place or find_empty_list(view, None, generalize)
            return Listing(matched, place, True) if place else None
        mentions = [node for node in holders_of(view, sought.label) if node.visible]
        if place and self._is_the_list(place) and is_one_each(matched, sought.label):
            inside = [node for node in mentions if any(box.holds(node) for box in containers)]
            folded = not matched and any(
                not n.visible and n.tag for n in await self.trail.find(self.check.applied, self.check.frame)
            )
            elsewhere = not matched and not place.text and find_rows(view, sought)
            if (
                not (folded and not place.text)
                and not elsewhere
                and (not inside or await self._are_left_out(inside))
            ):
                return Listing(matched, place, True)
        if not heal:
            return None
        if lists := find_rows(view, sought, set(containers) if place and self._is_the_list(place) else None):
            return Listing(lists[0], lists[0][0], False)
        if any(map(sought.is_ours, next(iter(find_rows(view, sought, hidden=True)), []))):
            return None
        empty = find_empty_list(view, self._recorded, generalize)
        if empty is None or (len(empty.text) < 40 and LOADING.search(empty.text)):
            return None
        # A list that seems empty and yet mentions the coupon is one that we cannot read.
        return None if whole(sought.label).search(empty.text) else Listing([], empty, False)

    async def _containers(self, *, anywhere: bool = False) -> list[Node]:
        """What the selector's first parts match: the list, when it has no rows."""
        for selector in _shorter(self.check.applied):
            find = (
                self.stage.screen.matches(selector)
                if anywhere
                else self.trail.find(selector, self.check.frame)
            )
            if found := await find:
                return found
        return []

    async def _are_left_out(self, mentions: list[Node]) -> bool:
        """The selector can leave rows out on purpose, as `tr:not(.cancelled)` does."""
        wider = re.sub(r":not\([^()]*\)", "", self.check.applied)
        rows = await self.trail.find(wider, self.check.frame) if wider != self.check.applied else []
        return all(any(row.holds(node) for row in rows) for node in mentions)

    def _is_the_list(self, place: Node) -> bool:
        recorded = self._recorded
        if recorded is None or seems_history(place, recorded, self.job.generalize):
            return True
        seen = list_print(place, self.job.generalize)
        named = re.findall(r"#([\w-]+)", self.check.applied)
        return (seen.section, seen.label) == (recorded.section, recorded.label) or (
            bool(named)
            and not any(map(self.sought.label.__eq__, [n.text for n in place.subtree() if n.is_control]))
        )

    @property
    def _recorded(self) -> Fingerprint | None:
        return self.trail.prints.get(self.check.applied)

    def _usual_marks(self) -> list[str]:
        return self.stage.script("discount").recording.labels.get(self.job.coupon.label, [])

    async def _rename_list(self, listing: Listing) -> None:
        check, selectors, place = self.check, self.stage.selectors, listing.place
        frame = await self.trail.frame_for(place, check.frame)
        written = self.job.baseline.script(self.job.ticket.site, "check").check or check
        table = place.closest("table", "ul", "ol")
        if listing.rows:
            selector = selectors.of_rows(listing.rows)
        elif table and any(
            key != check.applied and check.applied.startswith(key) for key in self.trail.prints
        ):
            # Capture saw the empty list by this selector, so it has changed. Otherwise only rows can tell.
            selector = f"{selectors.of(table)} > {'tbody > tr' if table.tag == 'table' else 'li'}"
        else:
            return
        for known in (check.applied, written.applied):
            found = set(innermost(await self.trail.find(known, frame)))
            if found and (
                set(listing.rows) <= found if listing.rows else any(row.holds(place) for row in found)
            ):
                selector = known
        if (selector, frame) != (check.applied, check.frame):
            self.trail.note_repair(f"check.applied {check.applied} is now {selector}")
            self.trail.check = check.model_copy(update={"applied": selector, "frame": frame})

    def _record(self, listing: Listing, sought: Sought) -> None:
        prints, applied, generalize = self.trail.prints, self.check.applied, self.job.generalize
        if listing.rows or applied not in prints:
            prints[applied] = list_print(listing.place, generalize)
        if (
            (shorter := _shorter(applied))
            and (listing.replayed or listing.rows)
            and not live_rows(listing.rows, sought)
        ):
            prints.setdefault(shorter[-1], Fingerprint(tag="list"))
        if self.stage.capturing and (live := [row for row in listing.rows if live_rows([row], sought)]):
            usual = set.intersection(*(words_beside(row, sought) for row in live))
            self.trail.labels = {sought.label: sorted(word for word in usual if generalize(word) == word)}

    def _require_readable(self, listing: Listing, *, proven: bool) -> None:
        if self.stage.capturing:
            calls = self.stage.calls_since(self.stage.search_began)
            self.trail.noise += [
                str(each.shape)
                for each in calls
                if _failed(each) and not each.is_page and each.reply and each.reply.status < 500
            ]
            self.stage.noise |= set(self.trail.noise)
        self._require_calls_worked(proven=proven)
        if not proven:
            self._require_no_error(listing)

    def _require_calls_worked(self, *, proven: bool) -> None:
        """Rows of ours on the page need only the known calls to have worked. No rows need them all."""
        stage, gate = self.stage, self.stage.gate
        calls = {str(each.shape): each for each in stage.calls_since(stage.search_began)}.values()
        for each in calls:
            known = gate.is_recorded_read(each.shape)
            unanswered = each.reply is None and not proven and not self._has_heard_recorded_calls()
            if unanswered or ((_failed(each) or gate.is_garbled(each)) and (known or not proven)):
                if each.reply and each.reply.asks_for_login:
                    raise SessionExpired
                raise Stop(
                    Reason.HISTORY_UNREADABLE, f"The car's discounts cannot be read: {each.shape} failed."
                )
        if (
            not proven
            and any(
                each.passage is Passage.BLOCKED
                and gate.is_own(each.call.url)
                and not is_idle_traffic(each.shape)
                and not destroys(each.shape)
                for each in gate.exchanges[stage.search_began.exchanges :]
            )
            and not self._has_heard_recorded_calls()
        ):
            raise Stop(
                Reason.HISTORY_UNREADABLE,
                "The car's discounts cannot be read: a call that may bring them was held back.",
            )

    def _require_no_error(self, listing: Listing | None) -> None:
        stage = self.stage
        said = [
            line
            for line in stage.said_since(stage.search_began)
            if messages.ERROR.search(line) and self.job.generalize(line) not in stage.noise
        ]
        if not said:
            return
        # A banner can use any word, so beside the site's own "nothing here" only an error's usual places count.
        alarms = [
            n.text
            for n in stage.view.elements
            if n.visible and _ALARM.search(f"{n.attr('role')} {n.attr('class')} {n.attr('id')}")
        ]
        places = " ".join(
            [
                *stage.questions.heard,
                *alarms,
                *(layer.prose for layer in open_layers(stage.view)),
                *(row.text for row in (listing.rows or [listing.place] if listing else ())),
            ]
        )
        says_empty = listing is not None and (
            bool(listing.rows) or messages.NOTHING_HERE.search(listing.place.text)
        )
        errors = [line for line in said if not says_empty or line in places]
        if errors and stage.capturing and says_empty:
            self.trail.noise += map(self.job.generalize, errors)
        elif errors:
            raise Stop(Reason.HISTORY_UNREADABLE, f"The car's discounts cannot be read: {errors[0][:160]}")

    def _has_heard_recorded_calls(self) -> bool:
        stage = self.stage
        heard = [each.shape for each in stage.calls_since(stage.search_began) if each.reply]
        recorded = [
            call for step in ("search", "check") for call in stage.script(step).recording.calls if call.reply
        ]
        return all(
            any(call.is_same(shape) for shape in heard)
            for call in current_calls(recorded, heard)
            if call.reply
        )


def _failed(exchange: Exchange) -> bool:
    return exchange.reply is not None and exchange.reply.is_error


def _shorter(selector: str) -> list[str]:
    """`#history tbody tr` gives `#history tbody` and `#history`. It stops at the innermost part with a name."""
    shorter: list[str] = []
    while "," not in selector and (found := _LAST_PART.search(selector)) and found.start():
        dropped, selector = found[0], selector[: found.start()]
        if shorter and re.search(r"[#.\[]", dropped):
            break
        shorter.append(selector)
    return shorter
