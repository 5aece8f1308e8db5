import pytest

from domain.errors import BadInput
from sandbox.drill.evaluation import chosen_cases, evaluate
from sandbox.drill.rig import stand_in_settings
from sandbox.standins.model import ModelServer
from sandbox.standins.operators import competent


async def test_an_evaluation_stops_at_its_spending_cap():
    cases, told = chosen_cases(["grid"], ["healthy", "opaque"]), []
    with ModelServer(competent) as server:
        summary = await evaluate(
            stand_in_settings(server), cases, "model", 0.042, lambda case, _: told.append(case.name)
        )
    assert told == ["grid: opaque"] and summary["ended_by"] == "the spending cap"
    assert (summary["recovered"], summary["wrong_writes"], summary["not_run"]) == (1, 0, 1)
    assert 0 < summary["cost_usd"] < 0.05


def test_an_unknown_family_is_refused_by_name():
    with pytest.raises(BadInput, match="no gird"):
        chosen_cases(["gird"], [])
