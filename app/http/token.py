"""The API's bearer token, which is checked before anything of a request is read."""

import hmac
import secrets
from pathlib import Path

from filelock import FileLock
from pydantic import SecretStr
from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from app.settings import Section, load
from app.telemetry.logs import log
from baselines.files import read_text, write_whole
from domain.errors import BadInput


class TokenSettings(Section):
    token: SecretStr | None = None


def api_token(home: Path) -> str:
    """The setting, or else one that is made on the first start and kept in the home folder."""
    if given := load(TokenSettings).token:
        source, token = "PARKMEND_TOKEN", given.get_secret_value()
    else:
        path = home / "token"
        with FileLock(home / "token.lock"):
            if not path.exists():
                write_whole(path, secrets.token_urlsafe(32) + "\n")
        source, token = str(path), read_text(path)
        log.info("token_in_file", file=source)
    if not token.strip():
        raise BadInput(f"{source}: empty; the API is never open")
    return token.strip()


class RequireToken:
    def __init__(self, app: ASGIApp, token: str) -> None:
        self._app = app
        self._token = token.encode()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app = self._app
        if scope["type"] == "http" and f"{scope['path']}/".startswith("/v1/"):
            scheme, _, given = Headers(scope=scope).get("authorization", "").partition(" ")
            if scheme.lower() != "bearer" or not hmac.compare_digest(
                given.strip().encode("latin-1"), self._token
            ):
                detail = "Send the API's token as `Authorization: Bearer TOKEN`."
                app = JSONResponse({"detail": detail}, 401, {"WWW-Authenticate": "Bearer"})
        await app(scope, receive, send)
