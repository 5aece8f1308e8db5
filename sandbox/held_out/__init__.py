"""A second set of portals written without sight of the healer. Measure against them; never tune to them."""

from sandbox.held_out.admin import StarletteAdminPortal
from sandbox.held_out.desk import HtmxDeskPortal
from sandbox.held_out.webforms import WebFormsPortal
from sandbox.held_out.wizard import VueWizardPortal
from sandbox.portals import Portal

FAMILIES: dict[str, type[Portal]] = {
    "webforms": WebFormsPortal,
    "vue_wizard": VueWizardPortal,
    "htmx_desk": HtmxDeskPortal,
    "starlette_admin": StarletteAdminPortal,
}
