import re
import signal
import time

import httpx
import pytest

from sandbox.benchmarks.product import Workspace


def test_the_story_ends_well_and_leaves_the_users_things_alone(tmp_path):
    theirs = {
        "PARKMEND_DATABASE_URL": "not a database",
        "PARKMEND_MAX_BROWSERS": "many",
        "TMPDIR": str(tmp_path),
    }
    with Workspace(theirs) as user:
        (user.root / ".env").write_text("PARKMEND_MODEL=nonsense\n")
        before = sorted(user.root.rglob("*"))
        done = user.run("demo")
        assert sorted(user.root.rglob("*")) == before
    assert done.returncode == 0, done.stdout + done.stderr
    assert re.findall(r"^(\d)\. ", done.stdout, re.MULTILINE) == list("123456")
    assert "record agrees" in done.stdout
    assert '- {"fill": "#userId"' in done.stdout
    assert not list(tmp_path.glob("parkmend-*"))


@pytest.mark.thorough
def test_the_live_outage_lets_its_operator_in_and_clears_up(tmp_path):
    with Workspace({"TMPDIR": str(tmp_path)}) as user:
        process = user.start("demo", "--serve")
        try:
            shown = {}
            while "Password" not in shown:
                line = process.stdout.readline()
                assert line, process.stderr.read()
                shown |= dict(re.findall(r"^  (\w+) +(\S+)$", line))
            with httpx.Client(
                base_url=shown["Console"], follow_redirects=True, trust_env=False, timeout=60
            ) as web:
                door = web.get("")
                form = dict(re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', door.text))
                form |= {"name": shown["Name"], "password": shown["Password"]}
                web.post(
                    str(door.url), data=form, headers={"Origin": shown["Console"].removesuffix("/console/")}
                )
                while "T-1003" not in (queue := web.get("queue")).text:
                    assert queue.url.path.endswith("queue")
                    assert queue.is_success
                    time.sleep(0.5)
        finally:
            process.send_signal(signal.SIGTERM)
            _, errors = process.communicate(timeout=90)
    assert (process.returncode, errors) == (0, "")
    assert not list(tmp_path.glob("parkmend-*"))


def test_an_unknown_portal_lists_the_known_ones(user):
    code, said = user.run("demo", "--portal", "gird")
    assert code == 2
    assert "grid, classic" in said
