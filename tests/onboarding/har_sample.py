"""A made-up REST portal, whose car, coupon and count are all 1."""

import json

TOKEN, CSRF = "t0k3n9f8e7d6c5b4a39281", "c5rf0a1b2c3d4e5f"


def entry(method, path, reply, body=None, **headers):
    return {
        "request": {
            "method": method,
            "url": f"http://127.0.0.1:8800{path}",
            "headers": [{"name": name.replace("_", "-"), "value": value} for name, value in headers.items()],
            "postData": {"text": json.dumps(body)} if body else None,
        },
        "response": {
            "status": 200,
            "content": {"text": reply if isinstance(reply, str) else json.dumps(reply)},
        },
    }


def rest_calls():
    headers = {"Authorization": f"Bearer {TOKEN}", "X_Api_Key": "opensesame", "Cookie": "sid=hunter22"}
    cars = [{"id": 2, "number": "22나9070"}, {"id": 1, "number": "11가9070"}]
    coupons = [{"id": 2, "name": "1시간"}, {"id": 1, "name": "종일권"}]
    row = {"name": "종일권", "store": "shop7", "note": "first try", "cancelYn": "N"}
    return [
        entry("GET", "/", f'<meta name="csrf" content="{CSRF}">'),
        entry(
            "POST", "/v1/login", {"data": {"token": TOKEN}}, {"id": "shop7", "pw": "hunter22", "csrf": CSRF}
        ),
        entry("GET", "/v1/coupons", coupons, **headers),
        entry("GET", "/v1/cars?q=9070&_=1800000000000", {"rows": cars}, **headers),
        entry("POST", "/v1/cars/1/discounts", {}, {"couponId": 1, "qty": 1, "note": "first try"}, **headers),
        entry("GET", "/v1/cars/1/discounts", [row], **headers),
    ]


def har(entries):
    return json.dumps({"log": {"entries": entries}})
