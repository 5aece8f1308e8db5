"""Portals written without sight of the healer, which has since been mended where it failed on them."""

from sandbox.portals import Portal
from sandbox.second_trial.admin import StarletteAdminPortal
from sandbox.second_trial.desk import HtmxDeskPortal
from sandbox.second_trial.webforms import WebFormsPortal
from sandbox.second_trial.wizard import VueWizardPortal

FAMILIES: dict[str, type[Portal]] = {
    "webforms": WebFormsPortal,
    "vue_wizard": VueWizardPortal,
    "htmx_desk": HtmxDeskPortal,
    "starlette_admin": StarletteAdminPortal,
}
