"""Portals written without sight of the healer. Measure against them; never tune to them."""

from sandbox.portals import Portal
from sandbox.untuned.backoffice import BackofficePortal
from sandbox.untuned.erp import ErpPortal
from sandbox.untuned.legacy import LegacyPortal
from sandbox.untuned.tablet import TabletPortal

FAMILIES: dict[str, type[Portal]] = {
    "backoffice": BackofficePortal,
    "legacy": LegacyPortal,
    "tablet": TabletPortal,
    "erp": ErpPortal,
}
