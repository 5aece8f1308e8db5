"""The third set."""

from sandbox.portals import Portal
from sandbox.trials.third.board import BoardPortal
from sandbox.trials.third.dashboard import DashboardPortal
from sandbox.trials.third.egov import EgovPortal
from sandbox.trials.third.kiosk import KioskPortal

FAMILIES: dict[str, type[Portal]] = {
    "egov": EgovPortal,
    "dashboard": DashboardPortal,
    "kiosk": KioskPortal,
    "board": BoardPortal,
}
