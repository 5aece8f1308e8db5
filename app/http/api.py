"""The web application: the API, and the console beside it."""

from importlib.metadata import version
from typing import Any

from fastapi import Depends, FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.security import HTTPBearer
from starlette.requests import ClientDisconnect

from app import console
from app.http.bodies import BadRows, Problem
from app.http.operations import operation_routes
from app.http.tickets import ticket_routes
from app.http.token import RequireToken, api_token
from app.service.service import Service
from app.store.database import UNAVAILABLE, cause_of
from app.store.tickets import Conflict, UnknownTicket
from app.store.workers import probe_writing
from app.telemetry.logs import log
from domain.errors import BadInput

_REFUSALS = {
    401: "The token is missing or wrong.",
    404: "There is no such thing.",
    409: "It does not fit what is stored.",
    413: "The request is too large.",
    422: "The request is malformed.",
    503: "The database is down or full. Send the request again.",
}
_DOCUMENTED: dict[int | str, dict[str, Any]] = {
    status: {"model": Problem, "description": meaning} for status, meaning in _REFUSALS.items()
}


def create_api(service: Service) -> FastAPI:
    api = FastAPI(title="parkmend", version=version("parkmend"), redoc_url=None)
    api.add_middleware(RequireToken, token=api_token(service.settings.home))
    for refused in (BadInput, RequestValidationError, ClientDisconnect, *UNAVAILABLE):
        api.add_exception_handler(refused, _refuse)
    for routes in (ticket_routes(service), operation_routes(service)):
        # The dependency only names the scheme in the OpenAPI document.
        bearer = Depends(HTTPBearer(auto_error=False))
        api.include_router(routes, prefix="/v1", dependencies=[bearer], responses=_DOCUMENTED)

    @api.get("/healthz", tags=["operations"], responses={503: _DOCUMENTED[503]})
    async def healthz() -> dict[str, str]:
        """200 when tickets can be stored."""
        await service.database.write(probe_writing)
        return {"status": "ok"}

    console.mount(api, service)
    return api


async def _refuse(request: Request, error: Exception) -> JSONResponse:
    if isinstance(error, UNAVAILABLE):
        log.error("database_unavailable", detail=cause_of(error))
        return JSONResponse({"detail": _REFUSALS[503]}, 503, {"Retry-After": "5"})
    problem = Problem(detail=str(error), rows=error.rows if isinstance(error, BadRows) else [])
    if isinstance(error, RequestValidationError):
        problem.detail = "; ".join(f"{each['loc'][:2][-1]}: {each['msg']}" for each in error.errors())
    status = 404 if isinstance(error, UnknownTicket) else 409 if isinstance(error, Conflict) else 422
    return JSONResponse(problem.model_dump(exclude_defaults=True), status)
