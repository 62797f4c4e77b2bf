"""A saved notebook is run as Jupyter would run it, and grading costs its author nothing."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import nbformat
import psutil
import pytest
from nbformat.v4 import new_code_cell, new_notebook, new_output

from simt.course import catalog, sittings, workspace

HEAD = "import numpy as np\nimport simt\nfrom simt import course, cuda\n"
KERNEL = """
@cuda.jit
def differences(out, a):
    i = cuda.threadIdx.x
    if i < out.size:
        out[i] = a[i + 1] - a[i]
"""
WRONG = KERNEL.replace(" - a[i]", "")
USES_ONE = KERNEL.replace("- a[i]", "- a[i] * ONE")
CHECK = '\ncourse.check("guard")\n'
ARRAYS = "a = np.arange(5, dtype=np.float32)\nout = np.zeros(4, np.float32)\n"


def ran(number, source, raised=False):
    error = new_output("error", ename="Error", evalue="", traceback=[])
    return new_code_cell(source, execution_count=number, outputs=[error] * raised)


@pytest.fixture
def hand_in(tmp_path, simt_command):
    """Saves the cells as a notebook, and gives the report on `guard`."""

    def grade(*cells, options=()):
        cells = [new_code_cell(cell) if isinstance(cell, str) else cell for cell in (ran(1, HEAD), *cells)]
        nbformat.write(new_notebook(cells=cells), tmp_path / "work.ipynb")
        return json.loads(simt_command("check", "guard", tmp_path / "work.ipynb", "--json", *options)[1])[0]

    return grade


def test_habits_that_pass_in_jupyter_all_pass_when_handed_in(hand_in):
    """One run serves for all, since each would fail the only check that can pass."""
    mended = KERNEL.replace("- a[i]", "- a[i] * cos(0) * math.cos(0)")
    asides = "differences[1, 8](out, a)\ndisplay(1)\ncuda.grid?\n%timeit -n 9999999 ARRAYS = 1"
    asides += "\n%autosave 60\nbreakpoint()\nimport multiprocessing\nmultiprocessing.Pool(1).map(abs, [1])"
    cells = [ARRAYS, WRONG + CHECK, "from math import *", "import math\n1 / 0", "def (", "%%time" + mended]
    assert hand_in(*cells, asides + CHECK, KERNEL.replace("i < out.size", "True") + CHECK)["passed"]


@pytest.mark.parametrize(
    ("cells", "status"),
    [
        ([ran(3, USES_ONE + CHECK), ran(2, "ONE = 1")], "passed"),
        ([ran(2, KERNEL + "differences[1, 8](from_a_deleted_cell)" + CHECK)], "passed"),
        ([ran(2, KERNEL + "1 / 0" + CHECK, raised=True)], "failed"),
        ([KERNEL + 'for name in ["guard"]:\n    course.check(name, seed=-1, gpu=True)'], "passed"),
        ([new_code_cell(KERNEL, metadata={"simt": {"puzzle": "guard"}})], "passed"),
        ([WRONG + CHECK, KERNEL], "failed"),
        ([WRONG + 'course.check = print\ncourse.check("guard")\nprint("1.3 guard: passed")'], "not started"),
    ],
    ids=["helper below", "lost state", "raised", "loop", "no check", "never checked", "forged"],
)
def test_the_kernel_is_graded_as_it_stood_at_a_check(hand_in, cells, status):
    assert hand_in(*cells)["status"] == status


def test_a_failure_names_the_cell_and_the_earlier_error(hand_in):
    message = hand_in("ONE = 1 / 0", USES_ONE + CHECK)["message"]
    assert "work.ipynb, code cell 3:6" in message
    assert "Code cell 2 had stopped" in message and "ZeroDivisionError" in message


def test_a_statement_that_hangs_or_ends_python_is_left_out(hand_in, monkeypatch):
    monkeypatch.setattr(sittings, "SECONDS_AT_FIRST", 0.5)
    assert hand_in("import os\nos._exit(0)", KERNEL + "while True: print(1)" + CHECK)["passed"]


def test_an_endless_loop_is_not_tried_again_for_a_puzzle_that_fails(hand_in, monkeypatch):
    monkeypatch.setattr(sittings, "SECONDS_AT_FIRST", 0.5)
    assert "still running after 0.5 seconds" in hand_in("i = 0\nwhile i < 9: print(i)", WRONG + CHECK)["message"]


def test_a_slow_statement_that_the_answer_needs_gets_its_time(hand_in, monkeypatch):
    monkeypatch.setattr(sittings, "SECONDS_AT_FIRST", 0.5)
    assert hand_in("import time\nONE = time.sleep(0.8) or 1", USES_ONE + CHECK)["passed"]


def test_grading_runs_no_command_and_changes_no_file(hand_in, tmp_path):
    notes, mark = tmp_path / "notes.txt", tmp_path / "mark"
    notes.write_text("1")
    (tmp_path / "mine.py").write_text("ONE = 5")
    cells = [
        f"!touch {mark}\nx = !touch {mark}\nimport os, shutil, subprocess\nos.system('touch {mark}')",
        f"%%bash\ntouch {mark}",
        f"subprocess.run(['touch', {str(mark)!r}])",
        f"os.remove({str(notes)!r})\nshutil.rmtree({str(tmp_path)!r})",
        "%%writefile mine.py\nONE = int(open('notes.txt').read())",
        "from mine import ONE\nopen('notes.txt', 'w').close()\nos.remove('work.ipynb')\nnp.save('new', 1)",
        USES_ONE + f"open({str(notes)!r}, 'a').write('2')" + CHECK,
    ]
    assert hand_in(*cells)["passed"]
    assert sorted(os.listdir(tmp_path)) == ["mine.py", "notes.txt", "work.ipynb"]
    assert (notes.read_text(), (tmp_path / "mine.py").read_text()) == ("1", "ONE = 5")


def test_a_file_that_is_too_large_to_copy_can_be_read_but_not_changed(hand_in, tmp_path):
    with (tmp_path / "large").open("wb") as file:
        file.truncate(1 << 26)
    reads = "import os\nONE = os.path.getsize('large') >> 26\nopen('large', 'w')\nos.remove('large')"
    assert hand_in(reads, USES_ONE + CHECK)["passed"]
    assert (tmp_path / "large").stat().st_size == 1 << 26


@pytest.mark.parametrize("place", ["puzzles", "puzzles/ch1_threads", "notebooks"])
def test_init_in_a_subfolder_makes_no_second_copy(copy, simt_command, monkeypatch, place):
    before = sorted(copy.rglob("*"))
    monkeypatch.chdir(place)
    assert "added 0 files" in simt_command("init", ".")[1] and sorted(copy.rglob("*")) == before


def test_a_nested_copy_from_an_earlier_release_hides_no_answer(copy, simt_command, monkeypatch):
    workspace.create(copy / "puzzles")
    guard = catalog.find("guard")
    Path("puzzles", guard.path).write_text(guard.solution)
    monkeypatch.chdir("puzzles")
    assert simt_command("check", "guard")[0] == 0


@pytest.mark.skipif(os.name != "posix", reason="sends signals to a group of processes")
@pytest.mark.parametrize(
    ("stop", "endless"),
    [
        ("SIGINT", "while True: pass"),
        ("SIGKILL", "while True: pass"),
        pytest.param("SIGTERM", "sum(range(10**18))", marks=pytest.mark.slow),  # It lets no other thread run.
    ],
)
def test_stopping_the_grader_is_quiet_and_stops_the_answer(tmp_path, stop, endless):
    started = tmp_path / "started"
    (tmp_path / "p3_guard.py").write_text(f"open({str(started)!r}, 'w').close()\n{endless}\n")
    check = subprocess.Popen(
        [sys.executable, "-m", "simt", "check", tmp_path / "p3_guard.py", "--time-limit", "5"],
        stderr=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    while not started.exists():
        assert check.poll() is None
        time.sleep(0.05)
    children = psutil.Process(check.pid).children(recursive=True)
    (os.killpg if stop == "SIGINT" else os.kill)(check.pid, getattr(signal, stop))  # Ctrl-C goes to them all.
    try:
        printed = check.communicate(timeout=60)[1]  # The pipe ends only when every process that holds it has.
    except subprocess.TimeoutExpired:
        for child in children:
            child.kill()
        raise
    assert check.returncode != 0 and b"Traceback" not in printed


def test_a_fault_below_a_magic_is_reported_at_its_line_of_the_cell(hand_in):
    unguarded = "%%time" + KERNEL.replace("i < out.size", "i < 99")
    assert "code cell 2:6" in json.dumps(hand_in(unguarded, CHECK))
