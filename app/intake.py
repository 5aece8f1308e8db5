"""What the baselines say of tickets at the door."""

from collections.abc import Sequence
from functools import cache

from app.catalog import Catalog
from app.store.tickets import Arrival
from domain.errors import BadInput, Stop
from domain.outcome import Reason
from domain.ticket import Ticket


def arrivals_of(catalog: Catalog, tickets: Sequence[Ticket]) -> list[Arrival]:
    @cache
    def known(vendor: str, site: str) -> str | Stop:
        try:
            return catalog.site(vendor, site).zone
        except Stop as stop:
            return stop
        except BadInput as error:
            return Stop(Reason.BROKEN_BASELINE, str(error))

    return [
        Arrival(ticket, objection=zone) if isinstance(zone, Stop) else Arrival(ticket, zone)
        for ticket in tickets
        for zone in [known(ticket.vendor, ticket.site)]
    ]
