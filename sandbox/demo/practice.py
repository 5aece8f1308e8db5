"""`parkmend demo --portal`: one practice portal, to record, import or recover against by hand."""

import json
import threading
from contextlib import ExitStack, suppress

from domain.errors import BadInput
from sandbox.demo.desk import terminal
from sandbox.portals import FAMILIES, Discount, Portal

# The example baselines name these.
PORTS = {family: 8801 + index for index, family in enumerate(FAMILIES)}
SITE = "practice"
# In pairs, so that even a portal that jumps to a single match shows its list.
PARKED = ("11가9070", "22나9070", "123가4567", "77허4567", "58마2210", "31두2210")


def practice_portal(family: str, port: int = 0) -> Portal:
    portal = FAMILIES[family](port=port)
    for plate in PARKED:
        portal.lot.park(plate)
    return portal


def serve_portal(family: str, port: int | None, changes: list[str]) -> None:
    """Runs until it is interrupted."""
    if family not in FAMILIES:
        raise BadInput(f'--portal: there is no "{family}"; choose from {", ".join(FAMILIES)}')
    portal = practice_portal(family, PORTS[family] if port is None else port)
    if unknown := sorted(set(changes) - portal.catalogue().keys()):
        raise BadInput(f'--change: there is no "{unknown[0]}"; choose from {", ".join(portal.catalogue())}')
    portal.switch(*changes)
    portal.after_write = _show
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        try:
            stack.enter_context(portal)
        except OSError as error:
            raise BadInput(f"Cannot listen on port {portal.port}: {error.strerror}; give --port") from None
        terminal.print(
            f"Portal   {portal.url}\nAccount  {json.dumps(portal.account())}\nParked   {', '.join(PARKED)}"
            "\n\nEach discount that it stores is shown here. Ctrl-C ends it.",
            soft_wrap=True,
        )
        threading.Event().wait()


def _show(discount: Discount) -> None:
    terminal.print(f"{discount.at:%H:%M:%S}  {discount.visit.plate}  {discount.label}  {discount.memo}")
