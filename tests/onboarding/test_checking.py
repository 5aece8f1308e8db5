import json

import jsonschema
import pytest

from app.onboarding.json_schema import SCHEMA_FILE
from sandbox.demo.examples import API_EXAMPLE, FOLDER
from sandbox.portals import FAMILIES, GridPortal

REGENERATE = "run `python -m sandbox.demo.examples`"


def test_the_published_schema_is_that_of_the_code(user):
    assert json.loads(SCHEMA_FILE.read_text()) == json.loads(user.must("baseline", "schema")), REGENERATE


@pytest.mark.parametrize("vendor", [*FAMILIES, API_EXAMPLE])
def test_each_example_is_captured_and_fits_the_schema(user, vendor):
    path = FOLDER / f"{vendor}.json"
    assert user.must("baseline", "check", path) == f"{path}: ok\n"
    jsonschema.validate(json.loads(path.read_text()), json.loads(SCHEMA_FILE.read_text()))
    assert not any(
        private in path.read_text() for private in (GridPortal.username, GridPortal.password, "9070")
    )


def test_the_schema_catches_a_misspelt_field():
    baseline = GridPortal().baseline("acme", "tower")
    baseline["steps"]["login"][0]["whith"] = "{username}"
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(baseline, json.loads(SCHEMA_FILE.read_text()))


def test_check_names_the_place_of_each_files_fault_and_goes_on(user):
    portal = GridPortal(port=8800)
    broken, draft = portal.baseline("broken", "tower"), portal.baseline("draft", "tower")
    del broken["steps"]["search"][0]["with"]
    draft["steps"]["check"]["car"] = "TODO"
    for baseline in (broken, draft, portal.baseline("good", "tower")):
        user.write(f"baselines/vendors/{baseline['vendor']}.json", baseline)
    code, said = user.run("baseline", "check")
    assert code == 1
    for line in (
        "broken.json: steps.search[0]",
        "draft.json: steps.check.car",
        "good.json: ok",
        "not captured",
    ):
        assert line in said
    assert user.run("baseline", "check", "good")[0] == 0
