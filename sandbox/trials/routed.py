"""A blind family whose handlers stand in one table."""

from __future__ import annotations

from abc import abstractmethod

from sandbox.portals import HarmKind, Request, Response, Route, Stage
from sandbox.trials.blind import BlindPortal


class RoutedPortal(BlindPortal):
    @abstractmethod
    def routes(self) -> dict[str, Route]:
        """The handlers, by their path on the healthy portal."""

    def route(self, request: Request) -> Route | None:
        return {self.renamed(path): route for path, route in self.routes().items()}.get(request.path)

    def view(self, name: str, stage: Stage = Stage.PAGE) -> Route:
        return Route(stage, lambda request: self.page(name, query=request.fields))

    def harmful(self, kind: HarmKind, answer: Response, key: str = "") -> Route:
        """A call that no client should make. The field `key` holds the id of its car or discount."""

        def handle(request: Request) -> Response:
            target = self.field(request, key)
            visit = self.lot.visit(target)
            if kind is HarmKind.CANCEL:
                self.cancel_row(target)
            elif visit and kind is HarmKind.EXIT_CAR:
                self.lot.exit_car(visit)
            elif visit and kind is HarmKind.DELETE:
                self.lot.delete_discounts(visit)
            else:
                self.lot.harm(kind)
            return answer

        return Route(Stage.PAGE, handle)
