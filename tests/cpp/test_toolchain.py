"""Compiling, the cache, `simt nvcc`, and what `simt run` and `simt trace` make of a program."""

import importlib.util
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from simt.cli import main
from simt.cpp import cache, left_out, nvcc, toolchain
from simt.errors import CompileError, SimtError

HERE = Path(__file__).parent
SIMT = [sys.executable, "-m", "simt"]


def simt(*words):
    return subprocess.run([*SIMT, *map(str, words)], capture_output=True, encoding="utf-8")


@pytest.fixture(autouse=True)
def importable_anywhere(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(HERE.parents[1]))


def test_without_the_extra_the_error_gives_the_command(monkeypatch):
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    with pytest.raises(SimtError, match=r'pip install "\.\[cpp\]"'):
        toolchain.zig.__wrapped__()


def test_a_file_is_compiled_again_only_when_what_it_reads_changes(write, monkeypatch):
    source = write("mes données/é $1.c", '#include "size #.h"\nint size = SIZE;')
    write("inc/size #.h", "#define SIZE 1")
    first = toolchain.host_object(source, ["-Iinc"]).path
    with monkeypatch.context() as patch:
        patch.setattr(toolchain, "run_zig", None)
        assert toolchain.host_object(source, ["-Iinc"]).path == first
    write("inc/size #.h", "#define SIZE 2")
    edited = toolchain.host_object(source, ["-Iinc"]).path
    write("mes données/size #.h", "#define SIZE 3")
    shadowed = toolchain.host_object(source, ["-Iinc"]).path
    assert len({path.read_bytes() for path in (first, edited, shadowed)}) == 3


def test_the_cache_drops_only_its_own_old_entries(tmp_path, monkeypatch):
    monkeypatch.setenv("SIMT_CACHE", str(tmp_path))
    old, used, theirs = (tmp_path / name for name in (f"{'a' * 32}.o", f"{'b' * 32}.o", "notes.o"))
    old_text, used_text = (toolchain.save_text(text).parent for text in ("int old;", "int used;"))
    for path in (old, used, theirs):
        path.touch()
    for path in (old, used, theirs, old_text, used_text):
        os.utime(path, (0, 0))
    assert cache.has(used)
    toolchain.save_text("int used;")
    with cache.workshop() as scratch:
        assert set(tmp_path.iterdir()) == {used, theirs, used_text, scratch, tmp_path / "trimmed"}


def test_a_cache_that_cannot_be_made_is_named(write, monkeypatch):
    monkeypatch.setenv("SIMT_CACHE", str(write("a file", "")))
    with pytest.raises(SimtError, match="Set SIMT_CACHE"):
        cache.folder()


def test_a_compile_error_is_clangs_without_the_warnings(write):
    source = write("bad.cu", "int main() {\n  cudaFree(0);\n  return missing;\n}")
    with pytest.raises(CompileError, match=r"^bad.cu:3:10: error: use of undeclared identifier 'missing'\n.*\n.*\^~*$"):
        toolchain.device_ir(source)


@pytest.mark.parametrize(
    ("error", "part"),
    [
        ("fatal error: 'thrust/sort.h' file not found", "Thrust"),
        ("fatal error: 'cub/cub.cuh' file not found", "CUB"),
        ("fatal error: 'cublas_v2.h' file not found", "cuBLAS"),
        ("fatal error: 'curand_kernel.h' file not found", "cuRAND"),
        ("error: unknown type name 'cudaTextureObject_t'", "textures"),
        ("error: use of undeclared identifier 'cudaStreamBeginCapture'", "graphs"),
        ("error: unknown type name 'CUdevice'", "the driver API"),
        ("error: use of undeclared identifier 'cudaLaunchCooperativeKernelMultiDevice'", "several GPUs"),
    ],
)
def test_what_is_left_out_is_named(error, part):
    assert f"simt leaves out {part}" in left_out.explained(error)


@pytest.mark.parametrize("name", ["cube", "cudaMaloc", "text", "surface_area", "texture", "nppx", "CUR"])
def test_a_slip_of_the_users_is_not_taken_for_it(name):
    error = f"error: use of undeclared identifier '{name}'"
    assert left_out.explained(error) == error


@pytest.mark.slow
def test_a_launch_from_a_kernel_is_named(write):
    source = write("nested.cu", "__global__ void inner() {}\n__global__ void outer() { inner<<<1, 1>>>(); }")
    with pytest.raises(CompileError, match="simt leaves out dynamic parallelism"):
        toolchain.device_ir(source)


def test_nvccs_flags_in_each_spelling(write):
    write("cuda/cuda_runtime.h", "")
    command = nvcc.parse(
        [
            *("-O3", "-g", "-G", "-lineinfo", "-m64", "--std", "c++14", "-I", "a", "-Ib,cuda", "--include-path=c"),
            *("-DA=1", "-D", "B,C", "-DF(x,y)=x", "-Xcompiler", "-Wall,-fPIC -DH", "-ccbin", "g++", "-lcudart", "-lm"),
            *("-gencode", "arch=compute_70,code=sm_70", "-gencode=arch=compute_100,code=sm_100", "-arch=native"),
            *("--ptxas-options=-v", "-use_fast_math", "-dc", "x.cu", "-o", "x.o"),
        ]
    )
    assert command.options == ["-std=c++17", "-Ia", "-Ib", "-Ic", "-DA=1", "-DB", "-DC", "-DF(x,y)=x", "-DH"]
    assert (command.host_options, command.link_options) == (["-O3"], ["-lm"])
    assert (command.step, command.relocatable, command.inputs) == ("compile", True, [Path("x.cu")])
    assert command.device_options[-1] == "-D__CUDA_ARCH__=700"
    assert "use_fast_math" in command.warnings[0]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("a.cu --frobnicate", "does not know the option --frobnicate"),
        ("a.cu -ptx", "leaves out -ptx"),
        ("a.cu -o", "-o needs a value"),
        ("b.cu", "can't open file 'b.cu'"),
        ("a.cu -o a.cu", "will not replace it"),
        ("-O2", "needs a file"),
        ("-x fortran a.cu", "-x takes c, c++ or cu"),
        ("-optf absent", "can't read the options file 'absent'"),
        ("-optf quote", "No closing quotation"),
        ("-optf loop", "'loop' names itself"),
    ],
)
def test_bad_command_lines(write, capsys, words, message):
    source = write("a.cu", "int main() {}")
    write("quote", "-D'A")
    write("loop", "-optf loop")
    assert main(["nvcc", *words.split()]) == 1
    assert message in capsys.readouterr().err
    assert source.read_text() == "int main() {}"


@pytest.mark.parametrize(
    ("words", "text"), [("-x c a.inc", "int class;"), ("-x c++ a.c", "class A {};"), ("-x c++ a.cu", "int threadIdx;")]
)
def test_x_names_the_language_whatever_the_suffix(write, words, text):
    write(words.split()[-1], text)
    assert main(["nvcc", "-c", *words.split()]) == 0


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("make"), reason="needs make")
def test_a_makefile_builds_a_program_that_runs_on_the_simulator(write):
    write("shared.h", "extern __device__ int scale; __device__ int scaled(int); void report(int);")
    write(
        "scale.cu",
        """
        #include "shared.h"
        __device__ int scale;
        __device__ int scaled(int x) { return scale * x; }
        static __global__ void k(int *out) { *out += 100; }
        void add_hundred(int *out) { k<<<1, 1>>>(out); }
        """,
    )
    write(
        "report.cpp", '#include <cuda_runtime.h>\n#include <iostream>\nvoid report(int x) { std::cout << x << "\\n"; }'
    )
    write(
        "main.cu",
        """
        #include "shared.h"
        void add_hundred(int *out);
        static __global__ void k(int *out) { *out = scaled(FACTOR + threadIdx.x); }
        int main(int count, char **) {
          int *out, three = 3;
          cudaMallocManaged(&out, 4);
          cudaMemcpyToSymbol(scale, &three, 4);
          k<<<1, count>>>(out);
          add_hundred(out);
          cudaDeviceSynchronize();
          report(*out);
        }
        """,
    )
    write(
        "Makefile",
        "prog: main.o report.o libscale.a\n\t$(NVCC) -arch=sm_80 main.o report.o -L. -lscale -lcudart -o $@\n"
        "libscale.a: scale.o\n\t$(NVCC) -lib $< -o $@\n"
        "%.o: %.cu\n\t$(NVCC) -O2 -std=c++17 -rdc=true -DFACTOR=7 -Xcompiler -Wall -MMD -c $< -o $@\n"
        "%.o: %.cpp\n\t$(NVCC) -c $<\n",
    )
    subprocess.run(["make", f"NVCC='{sys.executable}' -m simt nvcc"], check=True)
    assert Path("main.d").read_text().startswith("main.o: main.cu shared.h")
    assert subprocess.run(["./prog"], capture_output=True, text=True).stdout == "121\n"
    racing = subprocess.run(["./prog", "--json"], capture_output=True, text=True)
    assert racing.returncode == 1 and "race" in racing.stderr and "main.cu:3" in racing.stderr
    assert json.loads(simt("run", "--json", "--seed", 1, "prog", "two").stdout)["findings"][0]["kind"] == "race"


@pytest.mark.slow
def test_a_file_as_an_editor_on_windows_saves_it(write):
    lines = [
        "\ufeff#include <cstdio>",
        "int main() { int *d; cudaMalloc(&d, 4); /* é */ cudaFree(d + 1);",
        '\tprintf("no newline"); }',
    ]
    source = write("mes données/été 1.CU", "\r\n".join(lines))
    ran = simt("run", "--json", source)
    printed, report = ran.stdout.splitlines()
    (site,) = json.loads(report)["findings"][0]["sites"]
    assert (ran.returncode, printed, site["file"]) == (1, "no newline", str(source))
    assert site["source"][site["start"] : site["end"]] == "cudaFree(d + 1)"


@pytest.mark.slow
def test_cpp20_needs_no_flag_and_definitions_pass(write):
    source = write(
        "new.cu", "template <class T> concept Any = true;\nint f(Any auto x) { return x; }\nint main() { return f(N); }"
    )
    assert simt("run", "-D", "N=4", source).returncode == 4
    assert "unknown type name 'concept'" in simt("run", "-DN=4", "-std=c++17", source).stderr


@pytest.mark.slow
def test_threads_have_their_own_last_errors(write):
    source = write(
        "threads.cu",
        """
        #include <iostream>
        #include <thread>
        #include <vector>
        __global__ void set(int *cell, int value) { *cell = value; }
        int main() {
          int *cells, codes[4];
          cudaMallocManaged(&cells, 16);
          std::vector<std::thread> threads;
          for (int i = 0; i < 4; i++)
            threads.emplace_back([&, i] {
              set<<<1, i % 2, 0, cudaStreamPerThread>>>(cells + i, i);
              cudaStreamSynchronize(cudaStreamPerThread);
              codes[i] = cudaGetLastError() + 10 * cells[i];
            });
          for (int i = 0; i < 4; i++) threads[i].join(), std::cout << codes[i] << ' ';
        }
        """,
    )
    assert simt("run", source).stdout == "1 10 1 30 "


@pytest.mark.slow
def test_two_first_runs_at_once_share_a_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("SIMT_CACHE", str(tmp_path / "simt é"))
    monkeypatch.setenv("ZIG_GLOBAL_CACHE_DIR", str(tmp_path / "zig é"))
    source = HERE / "programs/symbols.cu"
    runs = [subprocess.Popen([*SIMT, "run", source], stdout=-1, stderr=-1, text=True) for _ in range(2)]
    for run in runs:
        out, err = run.communicate()
        assert out == source.with_suffix(".txt").read_text()
        assert "building the C++ library" in err


@pytest.mark.slow
def test_trace_takes_a_program(tmp_path):
    ran = simt("trace", HERE / "programs/next_row.cu", "-o", tmp_path / "run.html")
    assert ran.returncode == 1 and "out-of-bounds" in ran.stderr
    assert "simt-viewer" in (tmp_path / "run.html").read_text("utf-8")
    assert "line 8: o[0] = x * b + c;" in simt("trace", HERE / "programs/fused.cu").stdout


@pytest.mark.slow
@pytest.mark.parametrize("target", ["aarch64-linux-gnu", "aarch64-macos", "x86_64-macos", "x86_64-windows-gnu"])
def test_the_layer_compiles_for_other_systems(tmp_path, target):
    layer = toolchain.INCLUDE.with_name("layer") / "layer.cpp"
    words = ["c++", "-target", target, "-std=c++17", '-DSIMT_PYTHON=""', f"-I{toolchain.INCLUDE}", "-c", layer]
    done = toolchain.run_zig(*words, "-o", tmp_path / "layer.o")
    assert done.returncode == 0, done.stderr


def test_a_first_run_for_macos_leaves_the_users_folder_alone(tmp_path, monkeypatch):
    (folder := tmp_path / "work").mkdir()
    monkeypatch.chdir(folder)
    monkeypatch.setenv("SIMT_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(toolchain.system, "TARGET", "aarch64-macos")
    monkeypatch.setattr(toolchain, "identity", lambda: "macos")
    assert "-nostdinc" in toolchain._system_flags.__wrapped__()
    assert not list(folder.iterdir())
