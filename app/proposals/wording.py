"""What a reviewer reads. Text from a vendor, a user or a model stands only inside code spans and blocks."""

import re
import textwrap
from collections.abc import Iterable, Sequence

from agents.rules import describe
from app.proposals.records import Proposal
from app.store.incidents import Incident
from baselines.batch_patch import BatchPatch
from baselines.change import Change
from domain.diagnosis import STEPS, Difference, Kind
from domain.plate import replace_plates

MAX_LISTED = 40
MAX_TEXT = 400


def title(proposal: Proposal) -> str:
    differences = proposal.change.differences
    vendor = re.sub(r"[^\w-]", "_", proposal.vendor)
    steps = ", ".join(dict.fromkeys(each.step for each in differences))
    return f"{vendor}: {describe(proposal.change).kind.replace('_', ' ')} in {steps}"


def body(proposal: Proposal, incident: Incident | None, batch: Sequence[str] = ()) -> str:
    change, diagnosis = proposal.change, describe(proposal.change)
    lines = [
        f"{diagnosis.summary} Diagnosis: `{diagnosis.kind}`, confidence {diagnosis.confidence}.",
        "",
        "## What changed",
        "Lines with `-` are before, and lines with `+` after.",
        *_block(line for each in change.differences[:MAX_LISTED] for line in _before_and_after(each)),
        *_more(len(change.differences)),
        "## Evidence",
        f"- Seen at: {_listed(change.seen_at)}, first on {proposal.opened_at:%Y-%m-%d at %H:%M} UTC.",
        *(
            f"- {step} still replays at: {_listed(sites)}."
            for step, sites in change.unchanged.items()
            if sites
        ),
        f"- Tickets affected: {incident.tickets}. Recovered: {incident.recovered}."
        if incident and incident.tickets
        else "- Tickets affected: 0. It was found before any failed.",
        "",
        "## How it was verified",
        "- Code computed each difference, and saw it twice.",
        *_verification(change),
        "",
        "## What to check",
        *_checks(change),
        *batch,
    ]
    if proposal.explanation:
        lines += [
            "",
            "## A model's reading",
            "It was not checked.",
            *_block(textwrap.wrap(proposal.explanation, 100)[:30]),
        ]
    return "\n".join(
        [*lines, "", "A draft by parkmend. Nothing in it is merged, deployed or run until you do so."]
    )


def batch_section(patch: BatchPatch, by_model: Iterable[str], unread: Sequence[str]) -> list[str]:
    lines = [
        "",
        "## The batch's files",
        "**This patch was not run.** Run the batch's own tests before you merge.",
    ]
    lines += [f"- Replaced {_code(old)} by {_code(new)}." for old, new in patch.replaced[:MAX_LISTED]]
    lines += [f"- A model edited {_code(name)}; read every line." for name in by_model]
    lines += [
        f"- No replacement covers, in {d.step}: {d.what}, {_code(d.before or d.after or '')}."
        for d in patch.left[:MAX_LISTED]
    ]
    return lines + [f"- {_code(name)} is not in the repository as UTF-8 text." for name in unread]


def _before_and_after(difference: Difference) -> list[str]:
    after = (
        (difference.after or "").split(" | ")
        if difference.kind is Kind.POLICY_CHANGED
        else [difference.after]
    )
    return [
        f"# {difference.step}: {difference.what}",
        *([f"- {difference.before}"] if difference.before else []),
        *(f"+ {each}" for each in after[:MAX_LISTED] if each),
    ]


def _verification(change: Change) -> list[str]:
    lines = []
    for repair in sorted(change.repairs, key=lambda each: STEPS.index(each.step)):
        if repair.script is None and not repair.finished:
            how = "the browser saw these calls, but the API steps did not replay with them, so they are not patched"
        elif repair.step == "discount" and repair.written:
            how = (
                "a ticket was applied through the new form, and a fresh read of the site showed its discount"
            )
        elif repair.step == "discount":
            how = "followed on the live site, but **no verified write has gone through it**"
        elif repair.finished:
            how = "the new form was replayed on the live site, with no write"
        else:
            how = "replayed on the live site, with no write, but **only in part**"
        lines.append(f"- {repair.step}, at {_listed(repair.sites)}: {how}.")
    if change.outdated:
        lines.append("- The batch's endpoints were compared with the calls that the site makes.")
    return lines[:MAX_LISTED]


def _checks(change: Change) -> list[str]:
    checks = []
    for loss in change.unrepaired[:MAX_LISTED]:
        lost = f"{_code(loss.difference.before or loss.difference.step)} at {_listed(loss.sites)}"
        if loss.difference.kind is Kind.POLICY_CHANGED:
            checks.append(
                f"**No coupon was chosen** in place of {lost}. The candidates are above. Ask the site which one "
                "is worth the same, put its name in `coupons`, and delete the note from `hints`."
            )
        else:
            checks.append(
                f"**There is no repair** for {lost}. Edit the step, and delete the note from `hints`."
            )
    if any(each.step == "discount" for repair in change.repairs for each in repair.differences):
        checks.append("The action or call that commits still gives one coupon to one car.")
    if any(each.what == "action added" for each in change.differences):
        checks.append("An added action agrees to nothing, and changes nothing else on the site.")
    if change.repairs:
        checks.append("The vendor's sites that are not named above changed too. `parkmend patrol` shows it.")
    return [f"- [ ] {check}" for check in (*checks, "The batch gets the same fix.")]


def _text(text: str) -> str:
    """One printable line, with nothing that could end a code span."""
    return "".join(filter(str.isprintable, " ".join(replace_plates(text).split())))[:MAX_TEXT].replace(
        "`", "ˋ"
    )


def _code(text: str) -> str:
    return f"`{_text(text) or ' '}`"


def _block(lines: Iterable[str]) -> list[str]:
    return ["```diff", *map(_text, lines), "```", ""]


def _listed(sites: Sequence[str]) -> str:
    more = len(sites) - MAX_LISTED
    return ", ".join(map(_code, sites[:MAX_LISTED])) + f" and {more} more" * (more > 0)


def _more(count: int) -> list[str]:
    return [f"And {count - MAX_LISTED} more; see the diff.", ""] if count > MAX_LISTED else []
