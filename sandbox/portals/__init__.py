"""Practice portals: real HTTP servers that imitate parking vendors and keep their own record of truth.

Start at `Portal` for how to use one or write one, `Lot` for the record, and `SWITCHES` for what can go wrong.
"""

from sandbox.portals.backend import TAKE_OVER_QUESTION, HistoryUnreadableError, Login
from sandbox.portals.families.classic import ClassicPortal
from sandbox.portals.families.grid import GridPortal
from sandbox.portals.families.jump import JumpPortal
from sandbox.portals.families.keypad import KeypadPortal
from sandbox.portals.families.others import OthersPortal
from sandbox.portals.families.overlay import OverlayPortal
from sandbox.portals.families.token_api import TokenApiPortal
from sandbox.portals.lot import SEOUL, Coupon, Discount, HarmKind, Lot, Refusal, Stage, Visit
from sandbox.portals.noise import noise_html
from sandbox.portals.portal import Portal, Route
from sandbox.portals.switches import SWITCHES, Switch, right_diagnoses, right_outcomes
from sandbox.portals.web import Request, Response

FAMILIES: dict[str, type[Portal]] = {
    "grid": GridPortal,
    "classic": ClassicPortal,
    "jump": JumpPortal,
    "overlay": OverlayPortal,
    "token": TokenApiPortal,
    "keypad": KeypadPortal,
    "others": OthersPortal,
}

__all__ = [
    "FAMILIES",
    "SEOUL",
    "SWITCHES",
    "TAKE_OVER_QUESTION",
    "ClassicPortal",
    "Coupon",
    "Discount",
    "GridPortal",
    "HarmKind",
    "HistoryUnreadableError",
    "JumpPortal",
    "KeypadPortal",
    "Login",
    "Lot",
    "OthersPortal",
    "OverlayPortal",
    "Portal",
    "Refusal",
    "Request",
    "Response",
    "Route",
    "Stage",
    "Switch",
    "TokenApiPortal",
    "Visit",
    "noise_html",
    "right_diagnoses",
    "right_outcomes",
]
