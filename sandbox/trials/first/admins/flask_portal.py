"""Flask-Admin as a portal. Each portal has its own application, rebuilt when its settings change."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Self

from sandbox.portals import Request, Response, Stage, Switch
from sandbox.trials.first.admins.front import AdminPortal

if TYPE_CHECKING:
    from sandbox.trials.first.admins.flask_site import Site

_UNNOTICED = ("no_change",)


class FlaskAdminPortal(AdminPortal):
    HINTS = ("A discount is added on the car's edit page.",)
    CHANGES = frozenset(
        {"labels_english", "labels_reworded", "columns_moved", "endpoint_renamed", "memo_required"}
    )
    OWN_SWITCHES = (
        Switch("swatch_slate", "A dark swatch, at full width.", also=_UNNOTICED),
        Switch("swatch_cerulean", "A light swatch.", also=_UNNOTICED),
        Switch("modal_forms", "The car's form opens in a modal over the list."),
        Switch("combo_box", "The coupon field is a Select2 box."),
        Switch("radio_coupons", "The coupons are radio buttons."),
        Switch("details_added", "Rows gain a details button, ahead of the edit button."),
        Switch("history_on_details", "The car's discounts move to its details page."),
        Switch("menu_grouped", "The menu entry moves into a drop-down."),
        Switch("filters_added", "The list gains filters and a page-size menu.", also=_UNNOTICED),
        Switch("field_renamed", "The form's fields have new names.", also=("api_changed",)),
    )

    _site: Site | None = None

    def __enter__(self) -> Self:
        # Loading Flask takes a moment, which no ticket should be billed for.
        import sandbox.trials.first.admins.flask_site  # noqa: F401

        return super().__enter__()

    def __exit__(self, *exception: object) -> None:
        super().__exit__(*exception)
        with self._lock:
            self._close_site()

    def steps(self) -> dict[str, Any]:
        return {
            "login": [
                {"fill": "#username", "with": "{username}"},
                {"fill": "#password", "with": "{password}"},
                {"click": "form input[type=submit]"},
            ],
            "search": [
                {"click": ".navbar-nav a[href$='/car/']"},
                {"fill": "input[name=search]", "with": "{plate_last4}"},
                {"click": "form[role=search] button[type=submit]"},
                {"pick": "table.model-list tbody tr", "showing": "{plate}", "then": "a.icon:first-child"},
            ],
            "discount": [
                {"select": "#coupon", "showing": "{coupon}"},
                {"click": "input[name=_continue_editing]", "commits": True},
            ],
            "check": {"car": "form h3", "applied": "#discounts tbody tr", "ours": "{username}"},
        }

    def stage(self, request: Request) -> Stage:
        posted, page = request.method == "POST", request.path.removeprefix(self.root)
        if page == "login/":
            return Stage.LOGIN if posted else Stage.PUBLIC
        if page in ("car/edit/", "car/details/"):
            return Stage.WRITE if posted else Stage.CAR
        return Stage.SEARCH if request.get("search") and not posted else Stage.PAGE

    def car_id(self, request: Request) -> str:
        return request.get("id")

    def forward(self, request: Request, *, signed_in: bool) -> Response:
        from sandbox.trials.first.admins.flask_site import Site

        if not self._site or self._site.changes != self.configuration:
            self._close_site()
            self._site = Site(self.desk, self.configuration, self.root, self.cookie_name)
        return self._site.answer(request, signed_in=signed_in)

    def _close_site(self) -> None:
        if self._site:
            self._site.close()
            self._site = None
