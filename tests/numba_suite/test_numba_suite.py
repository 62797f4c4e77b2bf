"""numba's own kernel tests pass, or fail for their stated reasons."""

import subprocess
import sys
from pathlib import Path


def test_numbas_kernel_tests_pass_or_fail_for_their_listed_reason():
    command = [sys.executable, "-m", "tests.numba_suite"]
    result = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert result.returncode == 0, [line for line in result.stdout.splitlines() if "FAILED" in line] or result.stderr
