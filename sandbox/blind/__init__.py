"""The last set of portals, written without sight of the healer. Measure against them; never tune to them."""

from sandbox.blind.board import BoardPortal
from sandbox.blind.dashboard import DashboardPortal
from sandbox.blind.egov import EgovPortal
from sandbox.blind.kiosk import KioskPortal
from sandbox.portals import Portal

FAMILIES: dict[str, type[Portal]] = {
    "egov": EgovPortal,
    "dashboard": DashboardPortal,
    "kiosk": KioskPortal,
    "board": BoardPortal,
}
