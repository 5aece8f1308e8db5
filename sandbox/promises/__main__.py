"""`python -m sandbox.promises [PROMISE ...]`, from a checkout. Exits 1 unless every breach is caught."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Annotated

import typer

from sandbox.promises.mutants import MUTANTS, Mutant

PROJECT = Path(__file__).resolve().parents[2]
FOLDERS = ("app", "agents", "baselines", "docs", "domain", "sandbox", "tests", "tools")
CAUGHT = "caught"


def main(
    promises: Annotated[list[int] | None, typer.Argument(min=1, max=9, help="Only these.")] = None,
) -> None:
    """Break each promise in a copy of the code, and see its test fail."""
    all_caught = True
    with tempfile.TemporaryDirectory(prefix="parkmend-promises-") as folder:
        copy = Path(folder)
        for name in FOLDERS:
            shutil.copytree(PROJECT / name, copy / name, ignore=shutil.ignore_patterns("__pycache__"))
        shutil.copy(PROJECT / "pyproject.toml", copy)
        mutants = [mutant for mutant in MUTANTS if not promises or mutant.promise in promises]
        # A test that fails anyway would seem to catch everything.
        unbroken = _run_tests(copy, *dict.fromkeys(mutant.test for mutant in mutants))
        if unbroken.returncode:
            sys.exit(f"{unbroken.stdout}{unbroken.stderr}The tests do not pass before any edit.")
        for mutant in mutants:
            verdict, detail = _judge(mutant, copy)
            all_caught &= verdict == CAUGHT
            print(f"{mutant.promise}  {verdict:<8}  {mutant.breach}\n{'':13}{detail}", flush=True)
    sys.exit(0 if all_caught else 1)


def _judge(mutant: Mutant, copy: Path) -> tuple[str, str]:
    file = copy / mutant.file
    source = file.read_text(encoding="utf-8")
    if not mutant.applies_to(source):
        return "STALE", f"The edit no longer applies to {mutant.file}."
    file.write_text(mutant.applied_to(source), encoding="utf-8")
    done = _run_tests(copy, mutant.test)
    file.write_text(source, encoding="utf-8")
    if not done.returncode:
        return "SURVIVED", f"{mutant.test} still passes."
    # An error in an import or a fixture says nothing about the test.
    failures = [line for line in done.stdout.splitlines() if line.startswith("FAILED ")]
    return (CAUGHT, failures[0].removeprefix("FAILED ")) if failures else ("ERROR", done.stdout + done.stderr)


def _run_tests(copy: Path, *tests: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        [sys.executable, "-m", "pytest", "--quiet", "--exitfirst", "--tb=line", "-rfE", *tests],
        cwd=copy,
        # Bytecode could outlive an edit of the same size. The width leaves room for a failure's message.
        env=os.environ | {"PYTHONPATH": str(copy), "PYTHONDONTWRITEBYTECODE": "1", "COLUMNS": "260"},
        capture_output=True,
        text=True,
        check=False,
    )


if __name__ == "__main__":
    typer.run(main)
