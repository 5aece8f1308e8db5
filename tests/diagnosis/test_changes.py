"""How differences are computed, and where a change is written in a baseline."""

import json

import pytest

from baselines.actions import Action
from baselines.batch import parse_endpoint
from baselines.change import Change, Repair, base_of
from baselines.diff import moved_calls, script_differences
from baselines.files import parse_baseline, render
from baselines.patch import patch_text
from baselines.recorded import CallShape, Recording, Script
from baselines.renames import renamed_fields
from sandbox.portals import GridPortal

TEXT = render(
    GridPortal().baseline("acme", "a") | {"sites": {name: {"url": "http://a.example/"} for name in "abcd"}}
)
BASELINE = parse_baseline(TEXT, "acme")
SEARCH = BASELINE.script("a", "search")


def seen(site, button):
    field, click, pick = SEARCH.actions
    script = Script(actions=[field, click.but(click=button), pick])
    differences = script_differences("search", SEARCH, script)
    base = base_of(BASELINE, site, "search")
    return Change(
        repairs=[Repair(step="search", sites=[site], base=base, differences=differences, script=script)]
    )


@pytest.mark.parametrize(
    ("looks", "buttons", "own_steps"),
    [
        ("a:#x b:#x", "#x #x #x #x", ""),
        ("a:#x b:#y c:#y", "#x #y #y #y", "a"),
        ("a:#x b:", "#x #btnSearch #btnSearch #btnSearch", "a"),
        ("a:#x b: c:#x", "#x #btnSearch #x #x", "b"),
        ("a:#x b: b:#x a:", "#x #x #x #x", ""),
        ("a:#x a:#y", "#y #y #y #y", ""),
    ],
)
def test_each_site_gets_the_form_that_it_showed(looks, buttons, own_steps):
    change = Change()
    for site, _, button in (look.partition(":") for look in looks.split()):
        change.add(seen(site, button)) if button else change.note_unchanged(site, ["search"])
    patched = parse_baseline(patch_text(TEXT, change, "acme"), "acme")
    assert [patched.script(site, "search").actions[1].click for site in "abcd"] == buttons.split()
    assert "".join(site for site in "abcd" if patched.is_own_step(site, "search")) == own_steps


def test_a_repaired_selector_changes_nothing_else_in_the_file():
    assert patch_text(TEXT, seen("a", "#x"), "acme") == TEXT.replace("#btnSearch", "#x")


def test_a_step_that_someone_has_edited_is_left_alone():
    edited = TEXT.replace("#btnSearch", "#theirs")
    assert patch_text(edited, seen("a", "#x"), "acme") == edited


def test_an_added_action_is_not_taken_for_its_changed_neighbour():
    field, *rest = SEARCH.actions
    walked = Script(actions=[Action(click="#tab"), field.but(fill="#q"), *rest])
    added, changed = script_differences("search", SEARCH, walked)
    assert (added.what, json.loads(changed.after)["fill"]) == ("action added", "#q")


@pytest.mark.parametrize(
    ("question", "found"), [("적용하시겠습니까?", 1), ("이미 적용했습니다. 다시 적용할까요?", 0)]
)
def test_a_new_confirmation_is_a_difference_unless_it_is_about_a_repeat(question, found):
    recording = Recording(calls=[parse_endpoint("POST /save")])
    asked = recording.model_copy(update={"questions": [question]})
    assert len(script_differences("discount", Script(recording=recording), Script(recording=asked))) == found


@pytest.mark.parametrize(("field", "moves"), [("row-#-id", 0), ("reason", 1)])
def test_a_forms_fields_for_rows_that_exist_are_no_change(field, moves):
    old, new = (
        CallShape(method="POST", path="/save", fields=["car", *more], writes=True) for more in ([], [field])
    )
    assert len(moved_calls([old], [new])) == moves


@pytest.mark.parametrize(
    ("call", "moves"),
    [("GET /cars (no, page)", 0), ("GET /v2/cars (no)", 1), ("GET /cars (plate)", 1), ("GET /banner", 0)],
)
def test_a_call_has_moved_when_its_path_or_a_name_changes(call, moves):
    assert len(moved_calls([parse_endpoint("GET /cars (no)")], [parse_endpoint(call)])) == moves


@pytest.mark.parametrize(
    ("old", "new", "names"),
    [
        ("carNo, entryDate", "inDay, vehicleNumber", {"carNo": "vehicleNumber", "entryDate": "inDay"}),
        ("a, b", "c, d", {}),
        ("memo", "password", {}),
    ],
)
def test_fields_are_paired_only_beyond_doubt(old, new, names):
    assert renamed_fields(parse_endpoint(f"/a ({old})"), parse_endpoint(f"/a ({new})")) == names
