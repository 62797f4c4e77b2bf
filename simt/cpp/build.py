"""Builds whole programs. An object file or a program is the host's own kind, with its units attached at the end."""

import json
import os
import re
import subprocess
import sys
import zlib
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path
from typing import NamedTuple

from simt import files
from simt.cpp import cache, left_out, system, toolchain
from simt.cpp.nvcc import Command
from simt.errors import CompileError, SimtError

_LAYER = Path(__file__).with_name("layer") / "layer.cpp"
_MARK = b"\0simt units\0"
_IGNORED = re.compile(
    r"^(.+):(\d+):(\d+): warning: (?:ignoring return value of type 'cudaError\w*'"
    r"|unused variable '(\w+)'|variable '(\w+)' set but not used)",
    re.MULTILINE,
)
_QUIET_SECONDS = 1.5


class Unit(NamedTuple):
    """What the simulator must know of one source file."""

    name: str
    ir: str  # Empty for plain C and C++.
    folder: str  # Where it was compiled.
    dropped: list[list]  # File, line and column of each call whose cudaError_t goes nowhere.
    unused: list[list]  # File, line and name of each variable that nothing reads.
    per_thread_stream: bool
    may_not_block: bool  # Whether it can create a stream that the default one does not wait for.


class Object(NamedTuple):
    unit: Unit
    host: toolchain.Product

    def to_bytes(self) -> bytes:
        return self.host.path.read_bytes() + attachment([self.unit])

    @property
    def warnings(self) -> list[str]:
        return [each for each in toolchain.diagnostics(self.host.warnings) if not _IGNORED.search(each)]


def compile_unit(source: Path, command: Command, language: str = "cu") -> Object:
    """Compiles both sides at once. The language is as for -x."""
    cuda = language == "cu"
    options = [option for option in command.options if language != "c" or not option.startswith("-std=")]
    # Device code is always linked by name. The host needs the flag to share the names of device variables.
    host_options = [*options, *command.host_options, *(["-fgpu-rdc"] if command.relocatable and cuda else [])]
    host_options += [] if cuda else ["-x", language, *(["-std=gnu17"] if language == "c" else [])]
    name = cache.digest(source.absolute(), host_options)
    with ThreadPoolExecutor() as pool:
        host_side = pool.submit(toolchain.host_object, source, host_options, name if cuda else None)
        ir = toolchain.device_ir(source, [*options, *command.device_options]) if cuda else ""
        host = host_side.result()
    dropped, unused = [], []
    for file, line, column, never_used, only_set in _IGNORED.findall(host.warnings):
        if variable := never_used or only_set:
            unused.append([os.path.abspath(file), int(line), variable])
        else:
            dropped.append([os.path.abspath(file), int(line), int(column)])
    per_thread = "-DCUDA_API_PER_THREAD_DEFAULT_STREAM" in options
    may_not_block = b"cudaStreamCreateWith" in host.path.read_bytes()
    return Object(Unit(name, ir, os.getcwd(), dropped, unused, per_thread, may_not_block), host)


def attachment(units: Sequence[Unit]) -> bytes:
    return _MARK + zlib.compress(json.dumps([_protocol(), units]).encode(), 1)


def attached_units(content: bytes) -> list[Unit] | None:
    """Those of an object file, a program or every member of a library. None if `simt nvcc` did not make it."""
    try:
        parts = [json.loads(zlib.decompressobj().decompress(part)) for part in content.split(_MARK)[1:]]
    except (zlib.error, ValueError):
        raise SimtError("A file that `simt nvcc` made is cut short or damaged. Build it again.") from None
    if any(part[0] != _protocol() for part in parts):
        raise SimtError("Another version of simt built this. Build it again, object files and all.")
    return [Unit(*fields) for _, units in parts for fields in units] if parts else None


def _protocol() -> str:
    """Changes with the way in which a program and the simulator talk."""
    sources = (_LAYER, toolchain.INCLUDE / "simt" / "calls.def", toolchain.INCLUDE / "driver_types.h")
    return cache.digest(Unit._fields, *(path.read_bytes() for path in sources))


def link(inputs: Sequence[Path], options: Sequence[str], program: Path) -> None:
    _run_linker(
        [*(path.absolute() for path in inputs), *_relocatable_registrars(inputs), *options, _layer(), "-o", program]
    )


def cached_program(main: Object) -> Path:
    program = cache.folder() / f"{cache.digest(main.host.path, _layer())}.exe"
    if not cache.has(program):
        with cache.workshop() as scratch:
            link([main.host.path], [], scratch / program.name)
            (scratch / program.name).replace(program)
    return program


def prepare_libraries() -> None:
    """Builds them now, if this is their first use, so that a link under a time limit need not."""
    if not _marker("C++").exists():
        source = toolchain.save_text("int main() { delete new int; }", "first.cpp")
        with cache.workshop() as scratch:
            link([toolchain.host_object(source, []).path], [], scratch / "first.exe")


def _layer() -> Path:
    python = "".join(f"\\{byte:03o}" for byte in os.fsencode(sys.executable))
    flags = [
        "-std=c++17",
        "-c",
        "-O1",
        "-fPIC",
        "-w",
        "-fno-exceptions",
        "-funwind-tables",
        f'-DSIMT_PYTHON="{python}"',
    ]
    return toolchain.compile_file(_LAYER, flags, ".o").path


def _relocatable_registrars(inputs: Sequence[Path]) -> list[Path]:
    """Under -rdc each file calls a function with a name of its own, which NVIDIA's device linker would define."""
    names = {name for path in inputs for name in re.findall(rb"__cudaRegisterLinkedBinary\w+", path.read_bytes())}
    lines = [
        f"void {name.decode()}(void *a, void *b) {{ __simt_register_relocatable(a, b); }}" for name in sorted(names)
    ]
    text = "\n".join(["void __simt_register_relocatable(void *, void *);", *lines])
    return [toolchain.host_object(toolchain.save_text(text, "registrars.c"), []).path] if names else []


def _run_linker(words: Sequence[str | Path]) -> None:
    """zig builds each library at its first use, under locks of its own. libc++ is slow, and many need none of it."""
    needs_cpp = _marker("C++").exists() or (done := _link_with("C", ["cc", "-lunwind", *words])).returncode
    if needs_cpp and (done := _link_with("C++", ["c++", *words])).returncode:
        if re.search(r"undefined symbol: _?(main|WinMain)\b", done.stderr):
            raise CompileError("The program has no main function. To launch its kernels from Python, use simt.cpp().")
        raise CompileError(left_out.explained(done.stderr.rstrip()))


def _marker(library: str) -> Path:
    return cache.folder() / f"{toolchain.identity()}.{library}"


def _link_with(library: str, words: Sequence[str | Path]) -> subprocess.CompletedProcess[str]:
    with ThreadPoolExecutor() as pool:
        linking = pool.submit(toolchain.run_zig, *words, "-target", system.TARGET, "-fno-sanitize=undefined")
        if not _marker(library).exists() and not wait([linking], _QUIET_SECONDS).done:
            from tqdm.auto import tqdm  # Slow to import.

            takes = "about a minute" if library == "C++" else "a few seconds"
            print(f"simt: building the {library} library. It takes {takes}, once.", file=sys.stderr, flush=True)
            with tqdm(bar_format="{elapsed}", leave=False, disable=None) as clock:
                while not wait([linking], 1).done:
                    clock.refresh()
    files.write_new(_marker(library), "")
    return linking.result()
