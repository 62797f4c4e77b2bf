"""Each program's first line says what it must give. Beside a clean one is what it printed on an H100."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

PROGRAMS = sorted(Path(__file__).with_name("programs").glob("*.cu"))
EVERY_DAY = ("error_codes", "managed_too_soon", "pointers")


@pytest.mark.parametrize(
    "path",
    [pytest.param(path, id=path.stem, marks=() if path.stem in EVERY_DAY else pytest.mark.slow) for path in PROGRAMS],
)
def test_program(run_program, path):
    expected = path.read_text().splitlines()[0].removeprefix("// expect: ").split(" or ")
    ran = run_program(path)
    if expected == ["clean"]:
        assert (ran.findings, ran.status) == ([], 0)
        assert ran.out == path.with_suffix(".txt").read_text()
    else:
        assert {finding.kind for finding in ran.findings} & set(expected)
        assert {Path(site.span.source.filename).name for each in ran.findings for site in each.sites} == {path.name}


@pytest.mark.slow
def test_the_readme_shows_the_real_report(run_program, write):
    readme = (Path(__file__).parents[2] / "README.md").read_text("utf-8")
    source, report = re.search(r"```cuda\n(.*?)```.*?simt run reverse.cu\n(.*?)\n```", readme, re.DOTALL).groups()
    assert list(map(str, run_program(write("reverse.cu", source)).findings)) == [report]


@pytest.mark.slow
def test_a_kernel_prints_the_very_bytes_that_it_is_given(write):
    source = r'__global__ void k() { printf("\xff%c", 200 + threadIdx.x); } int main() { k<<<1, 2>>>(); '
    command = [sys.executable, "-m", "simt", "run", write("bytes.cu", source + "cudaDeviceSynchronize(); }")]
    assert (
        subprocess.check_output(command, env=os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])})
        == b"\xff\xc8\xff\xc9"
    )


def test_swap_needs_no_include_as_under_nvcc(run_program, write):
    source = "int main() { int x = 1, y = 0; std::swap(x, y); return x; }"
    assert run_program(write("swap.cu", source)).status == 0
