"""What the site said to the write. It can refuse one, and never proves one."""

from urllib.parse import unquote

from domain import messages
from domain.outcome import Reason
from tools.browser.stage import Moment, Stage
from tools.portal import Answer

_MAX_MESSAGE = 200


def answer_to(stage: Stage, since: Moment) -> Answer:
    replies = [each.reply for each in stage.calls_since(since) if each.reply]
    write = stage.gate.write
    reply = write.reply if write else None
    if write and (reply is None or reply.is_outage):
        return Answer(said="The write got no clear reply.")
    # A question decides nothing, and a bare word such as 품절 is a label.
    said = [
        line
        for line in stage.said_since(since)
        if 3 < len(line) < _MAX_MESSAGE and not messages.QUESTION.search(line)
    ]
    told = stage.questions.heard[since.heard :] + (
        [reply.said, *map(unquote, reply.headers.values())] if reply else []
    )
    redact = stage.job.redact
    if reports_success(stage, since):
        return Answer()
    for line in (*said, *told):
        if refusal := messages.refusal_in(line):
            return Answer(refusal, said=redact(line)[:_MAX_MESSAGE])
    for line in (*said, *told):
        if messages.MEMO_REQUIRED.search(line) or messages.TICK_REQUIRED.search(line):
            mendable = not stage.input_asked and not stage.capturing
            return Answer(Reason.SITE_DECLINED, mendable=mendable, said=redact(line)[:_MAX_MESSAGE])
    # A new page has hints such as "Choose a coupon" too, so only a dialog or the reply itself counts.
    complaints = (
        *filter(messages.INPUT_REQUIRED.search, told),
        *filter(messages.INPUT_WRONG.search, (*told, *said)),
    )
    if write and (wanted := next(iter(complaints), None)):
        return Answer(Reason.SITE_DECLINED, said=redact(wanted)[:_MAX_MESSAGE])
    turned_away = stage.shows_login() or any(
        each.asks_for_login
        for each in ([reply] if reply else replies)
        if each.json is not None or each.status != 200 or not (write and write.is_page)
    )
    return Answer(logged_out=turned_away, said=redact(" ".join(said[:2]))[:_MAX_MESSAGE])


def reports_success(stage: Stage, since: Moment) -> bool:
    told = stage.questions.heard[since.heard :] + [
        e.reply.said for e in stage.calls_since(since) if e.reply and e.reply.json
    ]
    return any(map(messages.SUCCESS.search, told)) or any(map(_reports_success, stage.said_since(since)))


def _reports_success(line: str) -> bool:
    """A heading such as "Applied discounts" reports nothing."""
    return (
        bool(messages.SUCCESS.search(line))
        and not messages.refusal_in(line)
        and (line[-1] in ".!다" or "success" in line.casefold())
    )
