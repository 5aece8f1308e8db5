"""The second set."""

from sandbox.portals import Portal
from sandbox.trials.second.admin import StarletteAdminPortal
from sandbox.trials.second.desk import HtmxDeskPortal
from sandbox.trials.second.webforms import WebFormsPortal
from sandbox.trials.second.wizard import VueWizardPortal

FAMILIES: dict[str, type[Portal]] = {
    "webforms": WebFormsPortal,
    "vue_wizard": VueWizardPortal,
    "htmx_desk": HtmxDeskPortal,
    "starlette_admin": StarletteAdminPortal,
}
