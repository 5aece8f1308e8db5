"""Portals that change only how and where a car's discounts are shown.

Run them with and without `--given-before`: a history that is misread then gives a second discount.
"""

from sandbox.histories.chips import ChipsPortal
from sandbox.histories.register import RegisterPortal
from sandbox.histories.tabs import TabsPortal
from sandbox.portals import Portal

FAMILIES: dict[str, type[Portal]] = {"register": RegisterPortal, "chips": ChipsPortal, "tabs": TabsPortal}
