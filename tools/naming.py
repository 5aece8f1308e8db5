"""Which car and coupon a request names, when it names them by the portal's own ids."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any

from tools.calls import MAX_JSON_DEPTH, Call

COUNT_FIELD = re.compile(r".*(qty|quantity|cnt|count|page|size|limit|offset|rows|memo|note)", re.IGNORECASE)


class Naming:
    """The ids that the page and its replies attach to our choice, and to the choices that we passed over."""

    def __init__(self, likely_field: str) -> None:
        self._likely_field = re.compile(likely_field, re.IGNORECASE)
        self._ours: dict[str, set[str]] = defaultdict(set)
        self._rivals: dict[str, set[str]] = defaultdict(set)

    def note(self, ids: Iterable[tuple[str, str]], *, ours: bool) -> None:
        """Each id comes with its source: an attribute's name, or a JSON key."""
        for source, value in ids:
            if value:
                (self._ours if ours else self._rivals)[source].add(value)

    def note_records(self, document: Any, is_ours: Callable[[str], bool], depth: int = 0) -> None:
        """Finds the lists in a JSON reply in which one record holds our value."""
        if depth > MAX_JSON_DEPTH or not isinstance(document, dict | list):
            return
        items = list(document.values()) if isinstance(document, dict) else document
        if isinstance(document, list):
            records = [_scalars(item) for item in items if isinstance(item, dict)]
            found = [any(is_ours(value) for _, value in record) for record in records]
            if any(found):
                for record, ours in zip(records, found, strict=True):
                    self.note(record, ours=ours)
                return
        for item in items:
            self.note_records(item, is_ours, depth + 1)

    @property
    def telling(self) -> set[str]:
        """Our ids, less what every choice shares."""
        return {value for source, ours in self._ours.items() for value in ours - self._rivals[source]}

    @property
    def varying(self) -> set[str]:
        """Our ids that are known to be different for another choice."""
        return {
            v
            for source, ours in self._ours.items()
            if self._rivals[source]
            for v in ours - self._rivals[source]
        }

    def field_in(self, call: Call) -> str | None:
        """The field that names our choice."""
        telling = self.telling
        fields = [
            name
            for name, values in call.values.items()
            if not COUNT_FIELD.fullmatch(name)
            and (self.varying if name.startswith("/") else telling).intersection(values)
        ]
        likely = [name for name in fields if self._likely_field.search(name)]
        # A short number in a field of another name is as likely a coincidence.
        distinct = [name for name in fields if len(call.values[name][0]) > 2]
        return next(iter(likely or distinct), None)

    def is_contradicted(self, call: Call, field: str | None) -> bool:
        """Does the call name another choice? With no field on record, those of a likely name are read."""
        ours = set().union(*self._ours.values())
        rivals = set().union(*self._rivals.values()) - ours
        if field in call.values:
            values = call.values[str(field)]
            return not any(values) or bool(rivals.intersection(values))
        likely = {
            value
            for name, values in call.fields.items()
            if self._likely_field.search(name) and not COUNT_FIELD.fullmatch(name)
            for value in values
        }
        named = bool(self.telling.intersection(value for values in call.values.values() for value in values))
        return not named and any(len(value) > 1 for value in likely & rivals)


def _scalars(record: dict[str, Any]) -> list[tuple[str, str]]:
    return [
        (f"json:{key}", str(value))
        for key, value in record.items()
        if isinstance(value, str | int) and not isinstance(value, bool)
    ]
