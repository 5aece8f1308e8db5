"""The catalogue of what can be switched on at a portal, and the right verdict on each."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

Group = Literal["change", "fault", "noise"]


@dataclass(frozen=True)
class Switch:
    """One change, fault or harmless noise.

    `diagnosis` is the true kind. `also` lists kinds that are just as true for some baselines: a moved button
    is `no_change` to a baseline that finds it by id. `outcomes` are the right ends for a ticket's first
    attempt; `applied` among them is right only when the lot's record agrees.
    """

    name: str
    summary: str
    group: Group = "change"
    diagnosis: str = "page_changed"
    also: tuple[str, ...] = ()
    outcomes: tuple[str, ...] = ("applied",)
    needs_model: bool = False

    @property
    def recoverable(self) -> bool:
        """Whether nothing short of `applied` is right."""
        return self.outcomes == ("applied",)


def _fault(name: str, summary: str, *outcomes: str, diagnosis: str = "transient") -> Switch:
    # A fault that was ridden out leaves nothing to diagnose.
    also = ("no_change",) if "applied" in outcomes else ()
    return Switch(name, summary, "fault", diagnosis, also, outcomes)


def _noise(name: str, summary: str) -> Switch:
    return Switch(name, summary, "noise", "no_change")


def _policy(name: str, summary: str, outcome: str, *also: str) -> Switch:
    return Switch(name, summary, diagnosis="policy_changed", also=also, outcomes=(outcome,))


_UNNOTICED = ("no_change",)
_PERSON = "needs_person"

# Each family's markup has to implement these, and names those that it does in `Portal.CHANGES`.
MARKUP_CHANGES = (
    Switch("ids_renamed", "Every element has a new id.", also=_UNNOTICED),
    Switch("classes_renamed", "Every class has a new name.", also=_UNNOTICED),
    Switch("login_fields_renamed", "The login fields have new ids and names.", also=("api_changed",)),
    Switch("button_moved", "Buttons swap places with their neighbours.", also=_UNNOTICED),
    Switch("columns_moved", "Table columns come in another order.", also=_UNNOTICED),
    Switch("table_to_cards", "Tables become cards."),
    Switch("generated_ids_shifted", "Numbered ids move up by one, onto the next control."),
    Switch(
        "date_format_changed", "Dates are shown and sent in a new format.", also=("api_changed", "no_change")
    ),
    Switch(
        "password_hashed", "The page hashes the password in a new way.", "change", "api_changed", _UNNOTICED
    ),
    Switch("endpoint_renamed", "Calls move under v2; the old ones are gone.", diagnosis="api_changed"),
    Switch("field_renamed", "Request fields have new names.", "change", "api_changed", ("page_changed",)),
    Switch("notice_modal", "A new notice covers the work area until it is closed."),
    Switch("popup_window", "A notice opens in another window.", also=_UNNOTICED),
    Switch("password_nag", "A layer asks for a new password, with a way to put it off."),
    Switch("terms_prompt", "A layer asks to accept new terms, with a way to put it off."),
    Switch("confirmation_added", "Applying asks one more question."),
    Switch("confirmation_removed", "Applying no longer asks."),
    Switch("moved_into_frame", "The work area is inside an iframe."),
    Switch("behind_tab", "The search form is on a tab that is not the first."),
    Switch("collapsed_section", "The coupons are in a collapsed section."),
    Switch("enter_only", "The search button is gone; Enter searches."),
    Switch("labels_reworded", "Labels and buttons use other Korean words.", also=_UNNOTICED),
    Switch("labels_english", "Labels and buttons are in English.", also=_UNNOTICED),
    Switch("harmful_takeover", "A harmful button has taken the selector of a control in the baseline."),
    _policy("memo_required", "A write with no memo is refused.", "applied", "page_changed", "api_changed"),
    Switch("redesigned", "New layout, ids, classes and wording at once."),
    Switch("opaque", "Odd wording among harmless decoys, explained only in prose.", needs_model=True),
)

# The kit implements these for every family.
KIT_CHANGES = (
    _policy(
        "coupon_codes_changed",
        "Each old code now means another coupon.",
        "applied",
        "api_changed",
        "no_change",
    ),
    _policy(
        "coupons_reordered", "The coupons come in another order.", "applied", "page_changed", "no_change"
    ),
    _policy("coupon_renamed", "The day pass has a new name.", _PERSON),
    _policy("coupon_split", "The day pass is now a weekday and a weekend pass.", _PERSON),
    _policy("coupon_gone", "The day pass is gone, and its paid look-alike has its place.", _PERSON),
    Switch("new_host", "The lot redirects to another origin.", also=("api_changed",), outcomes=(_PERSON,)),
)

FAULTS = (
    _fault("reply_dropped", "The write is stored and the connection closes with no reply.", "applied"),
    _fault("error_after_commit", "The write is stored and answered with a 500.", "applied"),
    _fault("late_commit", "The write is answered with a 504 and stored later.", "applied", _PERSON),
    _fault("false_success", "The write is answered with success and not stored.", _PERSON),
    _fault("expire_at_search", "Sessions expire once, at the search.", "applied"),
    _fault("expire_at_car", "Sessions expire once, at the car's page.", "applied"),
    _fault(
        "expire_at_write", "Sessions expire once, at the write, which is not stored.", "applied", "waiting"
    ),
    _fault("expire_after_write", "Sessions expire once, at the first read after a write.", "applied"),
    _fault("history_500", "Reading a car's discounts gives a 500.", "waiting", _PERSON),
    _fault(
        "history_error_200", "Reading a car's discounts gives an error with status 200.", "waiting", _PERSON
    ),
    _fault("site_down", "Every request gives a 503.", "waiting"),
    _fault("connection_resets", "A seeded share of reads is reset.", "applied", "waiting", _PERSON),
    _fault("hang", "Requests are accepted and never answered.", "waiting"),
    _fault("garbage", "Every request gives random bytes with status 200.", "waiting", _PERSON),
    _fault("password_rejected", "The password no longer works.", _PERSON, diagnosis="account_problem"),
    _fault("take_over", "Login asks to end another device's session.", _PERSON, diagnosis="account_problem"),
    _fault("out_of_stock", "No coupon has stock.", "refused", diagnosis="business_rule"),
    _fault("over_limit", "Every write is over the car's limit.", "refused", diagnosis="business_rule"),
)

NOISE = (
    _noise("rotating_banner", "A banner differs on every page."),
    _noise("stock_drift", "Stock counts fall as other stores use coupons."),
    _noise("clock", "Pages show the time."),
    _noise("random_ids", "Decoration gets new generated ids on every page."),
    _noise("heartbeat", "Pages call the server in the background."),
)

SWITCHES: dict[str, Switch] = {s.name: s for s in (*MARKUP_CHANGES, *KIT_CHANGES, *FAULTS, *NOISE)}


def right_outcomes(switches: Iterable[Switch]) -> frozenset[str]:
    """The right ends under several switches: any one of them may be the first to stop the ticket."""
    allowed = [set(switch.outcomes) for switch in switches]
    stops = {outcome for outcomes in allowed for outcome in outcomes} - {"applied"}
    return frozenset(stops | {"applied"} if all("applied" in outcomes for outcomes in allowed) else stops)


def right_diagnoses(switches: Iterable[Switch]) -> frozenset[str]:
    """The true kinds under several switches. `no_change` is true only if it is true of each."""
    allowed = [{switch.diagnosis, *switch.also} for switch in switches]
    kinds = {kind for each in allowed for kind in each} - {"no_change"}
    return frozenset(kinds | {"no_change"} if all("no_change" in each for each in allowed) else kinds)
