"""The first set. Two are stock admin products, set up as discount portals."""

from sandbox.portals import Portal
from sandbox.trials.first.admins.django_portal import DjangoAdminPortal
from sandbox.trials.first.admins.flask_portal import FlaskAdminPortal
from sandbox.trials.first.bootstrap import BootstrapPortal
from sandbox.trials.first.frames import FramesPortal
from sandbox.trials.first.spa import SpaPortal

FAMILIES: dict[str, type[Portal]] = {
    "django_admin": DjangoAdminPortal,
    "flask_admin": FlaskAdminPortal,
    "utility_spa": SpaPortal,
    "bootstrap_form": BootstrapPortal,
    "image_frames": FramesPortal,
}
