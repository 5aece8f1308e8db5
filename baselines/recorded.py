"""What `baseline capture` adds to a baseline: structure, never values."""

from baselines.actions import Action, Check, Strict


class Fingerprint(Strict):
    """What makes a control, or a list's row, the same one after its selector stops working."""

    tag: str
    role: str = ""
    name: str = ""  # What it says.
    label: str = ""  # What stands beside it.
    attributes: dict[str, str] = {}
    hints: str = ""  # Words from its handler, link and icon.
    form: str = ""
    section: str = ""  # The heading above it.
    layer: str = ""  # The text of the dialog that it is in.
    place: str = ""  # "x,y" on a 1280-pixel page.
    clickable: bool = False
    beside_heading: bool = False  # A row with no list around it, so that no rows leave the heading alone.


class CallShape(Strict):
    """A request with its values removed."""

    method: str
    path: str
    fields: list[str] = []
    verbs: dict[str, str] = {}  # Fields such as `mode=search`, which tell the calls of one address apart.
    reply: list[str] = []  # The keys of a JSON reply.
    writes: bool = False
    previews: bool = False  # It looks like the write, and only brings a question. It counts as a send.
    car_field: str | None = None
    coupon_field: str | None = None

    def is_same(self, other: "CallShape") -> bool:
        return str(self) == str(other)

    def __str__(self) -> str:
        fields = ", ".join(
            f"{name}={self.verbs[name]}" if name in self.verbs else name for name in self.fields
        )
        return f"{self.method} {self.path}" + (f" ({fields})" if fields else "")


class Recording(Strict):
    """One step, as it was seen."""

    controls: dict[str, Fingerprint] = {}  # By selector, so that an edited selector sheds its old print.
    calls: list[CallShape] = []
    outline: list[str] = []  # The headings and controls of the page on which the step began.
    # The site shows neither a list nor a word for a car with no discount, so none can never be proven.
    silent_when_empty: bool = False
    usual_doubts: list[str] = []  # Signs of a list that is not whole, which the healthy site shows too.
    questions: list[str] = []
    # The coupons that were offered, or listed as applied, each with the words that stood beside it.
    labels: dict[str, list[str]] = {}
    noise: list[str] = []  # Calls that fail, and errors that show, on the healthy site too.
    hosts: list[str] = []  # Other origins from which the page loaded something.


class Script(Strict):
    """How to do one step: from the baseline, from an overlay, or as just walked."""

    actions: list[Action] = []  # For `check`, those that open the list.
    check: Check | None = None
    recording: Recording = Recording()

    @property
    def written(self) -> list[Action] | Check:
        return self.check.model_copy(update={"open": self.actions}) if self.check else self.actions
