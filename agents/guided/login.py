"""The login agent's tools. The account stays in this module's hands, and the password is sent once."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

from agents.guards.counsel import Tool
from agents.guided.pressing import Refused, control_at, refuse_if_harmful
from agents.guided.task import Astray, StepReply, Stuck, Task, stuck, typing
from baselines.actions import Action
from tools.browser.screen import THOROUGH
from tools.browser.stage import Moment
from tools.browser.steps.login import LoginWalk
from tools.browser.trail import UNNAMED
from tools.matching.dom import Node
from tools.matching.fingerprint import form_of
from tools.matching.layers import open_layers
from tools.matching.purpose import Purpose


class LoginTask(Task[LoginWalk]):
    kind = LoginWalk
    _sent = False

    @property
    def tools(self) -> list[Tool]:
        return [self.click, self.fill, self.login]

    async def begin(self) -> None:
        if self._sent:
            raise Stuck("The password has been sent, and is not sent twice.")
        await self.walk.begin()

    def refuse_click(self, control: Node) -> None:
        super().refuse_click(control)
        form = form_of(control)
        submits = control.type in ("submit", "image") or (control.tag == "button" and not control.type)
        if form and submits and any(node.type == "password" and node.visible for node in form.subtree()):
            raise Refused("That submits the form. Use login.")

    @contextmanager
    def clicking(self) -> Iterator[None]:
        """A form that is sent with no password counts against the account. A page before it may send the name."""
        guard: AbstractContextManager[None]
        if self._sent:
            guard = super().clicking()
        else:
            guard = self.means.sentry.sending_no_form() if self.stage.shows_login() else nullcontext()
        with guard:
            yield

    async def fill(self, ref: str, value: str) -> str:
        """Types a value of the account, by its name in the steps that used to work, such as `username`."""
        name, field = value.strip("{}"), await self.field(ref)
        if self._sent or name not in {
            "username",
            *(n for action in self._more_fields() for n in action.values),
        }:
            raise Refused("No such value is left to be typed.")
        await self._type(name, field)
        return "Typed."

    async def login(self, username_ref: str, password_ref: str, button_ref: str) -> str:
        """Types the account's name and password, and submits. Leave `username_ref` empty if the name has been
        typed already, and `button_ref` empty to press Enter."""
        stage, walk = self.stage, self.walk
        if self._sent:
            raise Refused("The password is sent once.")
        password, name = (
            await self.node(password_ref),
            await self.field(username_ref) if username_ref else None,
        )
        button = control_at(await self.node(button_ref)) if button_ref else None
        if password.type != "password":
            raise Refused("The password goes into a password field, and nowhere else.")
        if button:
            refuse_if_harmful(walk, button)
        await self._refuse_unless_whole(name, password)

        if name:
            await self._type("username", name)
        action = await self.due(lambda _, purpose: purpose is Purpose.PASSWORD, typing("{password}"))
        await walk.act(
            action if action.fill else typing("{password}"), self.again(password), Purpose.PASSWORD
        )
        action = await self.due(lambda _, purpose: purpose is Purpose.SIGN_IN, Action(click=UNNAMED))
        before = stage.now()
        if button:
            await walk.act(
                action if action.click else Action(click=UNNAMED), self.again(button), Purpose.SIGN_IN
            )
        else:
            await walk.press_enter(Purpose.SIGN_IN)
        await stage.screen.look(THOROUGH)
        # A link that only opens a page is no rejection, and must not stop the account.
        if not self._was_submitted(before):
            raise Astray("That did not submit the form.")
        self._sent = True
        await walk.judge(before)
        await self.carry_on()
        self.done = not walk.left and not open_layers(stage.view)
        return "Logged in."

    async def finish(self, reply: StepReply | None) -> None:
        if not self._sent or self.stage.shows_login() or (reply and reply.status == "stuck"):
            raise stuck(reply)
        await self.walk.arrive()

    def _more_fields(self) -> list[Action]:
        return [action for action, purpose in self.walk.left if action.fill and purpose is Purpose.OTHER]

    async def _type(self, name: str, field: Node) -> None:
        purpose = Purpose.USERNAME if name == "username" else Purpose.OTHER
        known = next((a for a, _ in self.walk.left if a.fill and name in a.values), typing(f"{{{name}}}"))
        found = await self.walk.probe(known, purpose, True)
        if field.key in self.walk.touched or (found and found is not field):
            raise Refused("That field is for something else.")
        action = await self.due(lambda action, _: action is known, known)
        await self.walk.act(action, self.again(field), purpose)

    async def _refuse_unless_whole(self, name: Node | None, password: Node) -> None:
        """A form that is sent with a part missing counts as a wrong password."""
        typed = any("username" in action.values for action in self.walk.trail.actions)
        if not (name.pane is password.pane if name else typed):
            raise Refused("Point at the field for the account's name, beside the password's.")
        for action in self._more_fields():
            if await self.walk.probe(action, Purpose.OTHER, True) in (None, name):
                raise Refused(f"Use fill for {action.template} first.")

    def _was_submitted(self, before: Moment) -> bool:
        redact = self.job.redact
        calls = [each.call for each in self.stage.calls_since(before)]
        texts = [f"{call.fields}" for call in calls]
        return any(call.body for call in calls) or any(redact.without_secrets(t) != t for t in texts)
