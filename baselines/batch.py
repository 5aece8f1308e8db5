"""Where the seller's own batch handles this vendor, and which of its calls the site has left behind."""

import re
from collections.abc import Sequence
from typing import Annotated

from pydantic import AfterValidator, Field

from baselines.actions import Strict
from baselines.recorded import CallShape
from baselines.renames import Move, renamed_fields

REPOSITORY = r"^[A-Za-z0-9][\w-]*/\.?[\w-][\w.-]*$"
_ENDPOINT = re.compile(r"(?:([A-Z]+) )?([^\s()?:]+)(?: \(([^()]*)\))?")
_VERSION = re.compile(r"(?:(?<![A-Za-z0-9])v|(?<=[a-z])V)(\d+)(?![A-Za-z0-9])")


def inside_repository(path: str) -> str:
    if "\\" in path or any(part in ("", ".", "..", ".git", ".github") for part in path.split("/")):
        raise ValueError("not a plain path inside the repository; write it like batch/acme.py")
    return path


def parse_endpoint(endpoint: str) -> CallShape:
    """The method is empty where none is given."""
    found = _ENDPOINT.fullmatch(endpoint)
    if not found:
        raise ValueError('not an endpoint; write it like "POST /discount/save (carId, code)"')
    fields = [field.strip().partition("=") for field in (found[3] or "").split(",") if field.strip()]
    return CallShape(
        method=found[1] or "",
        path=found[2],
        fields=[name for name, _, _ in fields],
        verbs={name: value for name, _, value in fields if value},
    )


def _readable(endpoint: str) -> str:
    parse_endpoint(endpoint)
    return endpoint


class Batch(Strict):
    repository: str | None = Field(None, pattern=REPOSITORY, description="OWNER/NAME, if not the baselines'.")
    files: list[Annotated[str, AfterValidator(inside_repository)]] = Field([], max_length=50)
    endpoints: list[Annotated[str, AfterValidator(_readable)]] = Field(
        [], description='The calls that the batch makes, such as "POST /discount/save (carId, code)".'
    )

    def outdated(self, calls: Sequence[CallShape]) -> list[Move]:
        """Endpoints that the site no longer calls, each with its one successor.

        An endpoint with no successor is no difference: a batch may make calls that the walk does not need.
        """
        moves = []
        for old in map(parse_endpoint, self.endpoints):
            alike = [call for call in calls if _same_purpose(old, call)]
            if any(call.path == old.path and not renamed_fields(old, call) for call in alike):
                continue
            successors = [call for call in alike if _succeeds(old.path, call.path)]
            if len({call.path for call in successors}) == 1:
                moves.append((old, max(successors, key=lambda call: len({*old.fields} & {*call.fields}))))
        return moves


def endpoint_after(endpoint: str, moves: Sequence[Move]) -> str:
    """The endpoint once the batch has followed the moves, in as much detail as it was written."""
    own = parse_endpoint(endpoint)
    for old, new in moves:
        if own.path == old.path and (own == old or _same_purpose(own, old)):
            names = renamed_fields(old, new)
            fields = [names.get(name, name) for name in own.fields]
            return str(own.model_copy(update={"path": new.path, "fields": fields})).strip()
    return endpoint


def _same_purpose(endpoint: CallShape, call: CallShape) -> bool:
    return endpoint.method in ("", call.method) and endpoint.verbs.items() <= call.verbs.items()


def _succeeds(old: str, new: str) -> bool:
    def unversioned(path: str) -> list[str]:
        return [word for word in re.split(r"[/_-]", _VERSION.sub("", path)) if word not in ("", "api")]

    def version(path: str) -> int:
        return max(map(int, _VERSION.findall(path)), default=1)

    return unversioned(old) == unversioned(new) and version(new) >= version(old)
