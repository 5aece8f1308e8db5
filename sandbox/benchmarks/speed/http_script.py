"""A careful hand-written HTTP script for the Grid portal.

It keeps its session and connection, matches the whole plate and label, reads the history before it writes, and
reads it again after.
"""

import hashlib
import time
from typing import Any

import httpx

from sandbox.portals import Portal
from sandbox.portals.lot import now


def seconds_a_ticket(portal: Portal, plates: list[str]) -> float:
    label = portal.lot.coupon(portal.COUPON).label

    def post(path: str, **fields: object) -> Any:
        return client.post(path, data=fields).raise_for_status().json()

    def ours(detail: Any) -> int:
        rows = [(row["label"], row["account"], row["state"]) for row in detail["history"]]
        return rows.count((label, portal.username, "live"))

    with httpx.Client(base_url=portal.url, trust_env=False) as client:
        post("/login", userId=portal.username, userPwd=hashlib.sha256(portal.password.encode()).hexdigest())
        began = time.perf_counter()
        for plate in plates:
            cars = post("/discount/list", carNo=plate[-4:], entryDate=f"{now():%Y-%m-%d}")
            [car_id] = [car["id"] for car in cars if car["plate"] == plate]
            before = post("/discount/detail", id=car_id)
            [code] = [coupon["code"] for coupon in before["coupons"] if coupon["label"] == label]
            if not ours(before):
                post("/discount/save", peId=car_id, discountType=code, memo=plate)
                assert ours(post("/discount/detail", id=car_id)) == 1
        return (time.perf_counter() - began) / len(plates)
