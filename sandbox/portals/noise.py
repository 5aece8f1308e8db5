"""Things that differ from one page to the next and mean nothing."""

from __future__ import annotations

import itertools
import secrets

from sandbox.portals.backend import Backend
from sandbox.portals.lot import now

HEARTBEAT_PATH = "/common/alive"

_BANNERS = itertools.cycle(
    ["전기차 충전 구역이 지하 2층에 생겼습니다", "정기권 사전 접수 중", "겨울철 경사로에서는 서행하세요"]
)


def noise_html(portal: Backend) -> str:
    """A fragment for any page's body. It is empty while no noise is switched on."""
    parts = []
    if portal.on("rotating_banner"):
        parts.append(f"<p>{next(_BANNERS)}</p>")
    if portal.on("clock"):
        parts.append(f"<p>현재 시각 {now():%H:%M:%S}</p>")
    if portal.on("random_ids"):
        parts.append(
            f'<span id="ext-{secrets.token_hex(4)}" class="css-{secrets.token_hex(3)}">안전 운전</span>'
        )
    if portal.on("heartbeat"):
        call = f"fetch('{HEARTBEAT_PATH}',{{method:'POST',body:'t='+Date.now()}}).catch(()=>0)"
        parts.append(f"<script>setInterval(()=>{call},400)</script>")
    return "".join(parts)
