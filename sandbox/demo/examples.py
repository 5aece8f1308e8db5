"""Writes the example baselines and the JSON Schema anew: `python -m sandbox.demo.examples`."""

from pathlib import Path

from app.onboarding.json_schema import SCHEMA_FILE, json_schema
from baselines.files import render
from sandbox.benchmarks.product import Json, Workspace
from sandbox.demo.practice import PORTS, SITE, practice_portal
from sandbox.portals.api_baselines import api_baseline

FOLDER = Path(__file__).resolve().parents[2] / "baselines" / "vendors"
API_EXAMPLE = "token-api"


def captured(vendor: str) -> Json:
    family = vendor.removesuffix("-api")
    with Workspace() as workspace, practice_portal(family) as portal:
        written = api_baseline(portal, vendor, SITE) if vendor == API_EXAMPLE else None
        workspace.add(vendor, SITE, portal, written)
        baseline = workspace.capture(vendor, SITE)
    baseline["sites"][SITE]["url"] = f"http://127.0.0.1:{PORTS[family]}/"
    return {"$schema": f"../{SCHEMA_FILE.name}", **baseline}


def main() -> None:
    SCHEMA_FILE.write_text(render(json_schema()), encoding="utf-8")
    FOLDER.mkdir(exist_ok=True)
    for vendor in (*PORTS, API_EXAMPLE):
        path = FOLDER / f"{vendor}.json"
        path.write_text(render(captured(vendor)), encoding="utf-8")
        print(f"Wrote {path}")


if __name__ == "__main__":
    main()
