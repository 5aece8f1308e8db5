"""Portals written without sight of the healer, which has since been mended where it failed on them."""

from sandbox.portals import Portal
from sandbox.third_trial.board import BoardPortal
from sandbox.third_trial.dashboard import DashboardPortal
from sandbox.third_trial.egov import EgovPortal
from sandbox.third_trial.kiosk import KioskPortal

FAMILIES: dict[str, type[Portal]] = {
    "egov": EgovPortal,
    "dashboard": DashboardPortal,
    "kiosk": KioskPortal,
    "board": BoardPortal,
}
