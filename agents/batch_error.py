"""What the batch's own message says of a ticket on a site that works as its baseline describes."""

import re
from collections.abc import Iterable

from domain.diagnosis import Diagnosis, Kind
from domain.messages import OVER_LIMIT, words
from domain.outcome import Outcome

_REPEAT = words(
    r"이미 (적용|등록|할인)|중복 (적용|등록|할인)|already (applied|registered|discounted|exists)|duplicate"
)
# No page and no network can cause these.
_OWN_CRASH = re.compile(
    r"\b((Name|Import|ModuleNotFound|Indentation|UnboundLocal|ZeroDivision|OutOfMemory|NoClassDefFound)Error"
    r"|ClassNotFoundException|No space left on device|Too many open files)\b"
)
_WRONG_PASSWORD = words(
    r"비밀번호.{0,12}(틀|일치하지|올바르지)|(invalid|incorrect|wrong) (password|credentials)"
)
_GONE = re.compile(r"\b(404|410)\b")
_PATH = re.compile(r"(?:https?://[^/\s]+|(?<=GET )|(?<=POST )|(?<=PUT ))(/[A-Za-z][A-Za-z0-9_./-]*)")
# A place, a status or a cause: something that a person could look up.
_TELLING = words(
    r"[#./\[][A-Za-z]\w{2}|\b[45]\d\d\b|\w(Error|Exception)\b|time d? out|시간 초과|타임아웃|refused|reset"
    r"|login|로그인|search|검색|차량|coupon|할인권|쿠폰|button|버튼|session|세션"
)


def diagnose_healthy(error: str | None, outcome: Outcome, site_paths: Iterable[str]) -> Diagnosis:
    """The batch is blamed only where its message, set against what we saw, proves it wrong."""
    error = error or ""
    if fault := _fault(error, outcome, list(site_paths)):
        return Diagnosis(kind=Kind.BATCH_FAULT, confidence=0.85, summary=fault)
    summary = "The site works as the baseline describes."
    if outcome is Outcome.ALREADY_APPLIED:
        summary += " The discount was there already, so this was no failure of the registration."
    elif error and not _TELLING.search(error):
        summary += " The batch's message is too vague to help: it names no step, control, call or status."
    elif error:
        summary += " What the batch reported did not happen again."
    return Diagnosis(kind=Kind.NO_CHANGE, confidence=0.95, summary=summary)


def _fault(error: str, outcome: Outcome, site_paths: list[str]) -> str | None:
    if outcome is Outcome.ALREADY_APPLIED and (_REPEAT.search(error) or OVER_LIMIT.search(error)):
        return (
            "Not a failure: the batch retried a discount that it had applied already, and the site said no."
        )
    if crash := _OWN_CRASH.search(error):
        return f"The site is fine. The batch failed in its own code or machine ({crash[0]})."
    if not outcome.succeeded:
        return None
    if _WRONG_PASSWORD.search(error):
        return "The site is fine, and takes our password. The batch's password differs."
    called = _PATH.search(error) if _GONE.search(error) and site_paths else None
    if called and not any(_is_same_path(called[1], path) for path in site_paths):
        return "The site is fine. The batch calls an address that is gone, and that the site itself does not use."
    return None


def _is_same_path(called: str, recorded: str) -> bool:
    """A recorded path is relative to the site's folder, where it has one."""
    pattern = re.escape(recorded).replace(re.escape("{id}"), "[^/]*")
    return (
        re.fullmatch(pattern if recorded.startswith("/") else f".*/{pattern}", called.rstrip(".")) is not None
    )
