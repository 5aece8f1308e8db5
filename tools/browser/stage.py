"""What the steps of one ticket share in the browser, and what the traffic says about a step that fails."""

from dataclasses import dataclass

from baselines.actions import Action
from baselines.recorded import Script
from domain import messages
from domain.diagnosis import STEPS, Difference, Kind, Step
from domain.errors import Lost, SessionExpired, Stop
from domain.outcome import Reason
from domain.plate import plates_in
from tools.browser.hands import Hands
from tools.browser.questions import Questions
from tools.browser.screen import THOROUGH, Query, Screen
from tools.browser.session import Session
from tools.call_purpose import is_idle_traffic
from tools.calls import origin_of
from tools.gate import Exchange, Gate, Passage
from tools.job import Job, Mode
from tools.matching.controls import fit
from tools.matching.dom import Node, View
from tools.matching.fingerprint import label_of, name_of
from tools.matching.layers import asks, closers, pressables, prompt_around
from tools.matching.purpose import Purpose
from tools.matching.rows import holders_of
from tools.matching.selectors import Selectors

_NEW_PASSWORD = messages.words(r"새|신규|변경|현재|\b(new|current)\b")
_OUTAGE_PAGE = messages.words(
    r"점검|bad gateway|time-?out|준비 중|서비스.{0,10}(중단|이용.{0,6}없)|too many requests"
)


@dataclass(frozen=True)
class Moment:
    """A point in the walk, from which to ask what has happened since."""

    view: View
    exchanges: int
    heard: int
    declined: int


class Stage:
    def __init__(self, job: Job, session: Session) -> None:
        self.job = job
        self.session = session
        scripts = [job.baseline.script(job.ticket.site, step) for step in STEPS]
        scripts += [*job.overlays.values(), *job.siblings.values()]
        recordings = [script.recording for script in scripts]
        self.gate = Gate(job, recordings)
        self.screen = Screen(session, [query for script in scripts for query in queries_of(script)])
        self.hands = Hands(self.screen)
        asked = {text for each in recordings for text in each.questions}
        asked |= {print.layer for print in scripts[2].recording.controls.values() if print.layer}
        self.questions = Questions(job, self.gate, asked)
        self.selectors = Selectors(lambda text: job.redact.without_secrets(text) != text)
        self.noise = {each for recording in recordings for each in recording.noise}
        self.listed_cars: list[Node] = []
        self.before_pick: View | None = None
        self.search_began = self.now()
        self.searches_by_day = False
        self.searches_by_other_key = False  # The form is set to something else than the plate.
        self.history: list[Node] = []  # Where the last reading found the car's discounts.
        self.wandered = False  # The last reading pressed something, which may have led off the car's page.
        self.repaired = False
        self.input_asked = False  # The site has asked for a memo or a tick.
        self.password_sent = False

    @property
    def view(self) -> View:
        return self.screen.view

    @property
    def capturing(self) -> bool:
        return self.job.mode is Mode.CAPTURE

    def script(self, step: Step) -> Script:
        """The best that is known: as it was just walked, as it was repaired, or as it was written."""
        job = self.job
        if step in job.finished and step in job.walked:
            return job.walked[step]
        overlay = None if step in job.failed_overlays else job.overlays.get(step)
        return overlay or job.baseline.script(job.ticket.site, step)

    def known_closers(self) -> list[Action]:
        scripts = [self.script(step) for step in STEPS]
        return [action for script in scripts for action in script.actions if action.optional and action.click]

    def now(self) -> Moment:
        return Moment(
            self.view, len(self.gate.exchanges), len(self.questions.heard), len(self.questions.declined)
        )

    def calls_since(self, moment: Moment) -> list[Exchange]:
        """Less heartbeats, and calls that fail on the healthy site too."""
        calls = self.gate.exchanges[moment.exchanges :]
        return [
            each
            for each in calls
            if each.passage is not Passage.BLOCKED
            and (each.is_page or each.passage is Passage.WRITE or not is_idle_traffic(each.shape))
            and str(each.shape) not in self.noise
        ]

    def said_since(self, moment: Moment) -> list[str]:
        """Native dialogs, and lines that are new on the screen."""
        old = set(moment.view.lines)
        return self.questions.heard[moment.heard :] + [line for line in self.view.lines if line not in old]

    async def did_nothing(self, since: Moment) -> bool:
        if not self.calls_since(since):
            await self.screen.look(THOROUGH)
        return not self.calls_since(since) and not self.said_since(since)

    async def go(self, url: str) -> Exchange:
        """The exchange that brought the page."""
        moment = self.now()
        self.session.wire.strayed_to = None
        await self.screen.go(url)
        pages = [each for each in self.gate.exchanges[moment.exchanges :] if each.is_page]
        last = next((each for each in pages if not (each.reply and 300 <= each.reply.status < 400)), None)
        if last and last.passage is Passage.BLOCKED and not self.gate.hosts.reaches(last.call.url):
            raise self.moved_to(last.call.url)
        if last and last.passage is Passage.BLOCKED:
            raise self.lost(f"The page at {last.shape.path} may not be opened.", "the page")
        if last is None or last.reply is None or last.reply.is_outage:
            raise _down(last)
        return last

    def shows_login(self) -> bool:
        """A nag has password fields too, but asks for no name."""
        fields = [node for node in self.view.fields if node.visible]
        passwords = [node for node in fields if node.type == "password"]
        if len(passwords) != 1 or _NEW_PASSWORD.search(f"{name_of(passwords[0])} {label_of(passwords[0])}"):
            return False
        box = prompt_around(passwords[0]) or passwords[0].pane.nodes[0]
        names = [node for node in fields if box.holds(node) and 0 < passwords[0].index - node.index < 80]
        return bool(names) and fit(names[-1], Purpose.PLATE) < 1

    def is_workplace(self, layer: Node) -> bool:
        """A layer that offers the coupons, or is our car's own with more to press than OK, is no notice."""
        job, view = self.job, self.view
        labels = (job.coupon.label, *job.other_labels)
        named = sum(any(map(layer.holds, holders_of(view, label))) for label in labels)
        if named > 1 and not _only_asks(layer):
            return True
        if plates_in(layer.text) != [job.ticket.plate] or asks(layer.prose):
            return False
        ways_out = closers(layer, view)
        return sum(node not in ways_out for node in pressables(layer, view)) > 1

    def raise_if_explained(self, moment: Moment) -> None:
        """A control can be missing because the session ended or the site is down. That is no change."""
        calls = self.calls_since(moment)
        if self.gate.step != "login":
            asked = any(
                each.reply and not each.is_page and each.reply.asks_for_login
                for each in calls
                if _is_data(each)
            )
            if (
                asked
                or self.shows_login()
                or any(map(messages.SESSION_ENDED.search, self.said_since(moment)))
            ):
                raise SessionExpired
        if failed := next((each for each in calls if each.reply and each.reply.is_outage), None):
            raise _down(failed)

    def raise_if_car_left(self, moment: Moment) -> None:
        if any(map(messages.CAR_LEFT.search, self.said_since(moment))):
            raise Stop(Reason.CAR_LEFT, "The site says that the car has left.")

    def raise_if_broken_page(self, moment: Moment) -> None:
        """Weaker signs, heeded only when all else has failed."""
        view, wire = self.view, self.session.wire
        bare = sum(node.visible for node in (*view.controls, *view.fields)) < 3
        if wire.strayed_to and (
            bare or any(e.reply and e.reply.status // 100 == 3 for e in self.calls_since(moment))
        ):
            raise self.moved_to(wire.strayed_to)
        text = " ".join(view.lines)
        empty = not any(node.visible for node in (*view.controls, *view.fields))
        if wire.failed_assets or (bare and (messages.ERROR.search(text) or _OUTAGE_PAGE.search(text))):
            raise Stop(Reason.SITE_DOWN, f"The site shows no working page. {text[:120] if bare else ''}")
        garbled = any(
            e.reply and e.reply.status == 200 and self.gate.is_garbled(e) for e in self.calls_since(moment)
        )
        if garbled or (
            empty and not any(e.reply and e.reply.status == 404 for e in self.calls_since(moment))
        ):
            raise Stop(Reason.SITE_DOWN, "The site answers with something that is not its page or its data.")

    def lost(self, message: str, missing: str, *, what: str = "control missing") -> Lost:
        self.job.missing.append(
            Difference(kind=Kind.PAGE_CHANGED, step=self.gate.step, what=what, before=missing)
        )
        return Lost(message, missing=missing)

    def moved_to(self, url: str) -> Stop:
        origin = origin_of(url)
        before = origin_of(self.job.site.url)
        self.job.missing.append(
            Difference(kind=Kind.PAGE_CHANGED, step="login", what="host moved", before=before, after=origin)
        )
        return Stop(Reason.HOST_MOVED, f"The site sends us to {origin}, which the baseline does not name.")


def queries_of(script: Script) -> list[Query]:
    queries: list[Query] = []
    for action in script.actions:
        queries += [
            (selector, None)
            for selector in (None if action.goto is not None else action.target, action.frame)
            if selector
        ]
        queries += [(action.target, action.then)] if action.then else []
    if check := script.check:
        queries += [(selector, None) for selector in (check.car, check.applied, check.frame) if selector]
    return queries


def _only_asks(layer: Node) -> bool:
    """A question can name two coupons too, such as the old one and the new."""
    return (
        asks(layer.prose)
        and not any(node.is_choice or node.tag == "select" for node in layer.subtree())
        and (sum(node.is_button for node in layer.subtree()) < 4)
    )


def _is_data(exchange: Exchange) -> bool:
    """A script can load a whole fragment of a page, with a form for changing the password in it."""
    reply = exchange.reply
    return reply is not None and (
        reply.json is not None or reply.status != 200 or reply.text.count('"password"') < 3
    )


def _down(exchange: Exchange | None) -> Stop:
    reply = exchange and exchange.reply
    why = (f"status {reply.status}" if reply.status else reply.text) if reply else "no reply"
    return Stop(
        Reason.SITE_DOWN, f"The site does not answer{f' {exchange.shape}' if exchange else ''}: {why}."
    )
