"""Portals written without sight of the healer. Measure against them; never tune to them.

Two are stock admin products, set up as discount portals. Three are invented.
"""

from sandbox.portals import Portal
from sandbox.unseen.admins.django_portal import DjangoAdminPortal
from sandbox.unseen.admins.flask_portal import FlaskAdminPortal
from sandbox.unseen.bootstrap import BootstrapPortal
from sandbox.unseen.frames import FramesPortal
from sandbox.unseen.spa import SpaPortal

FAMILIES: dict[str, type[Portal]] = {
    "django_admin": DjangoAdminPortal,
    "flask_admin": FlaskAdminPortal,
    "utility_spa": SpaPortal,
    "bootstrap_form": BootstrapPortal,
    "image_frames": FramesPortal,
}
