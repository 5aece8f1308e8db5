"""`make setup`: a Chromium that is there already, else Playwright's download, else the system's package."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from domain.errors import BadInput
from tools.browser.chromium import find_chromium

_DOWNLOAD_SECONDS = 180


def _installers() -> Iterator[list[str]]:
    yield [sys.executable, "-m", "playwright", "install", "--only-shell", "chromium"]
    if shutil.which("apt-get"):
        as_root = [] if os.geteuid() == 0 else ["sudo", "-n"]
        yield [*as_root, "apt-get", "update", "-qq"]
        for package in ("chromium-headless-shell", "chromium"):
            yield [*as_root, "apt-get", "install", "-y", "-qq", package, "fonts-noto-cjk"]


def _fault() -> str | None:
    setting = os.environ.get("PARKMEND_BROWSER")
    try:
        browser = find_chromium(Path(setting) if setting else None)
    except BadInput as missing:
        return str(missing)
    if subprocess.run([browser, "--version"], capture_output=True, check=False).returncode:
        return f"{browser} does not start; run `python -m playwright install-deps chromium`"
    return None


def main() -> None:
    for command in _installers():
        if not _fault():
            return
        print("Getting Chromium:", " ".join(command), file=sys.stderr)
        try:
            subprocess.run(command, capture_output=True, timeout=_DOWNLOAD_SECONDS, check=False)
        except (OSError, subprocess.TimeoutExpired) as error:
            print(f"That did not work: {error}", file=sys.stderr)
    sys.exit(_fault())


if __name__ == "__main__":
    main()
