"""What a reply means: by the baseline's rules, else by what HTTP and the trade's words say."""

from collections.abc import Sequence

from baselines.api import ApiSteps
from baselines.api_reading import Meaning, Rule
from domain import messages
from domain.labels import tidy
from domain.outcome import Reason
from tools.api.reading import Page, find, holds

REFUSALS: dict[Meaning | None, Reason] = {
    "no_car": Reason.CAR_NOT_FOUND,
    "car_left": Reason.CAR_LEFT,
    "out_of_stock": Reason.OUT_OF_STOCK,
    "over_limit": Reason.OVER_LIMIT,
    "declined": Reason.SITE_DECLINED,
}
LOGIN_FAILURES: dict[Meaning | None, tuple[Reason, str]] = {
    "rejected": (Reason.LOGIN_REJECTED, "The site rejected the login."),
    "in_use": (Reason.ACCOUNT_IN_USE, "The account is in use elsewhere, and we do not take it over."),
    "challenge": (Reason.LOGIN_CHALLENGE, "The login asks for something that only a person can give."),
}
MOVED = (404, 405, 410)
MAX_MESSAGE = 200
_CLOSED = messages.words("점검|일시적|maintenance|unavailable")


def by_rules(rules: Sequence[Rule], page: Page) -> Meaning | None:
    return next((rule.means for rule in rules if page.reply.status and holds(rule, page)), None)


def by_default(page: Page, *, logging_in: bool) -> Meaning | None:
    reply = page.reply
    if reply.is_outage:
        return "error"
    if reply.status in (401, 419, 440) and not logging_in:
        return "logged_out"
    return None


def message_in(api: ApiSteps, page: Page) -> str:
    return tidy((find(api.message, page) if api.message else page.reply.said) or "")[:MAX_MESSAGE]


def refusal_in(api: ApiSteps, page: Page, meaning: Meaning | None) -> Reason | None:
    """For a reply in the discount step. Without a rule, only a message that names its cause is a refusal."""
    if meaning == "declined" or (meaning is None and (api.message or page.reply.is_error)):
        return messages.refusal_in(message_in(api, page)) or REFUSALS.get(meaning)
    return REFUSALS.get(meaning)


def failed_login(api: ApiSteps, page: Page) -> Meaning | None:
    """Why the password earned no session, where no rule says. None if it was never judged."""
    reply, said = page.reply, message_in(api, page)
    if reply.status in MOVED or _CLOSED.search(said):
        return None
    if messages.TAKE_OVER.search(said):
        return "in_use"
    if messages.CHALLENGE.search(said):
        return "challenge"
    if messages.LOGIN_REJECTED.search(said) or reply.asks_for_login or reply.is_error:
        return "rejected"
    # Where the baseline does not say what a rejection looks like, this may be one, and more tries would lock it.
    is_described = any(rule.means == "rejected" for call in api.login for rule in call.rules)
    is_blank = not reply.text.strip() and "location" not in reply.headers
    return None if is_described or is_blank or any(map(_CLOSED.search, page.lines)) else "rejected"


def errors_shown(page: Page) -> list[str]:
    return [line[:MAX_MESSAGE] for line in page.lines if messages.ERROR.search(line)]
