"""The files in scripts/ are what `playwright codegen` wrote for the practice portals, in five of its forms."""

from pathlib import Path

import pytest

from app.onboarding.codegen.drafting import draft_from_script
from sandbox.demo.practice import practice_portal
from sandbox.portals import FAMILIES
from tests.onboarding.conftest import NAMES, assert_holds_nothing_private

SCRIPTS = {path.stem: path.read_text() for path in sorted(Path(__file__).with_name("scripts").glob("*.txt"))}
GRID = SCRIPTS["grid.py"]
COUPON = 'page.get_by_role("button", name="종일권", exact=True).click()'
SIGN_IN, SEARCH = 'page.get_by_role("button", name="로그인")', 'page.get_by_role("button", name="검색")'


def with_lines(mark, *lines):
    """The grid portal's script, with these before the line that begins with `mark`."""
    return GRID.replace(mark, "\n    ".join([*lines, mark]))


def retyping(field, text, button):
    return with_lines(
        button, f"{button}.click()", f'page.get_by_role("textbox", name="{field}").fill("{text}")'
    )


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


def test_taking_the_test_discount_back_is_not_taken_for_the_write():
    clicks = [f'page.get_by_role("button", name="{name}").click()' for name in ("할인 취소", "확인")]
    draft = draft_from_script(with_lines("page.close()", *clicks), None, python=True)
    assert draft.steps == draft_from_script(GRID, None, python=True).steps
    assert any("From line 28 on" in note for note in draft.notes)


def test_a_quantity_that_was_chosen_from_a_list_is_not_given_to_every_ticket():
    script = with_lines(COUPON, 'page.get_by_label("수량").select_option(label="3매")')
    assert draft_from_script(script, None, python=True).steps["discount"][1]["showing"] == "1매"


@pytest.mark.parametrize(
    ("way", "private"),
    [
        ("frame_locator(\"[src='/work?user=store0417']\")", "store0417"),
        ("frame_locator(\"[src='/work;jsessionid=A1B2C3D4E5F6']\")", "A1B2C3D4E5F6"),
        ('get_by_role("row", name="가9070")', "9070"),
    ],
)
def test_a_way_to_a_field_keeps_no_account_session_or_test_car(user, way, private):
    script = GRID.replace('get_by_role("textbox", name="메모")', f'{way}.get_by_label("메모")')
    said = user.must("baseline", "import", user.write("batch.py", script), *NAMES)
    assert private not in user.file.read_text()
    assert "Fill in steps.discount[0]." in said


def test_a_password_that_is_corrected_before_the_login_is_typed_once():
    again = [f'page.get_by_role("textbox", name="{name}").fill("right")' for name in ("아이디", "비밀번호")]
    login = draft_from_script(with_lines(SIGN_IN, *again), None, python=True).steps["login"]
    assert sorted(action["with"] for action in login if "fill" in action) == ["{password}", "{username}"]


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
        ("a.py", with_lines(COUPON, 'page.get_by_text("삭제").click()'), "line 27 deletes or cancels"),
        ("a.py", retyping("비밀번호", "sesame", SIGN_IN), "lines 15 and 17 type into the same field"),
        ("a.py", retyping("차량번호", "2210", SEARCH), "lines 20 and 22 type into the same field"),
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
