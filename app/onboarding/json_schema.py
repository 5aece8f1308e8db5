"""The JSON Schema of a baseline, which gives editors completion."""

from importlib.resources import files
from pathlib import Path
from typing import Any

from baselines.schema import Baseline

SCHEMA_FILE = Path(str(files("baselines"))) / "baseline.schema.json"


def json_schema() -> dict[str, Any]:
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **Baseline.model_json_schema()}
