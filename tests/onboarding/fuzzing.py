"""Mangled scripts and HAR files give a baseline or one plain refusal. Run under a cap by test_fuzzing.py."""

import json
import resource
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from app.onboarding.importing import read_draft
from app.onboarding.new_baseline import Naming, save
from app.settings import Settings
from domain.errors import BadInput
from tests.onboarding.har_sample import TOKEN, entry, har, rest_calls

SCRIPTS = {path.stem: path.read_text() for path in sorted(Path(__file__).with_name("scripts").glob("*.txt"))}
FOLDER = tempfile.TemporaryDirectory()
SETTINGS = Settings.model_construct(baselines=Path(FOLDER.name))
fuzz = settings(
    max_examples=int(sys.argv[1]),
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
ODD = [
    "",
    "{password}",
    "9070",
    "1",
    "종일권",
    "11가9070",
    "\ud800",
    "http://[",
    "http://a:b/",
    "'",
    '"',
    "\\",
    "nth",
    "\0",
]
texts = st.sampled_from(ODD) | st.text(max_size=12)
values = st.recursive(
    st.none() | st.booleans() | st.integers() | texts,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(texts, inner, max_size=3),
    max_leaves=6,
)


def imported(name, text):
    path = Path(FOLDER.name) / name
    path.write_bytes(text.encode(errors="replace"))
    with suppress(BadInput):
        "".join(save(SETTINGS, Naming("acme", "tower", None, True), read_draft(path))).encode(
            errors="replace"
        )
        return (SETTINGS.baselines / "acme.json").read_text()
    return ""


@fuzz
@given(st.sampled_from(list(SCRIPTS)), st.data())
def mangled_scripts(name, data):
    lines = SCRIPTS[name].splitlines()
    for _ in range(data.draw(st.integers(1, 4))):
        at, other = (data.draw(st.integers(0, len(lines) - 1)) for _ in range(2))
        quote = '"' if name.endswith("py") else "'"
        parts = lines[at].split(quote)
        parts[data.draw(st.integers(0, len(parts) - 1))] = json.dumps(data.draw(texts))[1:-1]
        lines[at] = data.draw(st.sampled_from(["", lines[other], quote.join(parts), quote.join(parts)]))
    assert "Maple#Gate" not in imported(name, "\n".join(lines))


def mangle(part, data):
    if isinstance(part, str) and part[:1] in "[{" and part[-1:] in ("]", "}"):
        with suppress(ValueError):
            return json.dumps(mangle(json.loads(part), data))
    if isinstance(part, dict | list) and part and data.draw(st.integers(0, 9)):
        key = data.draw(st.sampled_from(list(part) if isinstance(part, dict) else range(len(part))))
        part[key] = mangle(part[key], data)
        return part
    if isinstance(part, str) and data.draw(st.integers(0, 4)):
        return part[: data.draw(st.integers(0, len(part)))] + data.draw(texts)
    return data.draw(values)


@fuzz
@given(st.data())
def mangled_har_files(data):
    calls = rest_calls()
    for _ in range(data.draw(st.integers(1, 3))):
        calls = mangle(calls, data)
    written = imported("a.har", har(calls))
    assert TOKEN not in written and "hunter22" not in written


def huge_files():
    for name in ("a.py", "a.js"):
        for text in ("(" * 200_000, "a" + ".b()" * 100_000, "f(" * 90_000 + ")" * 90_000, "a.b()\n" * 80_000):
            assert not imported(name, text)
    assert not imported("a.har", "[" * 1_000_000)
    assert not imported("a.har", har(rest_calls() * 200))
    rows = [{"id": number, "name": f"{number}시간", "number": "11가9070"} for number in range(1000)]
    crowd = [entry("GET", f"/v1/list?n={number}", rows) for number in range(3, 100)]
    assert imported("a.har", har(rest_calls()[:2] + crowd + rest_calls()[2:]))


if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
    resource.setrlimit(resource.RLIMIT_CPU, (30 + int(sys.argv[1]) // 10,) * 2)
    mangled_scripts()
    mangled_har_files()
    huge_files()
