"""simt as installed in a Windows Python, under Wine. `.ci/windows` makes that installation and runs this."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import nbformat
import pytest

from simt.course import build, catalog
from tests.platforms import zig_on_wine
from tests.platforms.programs import PROGRAMS, ROOT

HOME = Path(os.environ.get("SIMT_WINDOWS", ""))
PYTHON = HOME / "python" / "python.exe"
ZIG = HOME / "python/Lib/site-packages/ziglang/zig.exe"
pytestmark = [pytest.mark.slow, pytest.mark.skipif("SIMT_WINDOWS" not in os.environ, reason="run by .ci/windows")]

# Between them they use all that differs on Windows: the pipes, shared memory, shut pages and the host's lines.
IN_CPP = ("symbols", "pointers", "error_codes", "host_pointer", "managed_too_soon", "device_pointer_on_host")
PUZZLES_IN_CPP = ("map", "reversal", "warp_sum", "wmma")
SCRIPT = """\
import numpy as np
from numba import cuda

@cuda.jit("void(float64[:])")
def shift(a):
    a[cuda.threadIdx.x] = a[31 - cuda.threadIdx.x]

shift[1, 32](np.arange(32.0))
"""


def on_windows(path):
    return "Z:" + str(path).replace("/", "\\")


@pytest.fixture(scope="module")
def environment():
    settings = {name: value for name, value in os.environ.items() if not name.startswith(("PYTHON", "PYTEST"))}
    settings |= {"WINEPREFIX": str(HOME / "wine"), "WINEDEBUG": "-all", "LC_ALL": "C.UTF-8"}
    zig_on_wine.adapt(ZIG)
    settings["ZIG_LIBC"] = on_windows(zig_on_wine.prebuilt_libraries(ZIG, HOME / "libc", on_windows))
    # Wine's services stay up from here on. If a test's own command started them, they would hold its pipes open.
    (HOME / "wine").mkdir(exist_ok=True)
    subprocess.run(["wineserver", "--persistent"], env=settings, check=True)
    subprocess.run(["winecfg", "-v", "win10"], env=settings, check=True, timeout=600)
    # Wine's own C library lacks functions that NumPy calls. Python brings Microsoft's, and zig takes Wine's.
    yield settings | {"WINEDLLOVERRIDES": "ucrtbase=n,b", "WINEPATH": on_windows(HOME / "python/Library/bin")}
    subprocess.run(["wineserver", "--kill"], env=settings)


@pytest.fixture
def folder(tmp_path):
    (path := tmp_path / "Zoë's work").mkdir()
    return path


@pytest.fixture
def python(environment, folder):
    def run(*words, status=0):
        command = ["wine", PYTHON, *words]
        done = subprocess.run(command, cwd=folder, env=environment, input=b"", capture_output=True, timeout=900)
        out, err = (text.decode("cp1252", "replace").replace("\r\n", "\n") for text in (done.stdout, done.stderr))
        assert done.returncode == status, out + err
        return out

    return run


@pytest.fixture
def simt(python):
    return lambda *words, status=0: python("-m", "simt", *words, status=status)


def test_the_conformance_programs(python, folder):
    for part in ("conformance", "checks"):
        shutil.copytree(ROOT / "tests" / part, folder / "tests" / part)
    assert python("-c", "import sys; print(sys.platform)") == "win32\n"
    python("-m", "pytest", "-q", "--import-mode=importlib", "tests/conformance")


def test_the_solutions(simt):
    assert simt("check", "--solutions").endswith(f"{len(catalog.entries())} passed\n")


def test_the_demo_through_a_pipe(simt):
    printed = simt("demo")
    assert (printed.count("PASS"), printed.isascii(), "?" in printed) == (2, True, False)


def test_a_learners_commands(simt, folder):
    def statuses(*names, status):
        return [report["status"] for report in json.loads(simt("check", "--json", *names, status=status))]

    simt("init")
    copy, (first, second, third, *_) = folder / "simt-course", catalog.entries()
    (copy / "puzzles" / first.path).write_text(first.solution, "utf-8-sig", newline="\r\n")
    (copy / "puzzles" / second.path).write_text(f"{second.solution}\nwhile True:\n    pass\n", "utf-8")
    assert statuses(first.name, second.name, third.name, "--time-limit=20", status=1) == [
        "passed",
        "failed",
        "not started",
    ]
    (copy / "puzzles" / second.path).unlink()
    nbformat.write(build.notebook(first.folder, solved=True), copy / "notebooks" / f"{first.folder}.ipynb")
    assert set(statuses("ch1", "--junit", "reports.xml", status=0)) == {"passed"}
    assert "<testsuite" in (folder / "reports.xml").read_text("utf-8")
    assert f"{len(catalog.select('ch1'))} passed" in simt("list")
    assert simt("hint", first.name).strip()


def test_a_script(simt, folder):
    (folder / "shift.py").write_text(SCRIPT, newline="\r\n")
    assert '"race"' in simt("run", "--json", "shift.py", status=1)
    simt("trace", "shift.py", "-o", "run.html", status=1)
    assert "<script" in (folder / "run.html").read_text("utf-8")


@pytest.mark.parametrize("source", [path for path in PROGRAMS if path.stem in IN_CPP], ids=lambda path: path.stem)
def test_a_cpp_program(simt, folder, source):
    shutil.copy(source, folder)
    expected = source.read_text().splitlines()[0].removeprefix("// expect: ").split(" or ")
    if expected == ["clean"]:
        assert simt("run", source.name) == source.with_suffix(".txt").read_text()
    else:
        report = simt("run", "--json", source.name, status=1)
        assert any(f'"{kind}"' in report for kind in expected), report
        assert source.name in report
        assert "<host>" not in report


def test_a_program_built_in_parts(simt, folder):
    (source,) = (path for path in PROGRAMS if path.stem == "pointers")
    shutil.copy(source, folder)
    simt("nvcc", "-c", source.name, "-o", "program.o")
    simt("nvcc", "program.o")
    assert simt("run", "a.exe") == source.with_suffix(".txt").read_text()


def test_solutions_in_cpp(simt):
    assert simt("check", "--solutions", "--cpp", *PUZZLES_IN_CPP).endswith(f"{len(PUZZLES_IN_CPP)} passed\n")
