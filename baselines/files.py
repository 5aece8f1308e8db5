"""Baselines on disk."""

import json
import os
import shutil
import tempfile
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from baselines.schema import Baseline
from domain.errors import BadInput, explain

MAX_BYTES = 20_000_000
LINE_WIDTH = 120


def read_text(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise BadInput(f"{path}: larger than {MAX_BYTES // 1_000_000} MB")
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise BadInput(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise BadInput(f"{path}: not UTF-8 text; save it as UTF-8") from None


def parse_json(text: str, source: object) -> Any:
    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        merged: dict[str, Any] = {}
        for key, value in pairs:
            if key in merged:
                raise BadInput(f'{source}: "{key}" stands twice in one object; remove one')
            merged[key] = value
        return merged

    try:
        return json.loads(text, object_pairs_hook=without_repeats)
    except json.JSONDecodeError as error:
        raise BadInput(
            f"{source}: line {error.lineno}, column {error.colno}: not JSON ({error.msg})"
        ) from None
    except (RecursionError, ValueError):
        raise BadInput(f"{source}: nested too deeply, or holds an absurd number") from None


def parse_baseline(text: str, source: object) -> Baseline:
    try:
        return Baseline.model_validate(parse_json(text, source))
    except ValidationError as error:
        raise BadInput(f"{source}: {explain(error)}") from None


def load_baseline(path: Path) -> Baseline:
    baseline = parse_baseline(read_text(path), path)
    if baseline.vendor != path.stem:
        raise BadInput(f'{path}: vendor: "{baseline.vendor}" differs from the file\'s name; make them agree')
    return baseline


def render(document: Any) -> str:
    """JSON with one action or call on a line, so that a diff shows what changed and little else."""
    return _render(document, 0, 0) + "\n"


def _render(value: Any, indent: int, used: int) -> str:
    flat = json.dumps(value, ensure_ascii=False)
    if not value or not isinstance(value, dict | list):
        return flat
    holds_records = isinstance(value, list) and isinstance(value[0], dict)
    if indent and not holds_records and indent + used + len(flat) < LINE_WIDTH:
        return flat
    if isinstance(value, dict):
        keys = [json.dumps(key, ensure_ascii=False) + ": " for key in value]
        items = [
            key + _render(item, indent + 2, len(key)) for key, item in zip(keys, value.values(), strict=True)
        ]
    else:
        items = [_render(item, indent + 2, 0) for item in value]
    body = ",\n".join(" " * (indent + 2) + item for item in items)
    return f"{flat[0]}\n{body}\n{' ' * indent}{flat[-1]}"


def write_whole(path: Path, text: str) -> None:
    """A crash leaves the old file or the new one, never a part."""
    descriptor, temporary = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
    with os.fdopen(descriptor, "w", encoding="utf-8") as file:
        file.write(text)
    if path.exists():
        shutil.copymode(path, temporary)
    Path(temporary).replace(path)
