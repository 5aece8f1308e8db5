"""`parkmend baseline import`: a file's kind, and its limits."""

from pathlib import Path

from app.spreadsheets.files import decoded
from domain.errors import BadInput
from tools.recording.draft import Draft

MAX_SCRIPT_BYTES = 500_000
MAX_HAR_BYTES = 100_000_000
_JAVASCRIPT = (".js", ".mjs", ".cjs", ".ts")


def read_draft(path: Path, label: str | None = None) -> Draft:
    kind = path.suffix.lower()
    try:
        if kind in (".har", ".json"):
            from app.onboarding.har.drafting import draft_from_har

            return draft_from_har(_text(path, MAX_HAR_BYTES), label)
        if kind in (".py", *_JAVASCRIPT):
            from app.onboarding.codegen.drafting import draft_from_script

            return draft_from_script(_text(path, MAX_SCRIPT_BYTES), label, python=kind == ".py")
        raise BadInput(f"unknown kind of file; give a .py, {', '.join(_JAVASCRIPT)} or .har file")
    except BadInput as error:
        raise BadInput(f"{path}: {error}") from None


def _text(path: Path, limit: int) -> str:
    try:
        with path.open("rb") as file:
            raw = file.read(limit + 1)
    except OSError as error:
        raise BadInput(str(error.strerror)) from None
    if len(raw) > limit:
        raise BadInput(f"larger than {limit / 1e6:g} MB; record only the login and one discount")
    if (text := decoded(raw)) is None:
        raise BadInput("not text; save it as UTF-8")
    return text
