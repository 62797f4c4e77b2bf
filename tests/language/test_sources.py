"""A kernel's source is found however its file was saved, and wherever the kernel was made."""

import functools
import os
import pickle
import runpy
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from IPython.core.interactiveshell import InteractiveShell

from simt import CompileError, KernelFault, cuda

SCRIPT = """from simt import cuda

def make():
    @cuda.jit(
        fastmath=True,
    )
    def kernel(out):
        '''Déjà vu.
A docstring at the margin.'''
# So is this comment.
        größe = cuda.grid(1) + \\
            1
        if größe > 1:
            out[größe - 1] = größe * (2
    )
    return kernel

@cuda.jit
def wrong(out):
    é = 1; out[é / 2] = 0
"""
SAVED_AS = {
    "plain": SCRIPT.encode(),
    "bom": SCRIPT.encode("utf-8-sig"),
    "crlf": SCRIPT.replace("\n", "\r\n").encode(),
    "cr": SCRIPT.replace("\n", "\r").encode(),
    "tabs": SCRIPT.replace("    ", "\t").encode(),
    "form feeds": SCRIPT.replace("\n\n", "\n\f\n").replace("\n@", "\n\f@").encode(),
    "line separator": SCRIPT.replace("vu.", "vu.\u2028").encode(),
    "latin-1": f"# coding: latin-1\n{SCRIPT}".encode("latin-1"),
    "no last newline": SCRIPT.rstrip().encode(),
}
FILL = "from simt import cuda\ndef make():\n    def kernel(out):\n        out[0] = {}\n    return cuda.jit(kernel)\n"


def launched(kernel, threads=1):
    out = np.zeros(threads, int)
    kernel[1, threads](out)
    return out.tolist()


def from_file(path, data):
    path.write_bytes(data)
    return runpy.run_path(str(path))


def from_exec(path, data):
    exec(data, names := {})
    return names


@pytest.mark.parametrize("load", [from_file, from_exec])
@pytest.mark.parametrize("variant", SAVED_AS)
def test_however_it_was_saved(variant, load, tmp_path):
    names = load(tmp_path / "mes noyaux é.py", SAVED_AS[variant])
    assert launched(names["make"](), 3) == [0, 4, 6]
    with pytest.raises(CompileError) as caught:
        launched(names["wrong"])
    *_, line, carets = str(caught.value).splitlines()
    assert line[carets.index("^") : carets.rindex("^") + 1] == "out[é / 2]"


def test_a_file_edited_after_it_was_imported(tmp_path):
    path = tmp_path / "kernels.py"
    make = from_file(path, FILL.format(1).encode())["make"]
    before = make()
    path.write_text(FILL.format(22))
    os.utime(path, (time.time() + 5,) * 2)
    assert launched(before) == launched(make()) == [1]
    assert launched(runpy.run_path(str(path))["make"]()) == [22]
    path.unlink()
    assert launched(make()) == [1]


def test_exec_with_the_same_name_twice():
    makers = [from_exec(None, FILL.format(number))["make"] for number in (1, 1.0 + 1, 3)]
    assert [launched(make()) for make in makers] == [[1], [2], [3]]


def test_python_dash_c():
    program = FILL.format(7) + "import numpy\nout = numpy.zeros(1)\nmake()[1, 1](out)\nprint(out)"
    assert subprocess.run([sys.executable, "-c", program, "x"], capture_output=True, text=True).stdout == "[7.]\n"


def test_notebook_cells(capsys, tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])
    shell = InteractiveShell()
    shell.run_cell("import numpy as np\nfrom simt import cuda\nout = np.zeros(1)")
    for number in 1, 2:
        shell.run_cell(f"%pwd\n@cuda.jit\ndef kernel(out):\n    out[0] += {number}")
        shell.run_cell("kernel[1, 1](out)")
    assert shell.user_ns["out"] == 3
    capsys.readouterr()
    shell.run_cell("@cuda.jit\ndef kernel(out):\n    out[0.5] = 1\nkernel[1, 1](out)")
    shown = capsys.readouterr().out
    assert "out[0.5] = 1" in shown
    assert "Traceback" not in shown


@pytest.mark.parametrize("head", ["", "%%time\n", "%%capture\n", "\n\n", "\n%%capture out\n%%time\n\n"])
def test_a_report_counts_a_cells_lines_as_its_editor_does(head, tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])
    shell, body = InteractiveShell(), "@cuda.jit\ndef kernel(out):\n    out[1] = 1"
    monkeypatch.setattr("IPython.get_ipython", lambda: shell)
    for cell in "from simt import cuda", f"%%time\n\n\n\n\n{body}", head + body, "pass":
        shell.run_cell(cell, store_history=True).raise_error()
    with pytest.raises(KernelFault) as caught:
        shell.user_ns["kernel"][1, 1](np.zeros(1))
    span = caught.value.findings[0].sites[0].span
    assert (str(span), span.text) == (f"Cell In[3]:{len((head + body).splitlines())}", "out[1]")


@pytest.mark.parametrize("magic", ["%%time", "%%capture\n%%time", "%%timeit -n1 -r1"])
def test_an_error_in_host_code_below_a_magic_quotes_its_line(magic, tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])
    shell, wrong = InteractiveShell(), "kernel[0.5, size]()"
    monkeypatch.setattr("IPython.get_ipython", lambda: shell)
    cells = [
        "import simt\nkernel, size, errors = simt.cuda.jit(lambda: None), 1, []",
        f"%%time\ndef host(size):\n    é = 1\n    {wrong}",
        "%%time\ndef other(size):\n    é = 1\n    print(size)",
        "try: host(1)\nexcept simt.SimtError as error: errors.append(error)",
        f"{magic}\ntry:\n    {wrong}\nexcept simt.SimtError as error: errors.append(error)",
    ]
    for cell in cells:
        shell.run_cell(cell, store_history=True).raise_error()
    quoted = [(str(error.span), error.span.text) for error in shell.user_ns["errors"]]
    assert quoted == [("Cell In[2]:4", wrong), (f"Cell In[5]:{len(magic.splitlines()) + 2}", wrong)]


def test_stacked_decorators_and_lambdas_on_one_line():
    def twice(function):
        inner = cuda.jit(device=True)(function)

        @functools.wraps(function)
        def wrapper(out):
            inner(out)
            inner(out)

        return wrapper

    one, add = cuda.jit(lambda: 1, device=True), (lambda n: cuda.jit(lambda x: x + n, device=True))(10)

    @cuda.jit
    @twice
    @(lambda function: function)
    def kernel(out):
        out[0] += add(one())

    assert launched(kernel) == [22]


def count(out):
    out[0] += 1


@cuda.jit
def count_twice(out):
    out[0] += 2


def test_pickling():
    assert pickle.loads(pickle.dumps(count_twice)) is count_twice
    assert launched(pickle.loads(pickle.dumps(cuda.jit("void(int64[:])")(count)))) == [1]


def test_launches_from_several_threads_do_not_disturb_each_other():
    @cuda.jit
    def shared(out, a):
        cells = cuda.shared.array(64, a.dtype)
        cells[cuda.threadIdx.x] = a[cuda.grid(1)]
        cuda.syncthreads()
        if cuda.threadIdx.x % 3:
            cuda.atomic.add(out, 0, cells[63 - cuda.threadIdx.x])

    def work(number):
        out, a = np.zeros(1), np.full(128 - (number % 5 == 0), number, ("i4", "f4", "i8")[number % 3])
        try:
            shared[2, 64](out, a)
        except KernelFault as fault:
            return fault.findings[0].kind
        return out[0] + launched(from_exec(None, FILL.format(number))["make"]())[0]

    interval, limit = sys.getswitchinterval(), sys.getrecursionlimit()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(6) as pool:
            results = list(pool.map(work, range(60)))
    finally:
        sys.setswitchinterval(interval)
    assert results == [85 * number if number % 5 else "out-of-bounds" for number in range(60)]
    assert sys.getrecursionlimit() == limit
