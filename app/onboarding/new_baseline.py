"""Saves a draft as a vendor's first baseline, and says what is left to do."""

import json
import re
import shlex
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from pydantic import ValidationError

from app.onboarding.checking import account_fields, unfinished
from app.settings import Settings
from baselines.files import parse_baseline, render, write_whole
from baselines.schema import FORMAT_VERSION, Site
from domain.errors import BadInput, explain
from tools.recording.draft import Draft, Json


@dataclass(frozen=True)
class Naming:
    vendor: str | None
    site: str
    coupon: str | None  # The tickets' name for the coupon that was applied.
    replace: bool


def free_path(settings: Settings, naming: Naming, url: str) -> Path:
    """Checked before a recording too, so that a person's discount is not spent for nothing."""
    try:
        Site(url=url)
    except ValidationError as error:
        raise BadInput(explain(error)) from None
    except ValueError:
        raise BadInput("url: not a web address") from None
    vendor = naming.vendor or re.sub(r"\W+", "-", (urlsplit(url).hostname or "").removeprefix("www."))
    for option, name in (("--vendor", vendor), ("--site", naming.site)):
        if not re.fullmatch(r"\w[\w.-]{0,63}", name):
            raise BadInput(f"{option}: use up to 64 letters, digits, dots and hyphens")
    path = settings.baselines / f"{vendor}.json"
    if path.exists() and not naming.replace:
        raise BadInput(f"{path} exists already; give another --vendor, or --replace to overwrite it")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise BadInput(f"PARKMEND_BASELINES: {path.parent}: {error.strerror}") from None
    return path


def save(settings: Settings, naming: Naming, draft: Draft) -> list[str]:
    """Returns the lines to show."""
    path = free_path(settings, naming, draft.url)
    document = _document(path.stem, naming, draft)
    text = render(document).encode(errors="replace").decode()  # An escape can make half a character.
    baseline = parse_baseline(text, "The draft is not a whole baseline")
    try:
        path.touch(exist_ok=naming.replace)
        write_whole(path, text)
    except OSError as error:
        raise BadInput(f"{path}: {error.strerror}") from None

    account = {f"{path.stem}/{naming.site}": dict.fromkeys(account_fields(baseline, naming.site), "...")}
    capture = ["parkmend", "baseline", "capture", path.stem, "--site", naming.site]
    capture += ["--coupon", naming.coupon or draft.label, "--plate", "PLATE"]
    to_do = [f"Fill in {place}, which says TODO." for place in unfinished(document)] + [
        f"Put the account into {settings.accounts or 'a JSON file, and set PARKMEND_ACCOUNTS to it'}:\n"
        f"     {json.dumps(account, ensure_ascii=False)}",
        f"Prove it on a test car that does not have this coupon yet:\n     {shlex.join(capture)}",
    ]
    notes = [f"Note: {note}" for note in dict.fromkeys(draft.notes)]
    return [f"Wrote {path}.", *notes, "Next:", *(f"  {n}. {each}" for n, each in enumerate(to_do, 1))]


def _document(vendor: str, naming: Naming, draft: Draft) -> Json:
    coupons = {label: label for label in draft.other_labels}
    coupons = {naming.coupon or draft.label: draft.label} | {
        key: label for key, label in coupons.items() if key != naming.coupon
    }
    site = {"url": draft.url, "coupons": coupons} | ({"hosts": draft.hosts} if draft.hosts else {})
    return {
        "formatVersion": FORMAT_VERSION,
        "vendor": vendor,
        "systemType": "api" if draft.api else "browser",
        "sites": {naming.site: site},
    } | ({"api": draft.api} if draft.api else {"steps": draft.steps})
