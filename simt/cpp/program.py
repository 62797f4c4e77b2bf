"""Runs a whole CUDA C++ program, `main` and all, on the simulator."""

import os
import re
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from pathlib import Path

from simt.cpp import build, nvcc, toolchain
from simt.errors import CompileError, SimtError


def run(
    path: str | os.PathLike[str], args: Sequence[str] = (), options: Sequence[str] = (), relay: bool = False
) -> int:
    """Returns the exit status of a .cu file, or of a program from `simt nvcc`. Raises KernelFault for its faults.

    `options` are nvcc's. The program writes to sys.stdout and sys.stderr if they are not the process's own, or with
    `relay`, and then a report of faults starts on a line of its own.
    """
    path = Path(path)
    content = path.read_bytes() if path.is_file() else b""
    if (units := build.attached_units(content)) is not None:
        program, name = path, path
    elif b"\0\0\0" in content:
        raise SimtError(
            f"{path} is neither source nor a program as `simt nvcc` made it. Build it again, and do not strip it."
        )
    else:
        with ThreadPoolExecutor() as pool:
            building = pool.submit(_build, path, nvcc.parse(options))
            import_module("simt.cpp.host.session")  # Meanwhile.
            if error := building.exception():
                raise error.with_traceback(None) if isinstance(error, SimtError) else error
            (program, units), name = building.result(), path.with_suffix("")
    from simt.cpp.host.session import Session

    session = Session(program, [str(name), *args], units, relay or sys.stdout is not sys.__stdout__)
    try:
        return session.run()
    except BaseException:
        if session.process.ends_mid_line:
            print()
        raise


def _build(source: Path, command: nvcc.Command) -> tuple[Path, list[build.Unit]]:
    try:
        main = build.compile_unit(source, command)
    except CompileError as error:
        is_missing = re.search(r"file not found|^simt leaves out", error.message, re.MULTILINE)
        if is_missing or any(option.startswith("-std=") for option in command.options):
            raise
        # Nothing said which standard the file is in, so it is the one under which it has the fewest errors.
        command.options.append("-std=c++20")
        try:
            main = build.compile_unit(source, command)
        except CompileError as newer:
            raise min(error, newer, key=lambda each: len(toolchain.diagnostics(each.message))) from None
    return build.cached_program(main), [main.unit]
