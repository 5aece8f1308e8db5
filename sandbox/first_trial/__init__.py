"""Portals written without sight of the healer, which has since been mended where it failed on them.

Two are stock admin products, set up as discount portals. Three are invented.
"""

from sandbox.first_trial.admins.django_portal import DjangoAdminPortal
from sandbox.first_trial.admins.flask_portal import FlaskAdminPortal
from sandbox.first_trial.bootstrap import BootstrapPortal
from sandbox.first_trial.frames import FramesPortal
from sandbox.first_trial.spa import SpaPortal
from sandbox.portals import Portal

FAMILIES: dict[str, type[Portal]] = {
    "django_admin": DjangoAdminPortal,
    "flask_admin": FlaskAdminPortal,
    "utility_spa": SpaPortal,
    "bootstrap_form": BootstrapPortal,
    "image_frames": FramesPortal,
}
