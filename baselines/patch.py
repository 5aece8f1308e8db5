"""Writes walked steps into a baseline's JSON, leaving the rest as the person wrote it."""

import copy
from collections.abc import Mapping
from typing import Any

from baselines.actions import Check
from baselines.recorded import Script
from baselines.schema import FORMAT_VERSION, Baseline
from domain.diagnosis import Step

Document = dict[str, Any]


def with_scripts(
    document: Document, baseline: Baseline, site: str, scripts: Mapping[Step, Script]
) -> Document:
    """Each step goes where the site takes it from: its own steps, or the vendor's."""
    patched = {"formatVersion": FORMAT_VERSION, **copy.deepcopy(document)}
    for step, script in scripts.items():
        owner = patched["sites"][site] if baseline.is_own_step(site, step) else patched
        written = script.written
        if written != baseline.script(site, step).written:
            owner["steps"][step] = (
                written.model_dump(exclude_defaults=True)
                if isinstance(written, Check)
                else [action.model_dump(exclude_defaults=True) for action in written]
            )
        owner.setdefault("recorded", {})[step] = script.recording.model_dump(exclude_defaults=True)
    return patched
