"""Hand-written API baselines of the practice portals. Overlay has none, since its bodies are encrypted."""

from __future__ import annotations

import copy
from typing import Any

from sandbox.portals import (
    ClassicPortal,
    GridPortal,
    JumpPortal,
    KeypadPortal,
    OthersPortal,
    Portal,
    TokenApiPortal,
)

Json = dict[str, Any]

_JSON_CARS = {
    "plate": {"json": "plate"},
    "entered": {"json": "enteredAt"},
    "keep": {"car_id": {"json": "id"}},
}
_JSON_COUPONS = {"label": {"json": "label"}, "stock": {"json": "stock"}, "keep": {"code": {"json": "code"}}}
_JSON_HISTORY = {
    "label": {"json": "label"},
    "account": {"json": "account"},
    "at": {"json": "issuedAt"},
    "memo": {"json": "memo"},
    "cancelled": {"json": "state", "is": "cancelled"},
}
_HTML_HISTORY = {
    "css": "#history tbody tr",
    "empty": {"css": "#history", "match": "할인 내역이 없습니다"},
    "label": {"css": "td:nth-child(1)"},
    "account": {"css": "td:nth-child(2)"},
    "at": {"css": "td:nth-child(3)"},
    "cancelled": {"attribute": "class", "is": "cancelled"},
}
_NO_CARS = {"css": "body", "match": "검색 결과가 없습니다"}
_CAR_PAGE = {"plate": {"css": "#selectedCar"}}
_LOGIN_PAGE = {"css": "#loginForm", "means": "logged_out"}
_LOGIN_FAILURES = [
    {"match": r"offerTakeOver\('\w+'\)</script>", "means": "in_use"},
    {"css": "#loginForm", "means": "rejected"},
]
_CREDENTIALS = {"userId": "{username}", "userPwd": "{password}"}

_GRID = {
    "rules": [_LOGIN_PAGE],
    "login": [
        {
            "post": "/login",
            "form": {"userId": "{username}", "userPwd": "{password:sha256}"},
            "rules": [
                {"status": 500, "means": "rejected"},
                {"json": "result", "is": "take_over", "means": "in_use"},
            ],
            "expect": {"json": "result", "is": "ok"},
        }
    ],
    "search": [
        {
            "post": "/discount/list",
            "form": {"carNo": "{plate_last4}", "entryDate": "{entry_date}"},
            "cars": {"json": "@", **_JSON_CARS},
        },
        {"post": "/discount/detail", "form": {"id": "{car_id}"}, "car": {"plate": {"json": "plate"}}},
    ],
    "check": [{"history": {"json": "history", **_JSON_HISTORY}}],
    "discount": [
        {"coupons": {"json": "coupons", **_JSON_COUPONS}},
        {
            "post": "/discount/save",
            "form": {"peId": "{car_id}", "discountType": "{code}", "memo": "{ticket_id}"},
            "writes": True,
            # As the portal's own page reads it.
            "rules": [{"is": False, "means": "over_limit"}],
        },
    ],
}

_CLASSIC = {
    "charset": "euc-kr",
    "message": {"css": "font[color=blue]"},
    "rules": [_LOGIN_PAGE],
    "login": [
        {
            "post": "/login_ok.asp",
            "form": _CREDENTIALS,
            "follow": False,
            "rules": _LOGIN_FAILURES,
            "expect": {"header": "location", "is": "/main"},
        }
    ],
    "search": [
        {
            "post": "/discount.asp",
            "form": {"mode": "search", "carNo": "{plate_last4}"},
            "cars": {
                "css": "#cars tbody tr",
                "empty": _NO_CARS,
                "plate": {"css": "td:nth-child(1)"},
                "entered": {"css": "td:nth-child(2)"},
                "keep": {"car_id": {"css": "input", "attribute": "onclick", "match": r"fnView\('(\w+)'"}},
            },
        },
        {
            "post": "/discount.asp",
            "form": {"mode": "view", "id": "{car_id}"},
            "car": _CAR_PAGE,
            "keep": {"chk": {"css": "input[name=chk]"}},
        },
    ],
    "check": [{"history": _HTML_HISTORY}],
    "discount": [
        {
            "coupons": {
                "css": "#coupons input",
                "label": {"attribute": "value"},
                "keep": {"code": {"attribute": "onclick", "match": r"fnDiscount\('(\w+)'"}},
            }
        },
        {
            "post": "/discount.asp",
            "form": {
                "mode": "apply",
                "id": "{car_id}",
                "chk": "{chk}",
                "couponCode": "{code}",
                "memo": "{ticket_id}",
            },
            "writes": True,
        },
    ],
}

_JUMP = {
    "rules": [{"header": "location", "is": "/", "means": "logged_out"}],
    "login": [
        {
            "post": "/auth/login.do",
            "form": {"userId": "{username:base64}", "userPwd": "{password}"},
            "follow": False,
            "rules": _LOGIN_FAILURES,
            "keep": {"session": {"header": "location", "match": r"jsessionid=(\w+)"}},
        }
    ],
    "search": [
        {
            "get": "/car/search.do;jsessionid={session}",
            "query": {"carNo": "{plate_last4}"},
            "cars": {
                "css": "ul.photos li",
                "empty": _NO_CARS,
                "jumps": True,
                "plate": {"css": "b"},
                "entered": {"css": "span"},
                "keep": {"car_id": {"css": "a", "attribute": "href", "match": r"\?id=(\d+)"}},
            },
        },
        {
            "get": "/car/view.do;jsessionid={session}",
            "query": {"id": "{car_id}"},
            "car": {**_CAR_PAGE, "entered": {"css": "h2 + p"}},
            "keep": {"car_id": {"match": r"APPLY_ADDRESS = '[^']*\?id=(\d+)"}},
        },
    ],
    "check": [{"history": _HTML_HISTORY}],
    "discount": [
        {
            "coupons": {
                "css": "button.coupon",
                "label": {},
                "stock": {"match": r"\((\d+)\)$"},
                "disabled": {"attribute": "disabled"},
                "keep": {"code": {"attribute": "onclick", "match": r"'(\w+)'"}},
            }
        },
        {
            "get": "/car/discount.do;jsessionid={session}",
            "query": {"id": "{car_id}", "couponCode": "{code}", "memo": "{ticket_id}"},
            "writes": True,
            "rules": [
                {"header": "location", "match": "reason=OUT_OF_STOCK", "means": "out_of_stock"},
                {"header": "location", "match": "reason=OVER_LIMIT", "means": "over_limit"},
                {"header": "location", "match": "reason=CAR_LEFT", "means": "car_left"},
                {"header": "location", "match": "result=fail", "means": "declined"},
            ],
        },
    ],
}

_ORDER = {
    "parkingId": "{car_id:number}",
    "couponCode": "{code}",
    "count": "{quantity:number}",
    "memo": "{ticket_id}",
}
_TOKEN = {
    "headers": {"Authorization": "Bearer {token}"},
    "message": {"header": "X-Error-Message", "decode": True},
    "rules": [
        {"header": "X-Error-Code", "is": "INTERNAL", "means": "error"},
        {"status": 400, "header": "X-Error-Code", "means": "declined"},
    ],
    "login": [
        {
            "post": "/api/auth/token",
            "json": {"lotCode": "{lot_code}", "userId": "{username}", "userPwd": "{password:sha256,base64}"},
            "keep": {"token": {"json": "accessToken"}},
        }
    ],
    "search": [
        {"get": "/api/parkings", "query": {"carNo": "{plate_last4}"}, "cars": {"json": "items", **_JSON_CARS}}
    ],
    "check": [
        {
            "get": "/api/discounts",
            "query": {"parkingId": "{car_id}"},
            "history": {"json": "items", **_JSON_HISTORY},
        }
    ],
    "discount": [
        {
            "get": "/api/coupons",
            "query": {"parkingId": "{car_id}"},
            "coupons": {"json": "items", **_JSON_COUPONS},
        },
        {"post": "/api/discounts/validate", "json": _ORDER, "expect": {"json": "valid"}},
        {"post": "/api/discounts", "json": _ORDER, "writes": True},
    ],
}

_KEY = {name: f"{{{name}}}" for name in ("lotNo", "inDate", "gateNo", "inSeq")}


def _envelope(path: str, body: Json, **more: Any) -> Json:
    return {"post": path, "json": {"header": {"channel": "WEB"}, "body": body}, **more}


def _statuses(**meanings: str) -> list[Json]:
    return [{"json": "header.status", "is": status, "means": means} for status, means in meanings.items()]


_KEYPAD = {
    "message": {"json": "header.message"},
    "rules": _statuses(EXPIRED="logged_out", REFUSED="declined", ERROR="error"),
    "login": [
        _envelope(
            "/ws/login",
            _CREDENTIALS,
            rules=_statuses(REJECTED="rejected", TAKE_OVER="in_use"),
            expect={"json": "header.status", "is": "OK"},
        )
    ],
    "search": [
        _envelope(
            "/ws/entries",
            {"carNo": "{plate_last4}"},
            cars={"json": "body.list", **_JSON_CARS, "keep": {name: {"json": name} for name in _KEY}},
        )
    ],
    "check": [_envelope("/ws/usage", _KEY, history={"json": "body.list", **_JSON_HISTORY})],
    "discount": [
        _envelope("/ws/tickets", _KEY, coupons={"json": "body.list", **_JSON_COUPONS}),
        _envelope(
            "/ws/process", {**_KEY, "action": "I", "couponCode": "{code}", "memo": "{ticket_id}"}, writes=True
        ),
    ],
}

_OTHERS = {
    "message": {"css": "p:has(+ #btnBack)"},
    "rules": [_LOGIN_PAGE],
    "login": [
        {
            "post": "/member/signin",
            "form": _CREDENTIALS,
            "follow": False,
            "rules": _LOGIN_FAILURES,
            "expect": {"header": "location", "is": "/lots"},
        },
        {"get": "/lots/enter", "query": {"lot": "{lot}"}, "follow": False},
    ],
    "search": [
        {
            "get": "/dc/find",
            "query": {"carNo": "{plate_last4}"},
            "cars": {
                "css": "#cars tbody tr",
                "empty": _NO_CARS,
                "plate": {"css": "a"},
                "entered": {"css": "td:nth-child(1)"},
                "keep": {"car_id": {"css": "a", "attribute": "href", "match": r"\?id=(\d+)"}},
            },
        },
        {"get": "/dc/form", "query": {"id": "{car_id}"}, "car": _CAR_PAGE},
    ],
    "check": [{"history": _HTML_HISTORY}],
    "discount": [
        {
            "coupons": {
                "css": "#comboList li",
                "label": {},
                "keep": {"code": {"attribute": "onclick", "match": r"'(\w+)'"}},
            }
        },
        {
            "post": "/dc/submit",
            "form": {"id": "{car_id}", "couponCode": "{code}", "memo": "{ticket_id}"},
            "writes": True,
        },
    ],
}

API_CALLS: dict[type[Portal], Json] = {
    GridPortal: _GRID,
    ClassicPortal: _CLASSIC,
    JumpPortal: _JUMP,
    TokenApiPortal: _TOKEN,
    KeypadPortal: _KEYPAD,
    OthersPortal: _OTHERS,
}


def api_baseline(portal: Portal, vendor: str, site: str, *, with_browser: bool = False) -> Json:
    """The healthy portal's API baseline. `with_browser` keeps the browser steps, to fall back on."""
    api = copy.deepcopy(next(calls for family, calls in API_CALLS.items() if isinstance(portal, family)))
    if isinstance(portal, OthersPortal):
        api["site_values"] = {site: {"lot": "1"}}
    baseline = portal.baseline(vendor, site) | {"systemType": "api", "api": api}
    if not with_browser:
        del baseline["steps"]
    return baseline
