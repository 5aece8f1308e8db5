"""The console's addresses, and the checks that every request passes before its page runs."""

from collections.abc import Awaitable, Callable
from pathlib import Path

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles

from app.console.pages import decisions, downloads, incidents, overview, sign_in, tickets, uploads, vendors
from app.console.visit import ROOT, SESSION_COOKIE, Console, NotFound, Refusal, Visit, go_to, link
from app.service.service import Service
from app.spreadsheets.files import MAX_BYTES
from app.store.database import UNAVAILABLE
from app.store.operators import operator_of

Page = Callable[[Visit], Awaitable[Response]]
MAX_FORM_BYTES = 64_000
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}
_OPEN: dict[str, Page] = {
    "GET sign-in": sign_in.show,
    "POST sign-in": sign_in.enter,
    "POST setup": sign_in.set_up,
    "GET language": sign_in.choose_language,
}
_SIGNED_IN: dict[str, Page] = {
    "GET ": overview.show,
    "GET queue": decisions.queue,
    "GET decide": decisions.ask,
    "POST decide": decisions.decide,
    "POST retry-all": decisions.retry_all,
    "GET tickets": tickets.search,
    "GET ticket": tickets.show,
    "GET screenshot": tickets.screenshot,
    "GET export": downloads.export,
    "GET incidents": incidents.recent,
    "GET incident": incidents.show,
    "GET vendors": vendors.show,
    "GET vendor": vendors.sites,
    "POST pause": vendors.switch,
    "GET upload": uploads.show,
    "POST upload": uploads.take,
    "GET uploaded": uploads.follow,
    "GET template": downloads.template,
    "GET account": sign_in.account,
    "POST account": sign_in.change_password,
    "POST sign-out": sign_in.leave,
}


def routes_of(service: Service) -> list[BaseRoute]:
    console = Console(service)

    def route(address: str, page: Page) -> Route:
        async def answer(request: Request) -> Response:
            response = await _answer(Visit(console, request), page, is_open=address in _OPEN)
            response.headers.update(_HEADERS)
            return response

        method, name = address.split(" ")
        limit = MAX_FORM_BYTES + (MAX_BYTES if page is uploads.take else 0)
        return Route(ROOT + name, answer, methods=[method], max_body_size=limit, include_in_schema=False)

    return [
        Route("/", lambda _: go_to(ROOT), include_in_schema=False),
        Mount(f"{ROOT}static", StaticFiles(directory=Path(__file__).with_name("static"))),
        *(route(address, page) for address, page in (_OPEN | _SIGNED_IN).items()),
        route("GET {other:path}", _nothing),
    ]


async def _nothing(visit: Visit) -> Response:
    raise NotFound


async def _answer(visit: Visit, page: Page, *, is_open: bool) -> Response:
    request = visit.request
    try:
        if request.method == "POST" and _is_from_elsewhere(request):
            raise Refusal(
                403,
                "This form came from another site, so nothing was done.",
                "다른 사이트에서 보낸 요청이라 처리하지 않았습니다.",
            )
        if "%00" in request.url.query:
            raise NotFound
        if not is_open:
            cookie = request.cookies.get(SESSION_COOKIE, "")
            visit.operator = await visit.database.read(operator_of, cookie)
            if not visit.operator:
                return go_to(link("sign-in", next=visit.here != ROOT and visit.here))
        return await page(visit)
    except Refusal as refusal:
        return await visit.page("refusal", status=refusal.status, message=visit.t(*refusal.sentences))
    except UNAVAILABLE:
        visit.operator = ""  # The frame of a signed-in page needs the database too.
        message = visit.t(
            "The database does not answer. Try again shortly.",
            "데이터베이스가 응답하지 않습니다. 잠시 후 다시 시도해 주세요.",
        )
        return await visit.page("refusal", status=503, message=message)


def _is_from_elsewhere(request: Request) -> bool:
    """Browsers name a form's origin, and no page can forge it. Over plain HTTP they send only `Origin`."""
    if site := request.headers.get("sec-fetch-site"):
        return site not in ("same-origin", "none")
    origin = request.headers.get("origin")
    return origin is not None and origin.partition("://")[2] != request.headers.get("host")
