"""Can what the page shows be believed? A list whose call failed looks just like an empty one."""

import re

from baselines.diff import current_calls
from domain import messages
from domain.errors import SessionExpired, Stop
from domain.outcome import Reason
from tools.browser.stage import Stage
from tools.browser.steps.history_list import Listing
from tools.call_purpose import destroys, is_idle_traffic
from tools.gate import Exchange, Passage
from tools.matching.layers import open_layers

_ALARM = re.compile(r"error|alert|danger|warn|fail|toast", re.IGNORECASE)


def require_calls_worked(stage: Stage, *, has_our_rows: bool) -> None:
    """Rows of ours on the page need only the known calls to have worked. No rows need them all."""
    gate = stage.gate
    latest = {str(each.shape): each for each in stage.calls_since(stage.search_began)}
    for each in latest.values():
        if (_failed(each) or gate.is_garbled(each)) and (
            gate.is_recorded_read(each.shape) or not has_our_rows
        ):
            raise (
                SessionExpired
                if each.reply and each.reply.asks_for_login
                else _unreadable(f"{each.shape} failed.")
            )
    if has_our_rows or has_heard_recorded_calls(stage):
        return
    for each in gate.exchanges[stage.search_began.exchanges :]:
        may_bring_them = (
            gate.hosts.is_own(each.call.url) and not is_idle_traffic(each.shape) and not destroys(each.shape)
        )
        if each.reply is None and may_bring_them:
            raise _unreadable(
                f"{each.shape} was {'held back' if each.passage is Passage.BLOCKED else 'not answered'}."
            )


def require_no_error(stage: Stage, listing: Listing | None) -> None:
    if errors := _errors_shown(stage, listing):
        raise _unreadable(errors[0][:160])


def usual_noise(stage: Stage, listing: Listing) -> list[str]:
    """For `capture`: what fails or complains on the healthy site, and so says nothing later."""
    calls = stage.calls_since(stage.search_began)
    failing = [
        str(e.shape) for e in calls if e.reply and _failed(e) and not e.is_page and not e.reply.is_outage
    ]
    complaints = _errors_shown(stage, listing) if _speaks_for_itself(listing) else []
    return [*failing, *map(stage.job.generalize, complaints)]


def has_heard_recorded_calls(stage: Stage) -> bool:
    heard = [each.shape for each in stage.calls_since(stage.search_began) if each.reply]
    recorded = [call for step in ("search", "check") for call in stage.script(step).recording.calls]
    return all(any(map(call.is_same, heard)) for call in current_calls(recorded, heard))


def _errors_shown(stage: Stage, listing: Listing | None) -> list[str]:
    said = filter(messages.ERROR.search, stage.said_since(stage.search_began))
    errors = [line for line in said if stage.job.generalize(line) not in stage.noise]
    if not errors or listing is None or not _speaks_for_itself(listing):
        return errors
    # A banner can use any word, so beside a list that has been drawn only an error's usual places count.
    alarms = [
        node
        for node in stage.view.elements
        if node.visible and _ALARM.search(f"{node.attr('role')} {node.attr('class')} {node.attr('id')}")
    ]
    boxes = (*alarms, *open_layers(stage.view), *listing.rows, listing.place)
    places = " ".join([*stage.questions.heard, *(box.text for box in boxes)])
    return [line for line in errors if line in places]


def _speaks_for_itself(listing: Listing) -> bool:
    return bool(listing.rows or messages.NOTHING_HERE.search(listing.place.text))


def _failed(exchange: Exchange) -> bool:
    return exchange.reply is not None and exchange.reply.is_error


def _unreadable(why: str) -> Stop:
    return Stop(Reason.HISTORY_UNREADABLE, f"The car's discounts cannot be read: {why}")
