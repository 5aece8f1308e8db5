"""Drafts an API baseline from the calls of one discount."""

import re
from collections.abc import Callable

from app.onboarding.har.entries import Exchange, Row, exchanges_in
from app.onboarding.har.story import Story, is_count, story_of
from app.onboarding.har.templates import Templates
from app.onboarding.secrecy import seems_secret
from domain.errors import BadInput
from domain.labels import is_label, without_stock
from domain.stamps import has_stamp
from tools.calls import origin_of
from tools.matching.purpose import Purpose
from tools.recording.draft import Draft, Json
from tools.recording.values import TODO, is_called

_CANCELLED = "(?i)cancel|void|delet|revok|취소|삭제"
_MAX_CALLS = 20
_MAX_LABELS = 60


def draft_from_har(text: str, label: str | None) -> Draft:
    calls = exchanges_in(text)
    story = story_of(calls, label)
    templates = Templates(story, calls)
    requests = _requests(story, templates)
    bearer = _unseen_bearer(story.login, templates)
    _require_proof_of_login(story.login, templates, requests[story.login])
    steps = _steps(story, templates, requests)
    headers = _take_shared_headers(steps, requests, story.login) | bearer
    templates.notes.append(
        'A HAR file of one good discount shows no refusal. Add "rules" for those that the portal '
        "gives, as in docs/api-baselines.md; without them, some go to a person."
    )
    origin = origin_of(story.login.url)
    labels = (without_stock(row.get(story.label_key, "")) for row in story.coupon.listing.rows[:_MAX_LABELS])
    return Draft(
        re.sub(r"^(https://.*):443$|^(http://.*):80$", r"\1\2", origin) + "/",
        templates.secrets.without(story.label),
        api=({"headers": headers} if headers else {}) | steps,
        other_labels=[
            each for each in labels if each and each != story.label and not templates.secrets.are_in(each)
        ],
        hosts=sorted({origin_of(call.url) for call in requests} - {origin}),
        notes=templates.notes,
    )


def _requests(story: Story, templates: Templates) -> dict[Exchange, Json]:
    """Those of the story, and those that give them a value."""
    wanted = [story.login, story.car.listing.call, story.coupon.listing.call, *story.carrying]
    wanted += [story.history.listing.call] if story.history else []
    requests: dict[Exchange, Json] = {}
    while left := [call for call in wanted if call not in requests]:
        if len(requests) > _MAX_CALLS:
            raise BadInput(f"the discount depends on more than {_MAX_CALLS} calls")
        requests[left[0]] = templates.request(left[0])
        wanted += [giver for giver in templates.keeps if isinstance(giver, Exchange)]
    return dict(sorted(requests.items(), key=lambda pair: pair[0].number))


def _steps(story: Story, templates: Templates, requests: dict[Exchange, Json]) -> Json:
    search, offer = story.car.listing.call, story.coupon.listing.call
    read = story.history.listing.call if story.history else None

    def written(call: Exchange) -> Json:
        return requests[call] | ({"keep": templates.keeps[call]} if templates.keeps.get(call) else {})

    givers = [call for call in requests if call not in (search, read, *story.carrying)]
    givers = [call for call in givers if call is not offer or templates.keeps.get(call)]
    listing = {"cars": _cars(story, templates)}
    steps = {
        "login": [written(call) for call in givers if call.number < search.number],
        "search": [
            written(search) | listing,
            *(written(call) for call in givers if call.number > search.number),
        ],
    }
    coupons, history = {"coupons": _coupons(story, templates)}, {"history": _history(story, templates)}
    if read and requests[read] == requests[offer]:  # One call shows both, so it is made once.
        steps["search"] += [] if offer in givers[-1:] else [dict(requests[offer])]
        steps |= {"check": [history], "discount": [coupons]}
    else:
        steps["check"] = [(written(read) if read else {"get": TODO}) | history]
        steps["discount"] = [requests[offer] | coupons]
    *checks, write = story.carrying
    steps["discount"] += [*map(written, checks), requests[write] | {"writes": True}]
    return steps


def _unseen_bearer(login: Exchange, templates: Templates) -> Json:
    """Browsers leave the Authorization header out of the HAR files that they save."""
    tokens = [
        key for key, value in login.values.items() if re.search("token|jwt", key, re.I) and len(value) > 15
    ]
    if not tokens or templates.keeps.get(login):
        return {}
    key = min(tokens, key=lambda key: "refresh" in key.lower())
    templates.notes.append(
        "No call shows the login's token, so it is taken to be a Bearer token. Check that."
    )
    return {"Authorization": "Bearer " + templates.keep(login, key.rsplit(".")[-1], {"json": key})}


def _require_proof_of_login(login: Exchange, templates: Templates, request: Json) -> None:
    verdicts = {
        key: value
        for key, value in login.values.items()
        if re.search(r"(result|status|code|success|ok)\w{0,4}$", key, re.I)
        and re.fullmatch(r"[A-Za-z]{1,10}|\d{1,4}", value)
        and not templates.secrets.are_in(value)
        and not seems_secret(key, value)
    }
    cookies = [value.partition("=")[0] for name, value in login.reply_headers if name == "set-cookie"]
    if verdicts:
        key = min(verdicts, key=lambda key: not re.search("result|status|success", key, re.I))
        request["expect"] = {"json": key, "is": verdicts[key]}
    elif not templates.keeps.get(login):
        request["expect"] = {"cookie": cookies[0]} if cookies else {"match": TODO}
        templates.notes.append(
            'Check that a wrong password fails the login\'s "expect", or the account may be locked.'
        )


def _take_shared_headers(steps: Json, requests: dict[Exchange, Json], login: Exchange) -> Json:
    """Takes out of the steps' calls the headers that all send after the login."""
    later = [request.get("headers", {}) for call, request in requests.items() if call.number > login.number]
    shared = {
        name: value for name, value in later[0].items() if all(each.get(name) == value for each in later)
    }
    for call in (call for step in steps.values() for call in step):
        if own := {
            name: value for name, value in call.pop("headers", {}).items() if shared.get(name) != value
        }:
            call["headers"] = own
    return shared


def _cars(story: Story, templates: Templates) -> Json:
    row, listing = story.car.row, story.car.listing
    timed = [key for key, value in row.items() if has_stamp(value) and not re.search("out|exit", key, re.I)]
    entered = {"entered": {"json": max(timed, key=lambda key: len(row[key]))}} if timed else {}
    return (
        {"json": listing.path, "plate": {"json": story.plate_key}}
        | entered
        | {"keep": templates.keeps[listing]}
    )


def _coupons(story: Story, templates: Templates) -> Json:
    listing = story.coupon.listing
    stock = _source(
        "stock", story.coupon.row, lambda key, value: re.search("stock|remain", key, re.I) and value.isdigit()
    )
    return (
        {"json": listing.path, "label": {"json": story.label_key}}
        | stock
        | {"keep": templates.keeps[listing]}
    )


def _history(story: Story, templates: Templates) -> Json:
    if not story.history:
        templates.notes.append("No call after the write lists the new discount, so check is left to you.")
        return {"json": TODO, "label": {"json": TODO}}
    row = story.history.row
    history: Json = {"json": story.history.listing.path}
    history |= _source("label", row, lambda _, value: is_label(value[:200], story.label))
    history |= _source("account", row, lambda _, value: templates.account.get(value) == "{username}")
    history |= _source("at", row, lambda _, value: has_stamp(value))
    history |= _source("memo", row, lambda key, _: is_called(Purpose.MEMO, key))
    history |= _source("count", row, lambda key, value: is_count(key) and value == "1")
    if "account" not in history:
        templates.notes.append(
            'No field of the history holds the account\'s name. Set its "account" and "ours".'
        )
    flags = [
        key
        for key, value in row.items()
        if re.search("cancel|cncl|delet", key, re.I) and value in ("N", "false", "")
    ]
    states = [key for key in row if re.search("stat(e|us)", key, re.I)]
    if flags:
        history["cancelled"] = {"json": flags[0]} | ({"is": "Y"} if row[flags[0]] == "N" else {})
    elif states:
        history["cancelled"] = {"json": states[-1], "match": _CANCELLED}
    templates.notes.append('How a cancelled row looks was not seen. Check "cancelled" in the history.')
    return history


def _source(name: str, row: Row, fits: Callable[[str, str], object]) -> Json:
    return next(({name: {"json": key}} for key, value in row.items() if fits(key, value)), {})
