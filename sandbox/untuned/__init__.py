"""Portals that were written without sight of the healer. It is measured against them, never tuned to them."""

from sandbox.portals import Portal
from sandbox.untuned.clinic import ClinicPortal
from sandbox.untuned.frontdesk import FrontdeskPortal
from sandbox.untuned.mall import MallPortal
from sandbox.untuned.residence import ResidencePortal
from sandbox.untuned.terminal import TerminalPortal

FAMILIES: dict[str, type[Portal]] = {
    "mall": MallPortal,
    "clinic": ClinicPortal,
    "residence": ResidencePortal,
    "frontdesk": FrontdeskPortal,
    "terminal": TerminalPortal,
}
