import subprocess
import sys
from pathlib import Path


def test_mangled_and_huge_files_end_plainly_under_a_cap_on_memory_and_time():
    command = [sys.executable, "-m", "tests.onboarding.fuzzing", "150"]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr[-4000:]
