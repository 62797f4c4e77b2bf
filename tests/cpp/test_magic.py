"""%%cuda cells."""

import numpy as np
import pytest
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from simt.errors import ArgumentError, CompileError
from simt.reports.findings import KernelFault


@pytest.fixture
def shell(tmp_path):
    shell = InteractiveShell(config=Config(HistoryManager={"enabled": False}), ipython_dir=str(tmp_path))
    shell.run_line_magic("load_ext", "simt")
    return shell


def run(shell, cell):
    shell.run_cell(cell, store_history=True).raise_error()


def test_a_cell_defines_its_kernels_and_templates(shell):
    shell.push({"step": 3, "total": "mine"})
    run(
        shell,
        """%%cuda file -DSTEP={step}
// int main() { is only a comment.
__device__ int total;
__global__ void add(int *out) { out[threadIdx.x] += STEP; atomicAdd(&total, 1); }
template <typename T, int N>
__global__ void __launch_bounds__((N + 1) * 32) scale(T *out) { out[threadIdx.x] *= N; }
""",
    )
    names, out = shell.user_ns, np.arange(4, dtype=np.int32)
    names["add"][1, 4](out)
    names["scale"]["int, 2"][1, 4](out)
    assert out.tolist() == [6, 8, 10, 12]
    assert names["total"] == "mine" and names["file"].total.window() == 4
    with pytest.raises(ArgumentError, match="scale is a template"):
        names["scale"][1, 4]


def test_reports_count_lines_as_the_notebook_does(shell):
    run(shell, "pass")
    run(shell, "%%cuda\n__global__ void k(int *out) {\n  out[threadIdx.x] = 1;\n}")
    with pytest.raises(KernelFault, match=r"Cell In\[2\]:3"):
        shell.user_ns["k"][1, 5](np.zeros(4, np.int32))
    with pytest.raises(CompileError, match=r"Cell In\[3\]:2:\d+: error"):
        run(shell, "%%cuda\n__global__ void k() { missing = 1; }")


@pytest.mark.parametrize(
    ("line", "body", "complaint"),
    [
        ("my.cu", "int x;", "is neither"),
        ("-DX='a", "int x;", "No closing quotation"),
        ("-- 3", "int x;", "this cell has none"),
        ("name", "int main() {}", "defines no module"),
    ],
)
def test_a_bad_first_line_is_explained(shell, line, body, complaint):
    with pytest.raises(ArgumentError, match=complaint):
        run(shell, f"%%cuda {line}\n{body}")


@pytest.mark.slow
def test_a_cell_with_main_runs(shell, capsys):
    program = """
#include <cstdio>
__managed__ int cells[4];
__global__ void k() { cells[threadIdx.x] = BASE + threadIdx.x; }
int main(int count, char **words) {
  k<<<1, atoi(words[1])>>>();
  cudaDeviceSynchronize();
  printf("%d\\n", cells[3]);
  return count - 2;
}"""
    run(shell, f"%%cuda -DBASE=10 -- 4{program}")
    assert capsys.readouterr().out == "13\n"
    with pytest.raises(KernelFault, match=r"\n  cell\.cu:4"):
        run(shell, f"%%cuda -DBASE=10 -- 5{program}")
    with pytest.raises(Exception, match="status 1"):
        run(shell, f"%%cuda -DBASE=10 -- 4 more{program}")


def test_lines_above_the_magic_count(shell):
    with pytest.raises(CompileError, match=r":4:\d+: error"):
        run(shell, "\n%%time\n%%cuda\n__global__ void k() { nothing; }\n")


@pytest.mark.parametrize("main", ["", "int main() { k<<<1, 1>>>(0); }"])
def test_advice_is_printed_once(shell, capsys, main):
    run(shell, f"%%cuda\n__global__ void k(int n) {{ n == 1; }}\n{main}")
    assert capsys.readouterr().err.count("advice: likely-typo") == 1
