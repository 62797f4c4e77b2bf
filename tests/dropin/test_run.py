"""`simt run`."""

import json
import multiprocessing

import pytest

from simt.dropin.script import run_script

SIMT_RUN = ("-m", "simt", "run")
OUT_OF_BOUNDS = "import numpy as np, kernels\nkernels.fill[1, 5](np.zeros(4))\n"
INTROSPECTION = """
import atexit, sys, __main__
print(sys.argv, sys.path[0], __name__, __file__, __package__, __spec__, __main__.__dict__ is globals())
atexit.register(lambda: print(sys.argv, sys.modules["__main__"].__dict__ is globals()))
"""


def outcome(result):
    return result.returncode, result.stdout, result.stderr


@pytest.mark.parametrize(
    "source",
    [
        INTROSPECTION.encode(),
        b"raise SystemExit(3)",
        b"raise SystemExit('told you')",
        b"def f():\n    1 / 0\nf()",
        b"x = (",
        "\ufeffprint(ascii('é'))\r\nprint(2)\r\n".encode(),
        "# coding: latin-1\nprint(ascii('é'))".encode("latin-1"),
    ],
    ids=["introspection", "status", "message", "traceback", "syntax", "bom-crlf", "coding"],
)
def test_a_script_behaves_as_under_python(python, tmp_path, source):
    (tmp_path / "a folder").mkdir()
    (tmp_path / "a folder" / "script.py").write_bytes(source)
    words = ("a folder/script.py", "--", "--json", "-h", "--seed", "x y")
    assert outcome(python(*SIMT_RUN, *words)) == outcome(python(*words))


def test_a_module_behaves_as_under_python(python):
    words = ("-m", "program", "-x")
    program = "import sys; print(sys.argv, sys.path[0], __name__)"
    assert outcome(python(*SIMT_RUN, *words, program=program)) == outcome(python(*words))


@pytest.mark.parametrize(("words", "status"), [(["absent.py"], 2), (["-m", "absent.part"], 1)])
def test_a_missing_script_is_named(python, words, status):
    result = python(*SIMT_RUN, *words)
    assert result.returncode == status and words[-1] in result.stderr and "Traceback" not in result.stderr


@pytest.mark.parametrize(("name", "words"), [("", "a folder"), ("a.ipynb", "a notebook"), ("a.cu.txt", "ends in .cu")])
def test_what_is_no_script_is_named(tmp_path, capsys, name, words):
    if name:
        (tmp_path / name).write_text("__global__ void k() {}")
    assert run_script(str(tmp_path / name)) == 1
    assert words in capsys.readouterr().err


def test_a_fault_prints_its_report_and_the_launching_line(python):
    result = python(*SIMT_RUN, "program.py", program=OUT_OF_BOUNDS)
    assert result.returncode == 1
    assert result.stderr.startswith("KernelFault: 1 fault in kernel fill") and "kernels.py:6" in result.stderr
    assert result.stderr.endswith("program.py:2\n    kernels.fill[1, 5](np.zeros(4))\n")


def test_a_fault_that_ends_a_thread_fails_the_run(python):
    program = """
        import threading, numpy as np
        from kernels import fill
        thread = threading.Thread(target=fill[1, 5], args=[np.zeros(4)])
        thread.start()
        thread.join()
    """
    result = python(*SIMT_RUN, "program.py", program=program)
    assert result.returncode == 1 and "out-of-bounds" in result.stderr


def test_a_fault_as_json(python):
    result = python(*SIMT_RUN, "--json", "program.py", program=OUT_OF_BOUNDS)
    [finding] = json.loads(result.stdout)["findings"]
    assert (result.returncode, finding["kind"], finding["lines"]) == (1, "out-of-bounds", [6])


def test_advice_is_printed_once_even_from_a_late_thread(python):
    program = """
    import threading, numpy as np, kernels
    def launch():
        threading.main_thread().join()
        for _ in range(3):
            kernels.take_last[1, 1](np.zeros(4))
    threading.Thread(target=launch).start()
    """
    result = python(*SIMT_RUN, "program.py", program=program)
    assert (result.returncode, result.stderr.count("advice: wrapped-index")) == (0, 1), result.stderr


def test_an_interrupt_shows_its_notes(python):
    program = "stop = KeyboardInterrupt()\nstop.add_note('32 lanes at line 4')\nraise stop"
    result = python(*SIMT_RUN, "program.py", program=program)
    assert result.returncode == 130 and result.stderr.startswith("KeyboardInterrupt\n32 lanes at line 4\n")


def test_the_schedule_decides_the_order_of_atomics(python):
    program = """
    import numpy as np
    from simt import cuda

    @cuda.jit
    def take_tickets(tickets, counter):
        for turn in range(3):
            tickets[cuda.grid(1), turn] = cuda.atomic.add(counter, 0, 1)

    tickets = np.zeros((128, 3), np.int64)
    take_tickets[1, 128](tickets, np.zeros(1, np.int64))
    print(tickets.tolist())
    """
    choices = [(), ("--schedule", "warp"), ("--seed", "1"), ("--schedule", "random", "--seed", "1"), ("--seed", "2")]
    default, warp, one, one_again, two = (
        json.loads(python(*SIMT_RUN, *choice, "program.py", program=program).stdout) for choice in choices
    )
    assert one == one_again and len({str(order) for order in (default, warp, one, two)}) == 4


@pytest.mark.parametrize("method", sorted(set(multiprocessing.get_all_start_methods()) - {"fork"}))
def test_workers_get_simt_and_send_their_faults_back(python, method):
    program = f"""
    import multiprocessing, numpy as np, kernels
    def work(threads):
        out = np.zeros(4)
        kernels.fill[1, threads](out)
        return out.sum()
    if __name__ == "__main__":
        multiprocessing.set_forkserver_preload(["__main__", "kernels"])
        with multiprocessing.get_context("{method}").Pool(1) as pool:
            print(pool.apply(work, [3]))
            pool.apply(work, [5])
    """
    result = python(*SIMT_RUN, "program.py", program=program)
    assert result.stdout == "3.0\n" and result.stderr.startswith("KernelFault: 1 fault in kernel fill")


def test_a_failed_assert_in_a_kernel_shows_no_frames_of_simt(python):
    program = """
    from simt import cuda
    @cuda.jit(debug=True, opt=False)
    def insist(x):
        assert x > 1, "too small"
    insist[1, 1](0)
    """
    result = python(*SIMT_RUN, "program.py", program=program)
    assert result.returncode == 1 and result.stderr.startswith("AssertionError") and "too small" in result.stderr
    assert "program.py:5" in result.stderr and "Traceback" not in result.stderr


def test_numba_cuda_mlir_is_refused_by_name(python):
    result = python(*SIMT_RUN, "program.py", program="from numba_cuda_mlir import cuda", numba_cuda_mlir="cuda = 1")
    assert result.returncode == 1 and "numba_cuda_mlir is left out" in result.stderr


def test_a_copy_gives_advice_and_faults_as_a_launch_does(python):
    program = """
    from simt import cuda
    a = cuda.device_array(4)
    a[:2] = 1
    a.copy_to_host()
    a.setitem(0, 2, stream=cuda.stream())
    a.copy_to_host(stream=cuda.stream())
    """
    result = python(*SIMT_RUN, "--json", "program.py", program=program)
    (race,) = json.loads(result.stdout)["findings"]
    assert (result.returncode, race["kind"], race["lines"]) == (1, "race", [5, 6])
    assert "advice: unwritten" in result.stderr and "[2] to [3]" in result.stderr
