"""Compiles CUDA C++ with the clang inside the `ziglang` wheel."""

import functools
import importlib.util
import json
import os
import re
import shlex
import subprocess
import sys
import time
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from simt import files
from simt.cpp import cache, escapes, left_out, notes, system, typos
from simt.errors import CompileError, SimtError

INCLUDE = Path(__file__).with_name("include")

_CUDA = (
    *("-x", "cuda", "--cuda-gpu-arch=sm_90", "-nocudainc", "-nocudalib", "--cuda-path=none", "-std=c++17"),
    *("-D__CUDACC__", "-D__NVCC__", "-D__CUDACC_VER_MAJOR__=13", "-D__CUDACC_VER_MINOR__=0"),
    *("-include", str(INCLUDE / "cuda_runtime.h")),
)
# nvcc and g++ only warn of these.
_LENIENT = (
    *("-Wno-c++11-narrowing", "-Wno-register", "-Wno-reserved-user-defined-literal", "-Wno-non-pod-varargs"),
    "-Wno-error=parentheses",
)
# An optimiser would hide races and fold unset values away. Products are fused later, in our own IR, as nvcc would.
_DEVICE = (
    *("--cuda-device-only", "--cuda-feature=+ptx80", "-S", "-emit-llvm", "-g", "-O0", "-ffp-contract=off"),
    *("-Xclang", "-disable-O0-optnone", "-fno-discard-value-names", "-Xclang", "-debug-info-kind=standalone"),
    # nvcc lets a function end without returning its value. Here that value is unset.
    *("-Xclang", "-disable-llvm-passes", "-fno-strict-return"),
)
# On every host a product rounds before it is added, and integers wrap, as they do under nvcc on x86-64.
# Without a version, launches use a retired API.
_HOST = (
    "-c",
    "-fPIC",
    "-gline-tables-only",
    "-gdwarf-4",
    "-ffp-contract=off",
    "-fwrapv",
    "-Wunused-variable",
    "-Wunused-but-set-variable",
)
_HOST_OF_CUDA = ("--cuda-host-only", "--no-offload-new-driver", "-Xclang", "-target-sdk-version=12.0")


class Product(NamedTuple):
    """What clang made, the files that it read but for its own, and what it printed."""

    path: Path
    inputs: list[str]
    warnings: str


def device_ir(path: str | os.PathLike[str], options: Sequence[str] = ()) -> str:
    """The device side of a .cu file as LLVM IR: unoptimised, with debug information. `options` are clang's."""
    made = compile_file(Path(path), [*_CUDA, *options, *typos.FLAGS, *_DEVICE], ".ll")
    return made.path.read_text("utf-8") + typos.comments(diagnostics(made.warnings))


def host_object(source: Path, options: Sequence[str], unit: str | None = None) -> Product:
    """A C or C++ file, or the host side of a .cu file, whose kernels then register under the name `unit`."""
    if unit is None:
        return compile_file(source, [*([] if source.suffix == ".c" else ["-std=c++17"]), *options, *_HOST], ".o")
    label = ["-Xclang", "-fcuda-include-gpubinary", "-Xclang", str(save_text(unit, "unit"))]
    return compile_file(source, [*_CUDA, *options, *_HOST, *_HOST_OF_CUDA, *label], ".o")


def save_text(text: str, name: str = "kernels.cu") -> Path:
    """A file that holds `text`, to compile. Errors call it `name`, and it includes from the current folder."""
    content = text.encode(errors="surrogateescape")
    path = cache.folder() / f"text-{cache.digest(content)}" / name
    cache.has(path.parent)  # It is in use.
    files.write_new(path, content)
    return path


def is_saved_text(path: str | os.PathLike[str]) -> bool:
    return Path(path).is_relative_to(cache.folder())


@functools.cache
def zig() -> Path:
    if sys.platform == "emscripten":
        raise SimtError("CUDA C++ needs simt installed on a computer: a browser cannot run its compiler.")
    package = importlib.util.find_spec("ziglang")
    if package is None or package.origin is None:
        raise SimtError('CUDA C++ needs a compiler. In the folder that simt came from, run: pip install ".[cpp]"')
    return Path(package.origin).with_name("zig")


def is_library(path: str | os.PathLike[str]) -> bool:
    """Whether a file is one of our headers or the compiler's, and so not the user's."""
    return any(Path(path).is_relative_to(root) for root in (INCLUDE.parent, zig().parent))


def run_zig(*words: str | Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        [zig(), *words], stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8", errors="replace"
    )


@functools.cache
def identity() -> str:
    """Changes when the compiler does."""
    return cache.digest(zig(), zig().with_name("__init__.py").stat().st_mtime_ns, system.TARGET)


@functools.cache
def _system_flags() -> list[str]:
    """`zig c++` refuses CUDA, and `zig clang` knows no include paths: borrow the first's for the second."""
    saved = cache.folder() / f"{identity()}.flags"
    if not saved.exists():
        empty = save_text("", "empty.cpp")  # For macOS even a dry run writes its output, by default where the user is.
        plan = run_zig("c++", "-target", system.TARGET, "-###", "-c", empty, "-o", empty.with_suffix(".o")).stderr
        words = shlex.split(next(line for line in plan.splitlines() if "-cc1" in line))
        flags = ["-nostdinc", f"--target={words[words.index('-triple') + 1]}"]
        for flag, value in pairwise(words):
            if flag in ("-isystem", "-D"):
                flags += [flag, os.path.abspath(value) if flag == "-isystem" else value]
        files.write(saved, json.dumps(flags))
    return ["-isystem", str(INCLUDE), *json.loads(saved.read_bytes())]


def compile_file(source: Path, flags: Sequence[str], suffix: str) -> Product:
    """clang's output for `source`, made again only if the flags, the file or one that it includes has changed."""
    if not source.is_file() or not os.access(source, os.R_OK):
        raise SimtError(f"can't open file {str(source)!r}: it does not exist or cannot be read")
    is_text = is_saved_text(source)
    command = ["clang", *_system_flags(), *_LENIENT, *flags, *(["-iquote", "."] if is_text else []), str(source)]
    folder = None if is_library(source) else os.getcwd()  # Our own files are the same from anywhere.
    recipe = cache.digest(identity(), folder, command, os.environ.get("CPATH"), source.read_bytes())
    record = cache.folder() / f"{recipe}.json"
    if cache.has(record):
        name, inputs, warnings = json.loads(record.read_bytes())
        if name == _name_of(recipe, inputs, command) + suffix and cache.has(known := cache.folder() / name):
            return Product(known, inputs, warnings)
    with cache.workshop() as scratch:
        started = time.time()
        outputs: list[str | Path] = ["-MD", "-MT", "output", "-MF", scratch / "inputs", "-o", scratch / "output"]
        done = run_zig(*command, *outputs)
        if done.returncode and (mended := escapes.remapping(done.stderr, source, scratch)):
            done = run_zig(*command, *mended, *outputs)
        if done.returncode:
            text = _errors_only(done.stderr)
            raise CompileError(left_out.explained(text.replace(f"{source.parent}{os.sep}", "") if is_text else text))
        inputs = _read_inputs(scratch / "inputs")
        name = _name_of(recipe, inputs, command)
        if any(started < os.path.getmtime(path) <= time.time() for path in inputs):
            name = cache.digest(scratch)  # What was saved meanwhile may not be what clang read: never use this again.
        files.write(record, json.dumps([name + suffix, inputs, done.stderr]))
        return Product((scratch / "output").replace(cache.folder() / (name + suffix)), inputs, done.stderr)


def _name_of(recipe: str, inputs: list[str], command: list[str]) -> str:
    """Covers each input's contents, and the places where a new file of the same name would be found in its stead."""
    paths = [Path(path) for path in inputs]
    theirs = [path for path in paths if not is_library(path)]
    folders = {path.parent for path in theirs} | {Path(word[2:]) for word in command if word.startswith("-I")}
    rivals = [(folder / path.name).exists() for folder in sorted(folders) for path in theirs]
    return cache.digest(recipe, rivals, *(path.read_bytes() if path.is_file() else None for path in paths))


def diagnostics(text: str) -> list[str]:
    """clang's output, cut into its errors and warnings, each with its notes."""
    starts = r"^(?:In file included from .*\n)*(?:\S.*: )(?:warning|(?:fatal )?error): "
    body = re.sub(r"(?m)^\d+ (warning|error)s? .*generated.*\n?", "", text)
    cuts = [match.start() for match in re.finditer(starts, body, re.MULTILINE)]
    return [body[start:end].rstrip() for start, end in pairwise([*cuts, len(body)])]


def _errors_only(text: str) -> str:
    errors = [each for each in diagnostics(text) if re.search(r"(?m)^\S.*error: ", each)]
    return "\n".join(notes.shortened(each, is_library) for each in errors) or text.rstrip()


def _read_inputs(makefile: Path) -> list[str]:
    """The files that clang read, but for its own."""
    words = re.findall(r"(?:\\[ #]|\S)+", os.fsdecode(makefile.read_bytes()))[1:]
    paths = [re.sub(r"\\([ #])|\$(\$)", r"\1\2", word) for word in words if word != "\\"]
    return [path for path in paths if not Path(path).is_relative_to(zig().parent)]
