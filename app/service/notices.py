"""Messages to people: one for an incident, and one for each gathering of hand-offs."""

import asyncio
import html
import json
from collections import Counter
from collections.abc import Sequence
from datetime import timedelta
from typing import Any, Literal
from urllib.parse import quote

import httpx
from pydantic import Field, HttpUrl, Secret

from app.service.seller import failure_of, post_json
from app.settings import Section
from app.store.database import Database
from app.store.incidents import Incident
from app.store.listing import TicketView
from app.store.news import claim_hand_offs, claim_incident, settle_hand_offs, settle_incident
from app.telemetry.logs import log
from domain.diagnosis import Kind
from domain.outcome import Reason
from domain.plate import mask, replace_plates

# Slack takes 50 blocks of 3,000 characters, and a message a second.
_SECTION = 3000
_SPELLED_OUT = 20
_PAUSE_SECONDS = 1
_TO_DO = {
    Reason.UNPROVEN_WRITE: "Look at the car on the site. If the discount is there, resolve by hand; if not, send again.",
    Reason.SURPLUS_ROWS: "Cancel the extra rows on the site, then resolve by hand.",
    Reason.PARTIAL_QUANTITY: "Add the rest on the site and resolve by hand, or retry.",
    Kind.ACCOUNT_PROBLEM: "Mend the account in the accounts file, or resume it, and retry.",
    Kind.BATCH_FAULT: "Add what is missing to the baseline, or give the ticket up and send a corrected one.",
}
_BY_HAND = "Apply the coupon on the site and resolve by hand, or retry, or give up."


class NoticeSettings(Section):
    notify_url: Secret[HttpUrl] | None = None
    notify_format: Literal["slack", "json"] = "slack"
    notify_gather_seconds: float = Field(15, ge=0, le=3600)
    public_url: HttpUrl | None = None  # Where people open the console.


class Notices:
    def __init__(self, settings: NoticeSettings, database: Database, client: httpx.AsyncClient) -> None:
        self.settings = settings
        self._database = database
        self._client = client

    async def send_due(self) -> None:
        gather = timedelta(seconds=self.settings.notify_gather_seconds)
        if not (url := self.settings.notify_url):
            return
        incident = await self._database.write(claim_incident, gather)
        if incident and await self._send(url, self._about_incident(incident)):
            await self._database.write(settle_incident, incident.id)
        hand_offs, claim = await self._database.write(claim_hand_offs, gather)
        if hand_offs and await self._send(url, self._about_hand_offs(hand_offs)):
            await self._database.write(settle_hand_offs, hand_offs, claim)

    def _about_incident(self, incident: Incident) -> dict[str, Any]:
        title = f"{incident.vendor}: {incident.reason or incident.cause}"
        lines = [
            incident.summary,
            f"So far {incident.tickets} tickets at {len(incident.sites)} sites, {incident.recovered} recovered.",
            f"Proposed fix: {incident.proposal}" if incident.proposal else "",
            self._link("incident", incident.id),
        ]
        about = incident.model_dump(mode="json", exclude={"diff", "differences", "ticket_ids"})
        return self._message(title, ["\n".join(filter(None, lines))], kind="incident", incident=about)

    def _about_hand_offs(self, tickets: Sequence[TicketView]) -> dict[str, Any]:
        # Money may have moved for these, so they are never among those that are only counted.
        urgent_first = sorted(tickets, key=lambda each: not (each.unproven_units or each.applied_quantity))
        hand_offs = [self._hand_off(ticket) for ticket in urgent_first]
        sections = [
            "{ticket_id} · {vendor}/{site} · {plate} · {quantity} × {coupon} · deadline {deadline}\n"
            "{why}\n{sent} {to_do}\n{link}".format(**each).strip()
            for each in hand_offs[:_SPELLED_OUT]
        ]
        if rest := Counter(f"{each.vendor} {each.reason_code}" for each in urgent_first[_SPELLED_OUT:]):
            sections.append(
                "More in the console: " + ", ".join(f"{n} {what}" for what, n in rest.most_common())
            )
        title = "1 ticket needs a person" if len(tickets) == 1 else f"{len(tickets)} tickets need a person"
        return self._message(title, sections, kind="hand_offs", tickets=hand_offs)

    def _hand_off(self, ticket: TicketView) -> dict[str, Any]:
        reason = Reason.SURPLUS_ROWS if ticket.final else Reason.of(ticket.reason_code or "agent_fault")
        sent = f"{ticket.applied_quantity} applied, {ticket.unproven_units} sent without proof."
        to_do = _TO_DO.get(reason) or _TO_DO.get(reason.suggests, _BY_HAND)
        return {
            **ticket.model_dump(mode="json", include={"ticket_id", "vendor", "site", "coupon", "quantity"}),
            "plate": mask(ticket.plate or ""),
            "deadline": f"{ticket.deadline:%Y-%m-%dT%H:%MZ}",
            "reason_code": reason.value,
            "why": (ticket.review or ticket.reason or "")[:600],
            "sent": sent if ticket.applied_quantity or ticket.unproven_units else "Nothing was sent.",
            "to_do": "Cancel the extra rows on the site, then mark it reviewed." if ticket.final else to_do,
            "link": self._link("ticket", ticket.ticket_id),
        }

    def _link(self, page: str, key: str) -> str:
        base = self.settings.public_url
        return f"{str(base).rstrip('/')}/console/{page}?id={quote(key, safe='')}" if base else ""

    def _message(self, title: str, sections: list[str], **about: object) -> dict[str, Any]:
        if self.settings.notify_format == "json":
            return {"text": "\n\n".join([title, *sections]), **about}
        # Plain and escaped, so that a vendor's words can mention nobody and hide no link.
        texts = [html.escape(each, quote=False)[:_SECTION] for each in (title, *sections)]
        blocks = [{"type": "section", "text": {"type": "plain_text", "text": text}} for text in texts]
        return {"text": texts[0], "blocks": blocks}

    async def _send(self, url: Secret[HttpUrl], message: dict[str, Any]) -> bool:
        try:
            await post_json(self._client, url, json.dumps(_masked(message), ensure_ascii=False).encode(), {})
        except (httpx.HTTPError, TimeoutError) as error:
            log.warning("notice_not_taken", detail=failure_of(error))
            return False
        finally:
            await asyncio.sleep(_PAUSE_SECONDS)
        return True


def _masked(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _masked(each) for key, each in value.items()}
    if isinstance(value, list):
        return [_masked(each) for each in value]
    return replace_plates(value) if isinstance(value, str) else value
