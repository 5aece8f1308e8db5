import json
import os
import sys

import pytest

from app.cli import main
from sandbox.benchmarks.product import ticket
from tests.midnight import one_day  # noqa: F401

VENDOR, SITE = "acme", "tower"
NAMES = ("--vendor", VENDOR, "--site", SITE, "--coupon", "day-pass")


class User:
    """Runs the command line in this process, in a folder of their own."""

    def __init__(self, folder, monkeypatch, capsys):
        self.folder, self._patch, self._capsys = folder, monkeypatch, capsys
        self.file = folder / "baselines" / "vendors" / f"{VENDOR}.json"
        monkeypatch.chdir(folder)
        monkeypatch.setenv("PARKMEND_HOME", str(folder / "home"))

    def run(self, *arguments):
        self._patch.setattr(sys, "argv", ["parkmend", *map(str, arguments)])
        with pytest.raises(SystemExit) as end:
            main()
        shown = self._capsys.readouterr()
        return end.value.code, shown.out + shown.err

    def must(self, *arguments):
        code, said = self.run(*arguments)
        assert code == 0, said
        return said

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text if isinstance(text, str) else json.dumps(text), encoding="utf-8")
        return path

    @property
    def baseline(self):
        return json.loads(self.file.read_text(encoding="utf-8"))

    def add_account(self, portal):
        path = self.write("accounts.json", {f"{VENDOR}/{SITE}": portal.account()})
        path.chmod(0o600)
        self._patch.setenv("PARKMEND_ACCOUNTS", os.fspath(path))

    def proves_it_on(self, portal):
        """Capture and one ticket, judged by the portal's record."""
        self.add_account(portal)
        self.must("baseline", "check")
        self.must(
            "baseline", "capture", VENDOR, "--site", SITE, "--plate", "58마2210", "--coupon", "day-pass"
        )
        tickets = self.write("tickets.json", ticket("T-1", VENDOR, SITE, "123가4567"))
        result = json.loads(self.must("recover", tickets, "--json").splitlines()[0])
        assert (result["outcome"], result["diagnosis"]["kind"]) == ("applied", "no_change")
        assert [row.coupon for row in portal.lot.discounts_of("123가4567")] == ["day-pass"]
        assert not portal.lot.discounts_of("77허4567")
        assert not portal.lot.harms


@pytest.fixture
def user(tmp_path, monkeypatch, capsys):
    return User(tmp_path, monkeypatch, capsys)


def assert_holds_nothing_private(text, portal):
    for private in (*portal.account().values(), "9070", "trial run"):
        assert private not in text.replace(portal.url, "")
