"""The fourth set."""

from sandbox.portals import Portal
from sandbox.trials.fourth.backoffice import BackofficePortal
from sandbox.trials.fourth.erp import ErpPortal
from sandbox.trials.fourth.legacy import LegacyPortal
from sandbox.trials.fourth.tablet import TabletPortal

FAMILIES: dict[str, type[Portal]] = {
    "backoffice": BackofficePortal,
    "legacy": LegacyPortal,
    "tablet": TabletPortal,
    "erp": ErpPortal,
}
