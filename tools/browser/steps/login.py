"""Logs in, with the password typed once and only where it belongs."""

from contextlib import suppress

from playwright.async_api import Error as PlaywrightError

from baselines.actions import Action
from domain import messages
from domain.errors import Stop
from domain.outcome import Reason
from tools.browser.hands import Stale
from tools.browser.screen import PATIENT, THOROUGH
from tools.browser.stage import Moment
from tools.browser.steps.search import SearchWalk
from tools.browser.trail import UNNAMED
from tools.browser.walk import Walk
from tools.matching.controls import is_challenge
from tools.matching.dom import Node
from tools.matching.fingerprint import name_of
from tools.matching.layers import open_layers
from tools.matching.purpose import Purpose

_MAX_NOTICES = 8
_UNDER_REPAIR = messages.words(r"점검|잠시 후|maintenance|unavailable|try again later")


class LoginWalk(Walk):
    step = "login"
    _advanced = False

    async def begin(self) -> None:
        session = self.stage.session
        if session.page.url != "about:blank":
            await session.context.clear_cookies()
            with suppress(PlaywrightError):
                await session.page.evaluate("() => { localStorage.clear(); sessionStorage.clear(); }")
        session.home = None
        self.obstacles.moment = self.stage.now()
        page = await self.stage.go(self.job.site.url)
        self.trail.note_outline()
        if page.reply and page.reply.status == 403:
            raise Stop(Reason.SITE_DOWN, "The site turns us away with status 403.")

    async def run(self) -> None:
        await self.begin()
        await self.perform_all()
        await self.arrive()

    async def perform(self, action: Action, purpose: Purpose) -> None:
        if purpose is not Purpose.SIGN_IN:
            return await super().perform(action, purpose)
        before = self.stage.now()
        await self.submit(action, purpose)
        return await self.judge(before)

    async def act(self, action: Action, node: Node, purpose: Purpose, *, added: bool = False) -> None:
        if purpose is Purpose.PASSWORD:
            self._refuse_unless_safe(node)
        await super().act(action, node, purpose, added=added)

    async def can_do_without(self, action: Action, purpose: Purpose) -> bool:
        if purpose is Purpose.PASSWORD:
            return not self._advanced and self.last_field is not None
        return await super().can_do_without(action, purpose)

    async def do_without(self, action: Action, purpose: Purpose) -> None:
        """The password can move to a page of its own."""
        if (
            purpose is not Purpose.PASSWORD
            or self.stage.capturing
            or not await self.can_do_without(action, purpose)
        ):
            return await super().do_without(action, purpose)
        self._advanced, onward = True, Action(click=UNNAMED)
        if not (button := await self.probe(onward, Purpose.SIGN_IN, True)) or "로그인" in name_of(button):
            raise self.missing(action)
        await self.act(onward, button, Purpose.OTHER, added=True)
        raise Stale

    async def is_next_in_sight(self) -> bool:
        if not self.is_at_last_action:
            return await super().is_next_in_sight()
        return await self._first_of_search() is not None

    async def judge(self, before: Moment) -> None:
        """Was the password taken? Any doubt counts as a rejection, since a second one can lock the account."""
        stage = self.stage
        for patience in (THOROUGH, PATIENT):
            if stage.shows_login() and not any(map(messages.LOGIN_REJECTED.search, stage.said_since(before))):
                await stage.screen.look(patience)
        calls, said = stage.calls_since(before), stage.said_since(before)
        stage.password_sent |= bool(calls)
        asked = stage.questions.declined[before.declined :] + [
            layer.prose for layer in open_layers(stage.view)
        ]
        fields = [node for node in stage.view.fields if node.visible]
        at_work = not stage.shows_login() and await self._first_of_search() is not None
        taken = next(filter(messages.TAKE_OVER.search, asked + ([] if at_work else said)), None)
        if taken and (not at_work or messages.QUESTION.search(taken)):
            raise Stop(Reason.ACCOUNT_IN_USE, f"The site asks to take over another login: {taken[:160]}")
        if any(map(is_challenge, fields)) and not at_work:
            raise Stop(Reason.LOGIN_CHALLENGE, "The site asks for a code that only a person has.")
        if at_work:
            return
        if stage.session.wire.strayed_to and stage.shows_login():
            raise stage.moved_to(stage.session.wire.strayed_to)
        statuses = [each.reply.status for each in calls if each.reply]
        words = " ".join([*said, *(each.reply.said for each in calls if each.reply)])
        nagging = messages.PASSWORD_CHANGE.search(words) and not stage.shows_login()
        rejected = bool(calls) and not nagging and messages.LOGIN_REJECTED.search(words)
        # Some portals answer a wrong password with a bare 500, and an outage is more often a 502 or 503.
        if not rejected and (statuses[:1] != [500] or _UNDER_REPAIR.search(words)):
            stage.raise_if_explained(before)
        if not rejected and stage.shows_login() and _UNDER_REPAIR.search(words):
            raise Stop(Reason.SITE_DOWN, f"The site is out of service: {words[:160]}")
        if not rejected and stage.shows_login() and (not calls or 404 in statuses or 405 in statuses):
            raise stage.gate.objection or stage.lost(
                "The login form was filled, and the site did not take it.", "the login form"
            )
        if not rejected and stage.shows_login() and await self._notice_holds_login_up():
            return
        if rejected or stage.shows_login() or statuses[:1] in ([500], [401]):
            raise Stop(Reason.LOGIN_REJECTED, f"The site did not accept the account. {' '.join(said)[:160]}")

    async def arrive(self) -> None:
        """Closes what stands before the search, so that home is the page on which work starts."""
        stage = self.stage
        for _ in range(_MAX_NOTICES):
            if not (first := await self._first_of_search()):
                await stage.screen.look(THOROUGH)
            if first := first or await self._first_of_search():
                with suppress(Stale):
                    await self.obstacles.uncover(first)
                    break
            elif not await self.obstacles.clear_screen():
                break
        first = await self._first_of_search()
        window = stage.session.windows[first.pane.window] if first else stage.session.page
        stage.session.home = window.url

    async def _notice_holds_login_up(self) -> bool:
        """The site may let us in only once its notice has been closed."""
        layers = open_layers(self.stage.view)
        if not layers or messages.ERROR.search(layers[-1].prose):
            return False
        for action, purpose in self.left[1:2]:
            if action.optional and await self.probe(action, purpose, False):
                return True
        return await self.obstacles.clear_screen() and not self.stage.shows_login()

    async def _first_of_search(self) -> Node | None:
        try:
            return await SearchWalk(self.stage, self.stage.script("search")).first_control()
        finally:
            self.stage.gate.step = "login"

    def _refuse_unless_safe(self, field: Node) -> None:
        stage = self.stage
        url = next(pane.url for pane in (field.pane, *stage.view.panes) if not pane.url.startswith("about:"))
        if not stage.gate.hosts.is_own(url):
            raise stage.moved_to(url)
        if any(is_challenge(node) for node in stage.view.fields if node.visible):
            raise Stop(Reason.LOGIN_CHALLENGE, "The site asks for a code that only a person has.")
        if sum(
            node.type == "password" and node.visible for node in stage.view.fields
        ) > 1 and messages.PASSWORD_CHANGE.search(" ".join(stage.view.lines)):
            raise stage.lost("The page asks for a new password, not for ours.", "the login form")
