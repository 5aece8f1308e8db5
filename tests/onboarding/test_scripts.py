"""The files in scripts/ are what `playwright codegen` wrote for the practice portals, in five of its forms."""

from pathlib import Path

import pytest

from app.onboarding.codegen.drafting import draft_from_script
from sandbox.demo.practice import practice_portal
from sandbox.portals import FAMILIES
from tests.onboarding.conftest import NAMES, assert_holds_nothing_private

SCRIPTS = {path.stem: path.read_text() for path in sorted(Path(__file__).with_name("scripts").glob("*.txt"))}
GRID = SCRIPTS["grid.py"]


@pytest.mark.parametrize("name", SCRIPTS)
def test_a_script_gives_the_actions_that_a_person_would_write(name):
    def outline(steps):
        actions = [action for step in ("login", "search", "discount") for action in steps[step]]
        return [[action.get(key) for key in ("with", "showing", "commits", "frame")] for action in actions]

    family, _, language = name.partition(".")
    draft = draft_from_script(SCRIPTS[name], None, python=language == "py")
    assert outline(draft.steps) == outline(FAMILIES[family]().steps())


@pytest.mark.parametrize("name", ["keypad.js", "token.py"])
def test_a_script_recovers_a_ticket_once_its_check_is_filled_in(user, name):
    with practice_portal(name.partition(".")[0]) as portal:
        script = user.write(name, SCRIPTS[name].replace("http://127.0.0.1:8800/", portal.url))
        said = user.must("baseline", "import", script, *NAMES, "--label", "종일권")
        assert_holds_nothing_private(user.file.read_text() + said, portal)
        assert user.run("baseline", "check")[0] == 1
        baseline = user.baseline
        baseline["steps"]["check"] |= {"car": "#selectedCar", "applied": "#history tbody tr"}
        user.write(user.file, baseline)
        user.proves_it_on(portal)


def test_assertions_give_the_check():
    asserted = GRID.replace(
        "    page.close()",
        '    expect(page.locator("#selectedCar")).to_contain_text("11가9070")\n'
        '    expect(page.locator("#history")).to_contain_text("종일권")',
    )
    draft = draft_from_script(asserted, None, python=True)
    assert draft.label == "종일권"
    assert draft.steps["check"] == {"car": "#selectedCar", "applied": "#history tr", "ours": "{username}"}


def test_a_script_in_the_older_style_with_variables_is_read():
    script = """
        const address = `http://127.0.0.1:8800/login`, work = page.frameLocator('#work');
        await page.goto(address);
        await page.fill('#id', process.env.NAME); await page.fill("#pw", process.env.SECRET);
        await page.keyboard.press('Enter');
        await work.locator('#carNo').fill('11\\uac009070'); await work.getByText(/조회/).click();
        await work.locator('#cars tr').nth(1).locator('a').click();
        await work.locator('#coupons li').filter({ hasText: '2시간' }).getByRole('button').click();"""
    steps = draft_from_script(script, None, python=False).steps
    assert steps["login"][1:] == [{"fill": "#pw", "with": "{password}"}, {"press": "#pw", "with": "Enter"}]
    assert steps["search"][0] == {"fill": "#carNo", "with": "{plate}", "frame": "#work"}
    assert steps["search"][2] == {"pick": "#cars tr", "showing": "{plate}", "then": "a", "frame": "#work"}
    assert steps["discount"][0]["pick"] == "#coupons li"


def test_a_script_is_never_run(user):
    script = user.write("batch.py", f"import pathlib\npathlib.Path('ran').touch()\n{GRID}")
    user.must("baseline", "import", script, *NAMES)
    assert not (user.folder / "ran").exists()


def test_secrets_in_addresses_and_locators_are_not_copied(user):
    address = "http://me:hunter22@127.0.0.1:8800/in;jsessionid=A1B2C3D4E5?lot=3&token=sesame#k=sesame"
    script = GRID.replace("http://127.0.0.1:8800/", address).replace('name="닫기"', 'name="store0417님"')
    said = user.must("baseline", "import", user.write("batch.py", script), *NAMES)
    assert user.baseline["sites"]["tower"]["url"] == "http://127.0.0.1:8800/in?lot=3"
    assert "store0417" not in user.file.read_text() + said


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp949"])
def test_a_script_is_read_as_editors_save_it(user, encoding):
    (user.folder / "batch.py").write_bytes(GRID.replace("\n", "\r\n").encode(encoding))
    user.must("baseline", "import", "batch.py", *NAMES)
    assert user.baseline["sites"]["tower"]["coupons"] == {"day-pass": "종일권"}


def test_a_baseline_is_overwritten_only_when_asked(user):
    user.write(user.file, "mine")
    command = ("baseline", "import", user.write("batch.py", GRID), *NAMES)
    assert user.run(*command)[0] == 2
    assert user.file.read_text() == "mine"
    user.must(*command, "--replace")
    assert user.baseline["vendor"] == "acme"


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.py", 'page.fill("#pw", "sesame"', "line 1: not Python"),
        ("a.js", "ok();\npage.fill('#pw', 'sesame' ]", "line 2: not JavaScript"),
        ("a.py", "", "opens an address"),
        ("a.py", GRID.replace("종일권", "VIP"), "--label"),
        ("a.py", GRID.replace("page.close()", 'page.get_by_text("야간권").click()'), "both choose a coupon"),
        ("a.py", "#" * 600_000, "larger than 0.5 MB"),
        ("a.har", '{"log": "sesame"}', "not a HAR file"),
        ("a.java", "", "unknown kind"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_file_gets_one_line_and_no_baseline(user, name, text, cause):
    code, said = user.run("baseline", "import", user.write(name, text), *NAMES)
    assert (code, said.count("\n")) == (2, 1)
    assert cause in said
    assert "sesame" not in said
    assert not user.file.exists()
