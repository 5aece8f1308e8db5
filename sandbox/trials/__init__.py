"""Sets of portals written without sight of the healer, which has since been mended where it failed on them."""

from sandbox.portals import Portal
from sandbox.trials import fifth, first, fourth, second, third

FAMILIES: dict[str, type[Portal]] = (
    first.FAMILIES | second.FAMILIES | third.FAMILIES | fourth.FAMILIES | fifth.FAMILIES
)
