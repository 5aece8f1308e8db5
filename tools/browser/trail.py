"""A step as it is being walked: the actions that worked, in the form in which a baseline would hold them."""

from typing import Literal

from baselines.actions import Action, Check
from baselines.diff import current_calls
from baselines.recorded import Fingerprint, Recording, Script
from domain.diagnosis import Step
from tools.browser.stage import Stage
from tools.matching.dom import Node
from tools.matching.fingerprint import fingerprint, is_heading, list_print, name_of

UNNAMED = ":not(*)"  # The target of an action that the walk is about to add.
# Stands in the record for the element that holds the car's discounts, even while there are none.
LIST_ITSELF = Fingerprint(tag="list")
_MAX_OUTLINE = 24


def print_key(action: Action) -> str:
    return f"{action.target} >> {action.then}" if action.then else action.target


class Trail:
    def __init__(self, stage: Stage, step: Step, script: Script) -> None:
        self._stage = stage
        self._step = step
        self._script = script
        self._written = stage.job.baseline.script(stage.job.ticket.site, step)
        self._since = len(stage.gate.exchanges)
        self._asked = len(stage.questions.accepted)
        self.actions: list[Action] = []
        self.prints: dict[str, Fingerprint] = {
            **self._written.recording.controls,
            **script.recording.controls,
        }
        self.labels = dict(script.recording.labels)
        self.noise = list(script.recording.noise)
        self.outline = script.recording.outline
        self.silent_when_empty = script.recording.silent_when_empty
        self.usual_doubts = script.recording.usual_doubts
        self.questions = script.recording.questions
        self.repaired = False

    async def find(self, selector: str, frame: str | None, inner: str | None = None) -> list[Node]:
        """A selector's matches, in the frame that it is meant for."""
        screen = self._stage.screen
        hosts = await screen.matches(frame) if frame else [None]
        return [node for node in await screen.matches(selector, inner) if node.pane.host in hosts]

    async def frame_for(self, node: Node, was: str | None) -> str | None:
        host = node.pane.host
        if host is None:
            return None
        return (
            was if was and host in await self._stage.screen.matches(was) else self._stage.selectors.of(host)
        )

    async def name(self, action: Action, node: Node) -> Action:
        """The action that reaches this control. The baseline's own words come first, so that a site can go back."""
        for known in self.kin_of(action):
            shown = [
                each for each in await self.find(known.target, known.frame) if each.visible or each is node
            ]
            if shown[:1] == [node] or (known.optional and node in shown):
                return known
        frame = await self.frame_for(node, action.frame)
        still = [each for each in await self.find(action.target, frame) if each.visible] == [node]
        return action.but(
            frame=frame, **{action.verb: action.target if still else await self._selector_of(node)}
        )

    async def name_pick(self, action: Action, rows: list[Node], row: Node, target: Node) -> Action:
        """Likewise for a choice from a list."""
        verb = "select" if row.tag == "option" else "pick"
        action = Action.model_validate(
            {
                verb: action.target,
                "showing": action.showing,
                "commits": action.commits,
                "frame": action.frame,
                "twice": action.twice and verb == "pick",
                "then": action.then if verb == "pick" else None,
            }
        )
        if select := row.closest("select"):
            return await self.name(action, select)
        frame, selectors = await self.frame_for(row, action.frame), self._stage.selectors
        kin = [each.but(frame=frame) if each is action else each for each in self.kin_of(action)]
        kin = [each.but(twice=action.twice) for each in kin]
        fitting = [each for each in kin if row in await self.find(each.target, each.frame)]
        for known in fitting:
            inner = await self.find(known.target, known.frame, known.then) if known.then else [row]
            if [each for each in inner if row.holds(each) and each.visible][:1] == [target]:
                return known
        pick = fitting[0].target if fitting else selectors.of_rows(rows)
        if target is row:
            return action.but(pick=pick, then=None, frame=frame)
        same = action.then and [n for n in await self.find(pick, frame, action.then) if row.holds(n)] == [
            target
        ]
        return action.but(pick=pick, then=action.then if same else selectors.inside(row, target), frame=frame)

    async def _selector_of(self, node: Node) -> str:
        """Playwright reads text a little differently than we do, so the page has the last word."""
        selectors = self._stage.selectors
        selector = selectors.of(node)
        return selector if node in await self._stage.screen.matches(selector) else selectors.by_place(node)

    def kin_of(self, action: Action) -> list[Action]:
        """The baseline's actions that this one may have been repaired from, and then itself."""
        if action in self._written.actions:
            return [action]
        gone = [
            each
            for each in self._written.actions
            if each not in self._script.actions or action.target == UNNAMED
        ]
        kin = [
            each
            for each in gone
            if (each.verb, each.template, each.optional) == (action.verb, action.template, action.optional)
        ]
        return [*(each.but(commits=action.commits) for each in kin), action]

    def keep(
        self, action: Action, node: Node | None = None, *, was: Action | None = None, row: Node | None = None
    ) -> None:
        """`was` is the script's action that this one does the work of."""
        self.actions.append(action)
        changed = was is None or action.but(commits=False) != was.but(commits=False)
        if changed:
            self.note_repair(f"{was} is now {action}" if was else f"added {action}")
        generalize, anew = self._stage.job.generalize, self._stage.capturing
        if node and (anew or (changed and action not in self._written.actions)):
            # What a row says is a value.
            valued = action.showing is not None and not action.then
            self.prints[print_key(action)] = (list_print if valued else fingerprint)(node, generalize)
            if row and action.then:
                self.prints[action.target] = list_print(row, generalize)

    def note_repair(self, detail: str) -> None:
        self.repaired = self._stage.repaired = True
        self._stage.job.note("healed", detail)

    def move_commit_to_last(self) -> None:
        self.actions = [each.but(commits=False) for each in self.actions[:-1]] + [
            self.actions[-1].but(commits=True, optional=False)
        ]

    def script(self, left: list[Action]) -> Script:
        """`left` are the actions that the walk did not come to."""
        stage, known = self._stage, self._script.recording
        if any(action.commits for action in left):
            self.actions = [action.but(commits=False) for action in self.actions]
        actions = self.actions + left
        used = {key for action in actions for key in (action.target, print_key(action))}
        seen = stage.gate.calls_of(self._step, self._since)
        walked_before = stage.capturing and self._step in stage.job.finished
        recording = Recording(
            controls={key: each for key, each in self.prints.items() if key in used or self._also_names(key)},
            calls=seen if stage.capturing and not walked_before else current_calls(known.calls, seen),
            outline=self.outline,
            silent_when_empty=self.silent_when_empty,
            usual_doubts=self.usual_doubts,
            questions=list(dict.fromkeys([*self.questions, *stage.questions.accepted[self._asked :]])),
            labels=self.labels,
            noise=list(dict.fromkeys(self.noise)),
            hosts=sorted(stage.gate.hosts.others)
            if stage.capturing and self._step == "check"
            else known.hosts,
        )
        return Script(actions=actions, recording=recording)

    def _also_names(self, selector: str) -> bool:
        return False

    def note_outline(self) -> None:
        if not self._stage.capturing:
            return
        view, generalize = self._stage.view, self._stage.job.generalize
        shown = [node for node in view.elements if node.visible and not node.closest("tr", "li")]
        parts = [
            node.text if is_heading(node) else name_of(node)
            for node in shown
            if is_heading(node) or node.is_control
        ]
        self.outline = list(dict.fromkeys(generalize(part)[:40] for part in parts if part))[:_MAX_OUTLINE]


class CheckTrail(Trail):
    """The check also names the car and the list."""

    def __init__(self, stage: Stage, step: Step, script: Script) -> None:
        super().__init__(stage, step, script)
        assert script.check and self._written.check
        self.check: Check = script.check
        self.written_check: Check = self._written.check

    def rename(self, part: Literal["car", "applied"], selector: str, frame: str | None) -> None:
        if (selector, frame) != (was := getattr(self.check, part), self.check.frame):
            self.note_repair(f"check.{part} {was} is now {selector}")
            self.check = self.check.model_copy(update={part: selector, "frame": frame})

    def script(self, left: list[Action]) -> Script:
        script = super().script(left)
        return script.model_copy(update={"check": self.check.model_copy(update={"open": script.actions})})

    def _also_names(self, selector: str) -> bool:
        is_of_this_list = (
            self.prints[selector] == LIST_ITSELF and self.check.applied == self.written_check.applied
        )
        return selector == self.check.car or self.check.applied.startswith(selector) or is_of_this_list
