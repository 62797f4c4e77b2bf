"""Calls a host function in CUDA C++. It gets the `main` of simt/caller.h, which runs all the cases in one process."""

import io
import re
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, redirect_stdout
from enum import IntEnum
from functools import cached_property
from pathlib import Path

import numpy as np

from simt.course.catalog import Entry
from simt.course.cpp import code
from simt.course.host.functions import MOST_STEPS, OUT_OF_STEPS, HostFunction
from simt.course.host.runs import Run, Values
from simt.course.launches import Namespace
from simt.cpp import build, nvcc, toolchain
from simt.cpp.host.session import Session
from simt.errors import CompileError, GpuError, SimtError
from simt.runtime.digests import digest

MARGIN = 4096  # Bytes on each side of an array, to show a write that misses it.
_MARGIN_BYTES = b"\xa5" * MARGIN
_END_OF_CASE = "\x1e"
_CALLER = toolchain.INCLUDE / "simt" / "caller.h"
# clang then calls caller.h at each basic block of host code.
_COUNTED = [word for flag in ("type=3", "trace-pc", "no-prune") for word in ("-Xclang", f"-fsanitize-coverage-{flag}")]
_TYPES = {"float32": "float", "int32": "int"}


class Memory(IntEnum):
    ORDINARY, PINNED, DEVICE = range(3)


class Progress(IntEnum):
    CALLING, RETURNED, ENDLESS = range(3)


class CppFunction(HostFunction):
    """Its text is that of the file or the cell that holds the puzzle's kernel."""

    def __init__(self, entry: Entry, namespace: Namespace) -> None:
        super().__init__(entry)
        file = namespace[entry.kernel_name].module.file
        self._text, self._options = file._text.decode(errors="surrogateescape"), file._nvcc_options
        self._origin, self._name = file._name, Path(file._name).name

    def _arguments(self, values: Values) -> dict[str, np.ndarray]:
        given = values | self.entry.host_extents(values)
        return {name: np.asarray(value, np.int32 if isinstance(value, int) else None) for name, value in given.items()}

    @cached_property
    def _parameters(self) -> dict[str, str]:
        """The type of each, by name."""
        example = self.entry.puzzle.example
        return {
            name: f"{'const ' * (name in example.inputs)}{_TYPES[value.dtype.name]} {'*' * bool(value.ndim)}"
            for name, value in self._arguments(example.fresh_values()).items()
        }

    def source(self) -> Path:
        types = self._parameters.values()
        args = [f"({each})args[{at}]" if "*" in each else f"*({each}*)args[{at}]" for at, each in enumerate(types)]
        settings = {
            "CALL(args)": f"{self.host.function}({', '.join(args)})",
            "ARGUMENTS": len(args),
            "MARGIN": MARGIN,
            "MOST_STEPS": MOST_STEPS,
        }
        ending = "".join(f"#define SIMT_CALLER_{name} {value}\n" for name, value in settings.items())
        return toolchain.save_text(f'{self._text}\n\n{ending}#include "{_CALLER.as_posix()}"\n', self._name)

    def built(self) -> tuple[Path, build.Unit]:
        command = nvcc.parse(self._options)
        command.host_options += [*_COUNTED, "-DSIMT_CALLER_WATCHED"]
        try:
            main = build.compile_unit(self.source(), command)
        except CompileError as error:
            if _CALLER.name not in error.message:
                raise
            cause = re.findall(r"error: (.*)", error.message)[0]
            parameters = ", ".join(f"{kind}{name}" for name, kind in self._parameters.items())
            wanted = f"void {self.host.function}({parameters})"
            raise SimtError(
                f"The grader cannot call your function: {cause}.\nIt needs `{wanted}`, and no `main`."
            ) from None
        return build.cached_program(main), main.unit

    def simulate(self, cases: Sequence[Values]) -> list[Run]:
        program, unit = self.built()
        runs = [Run(values, self.entry.puzzle.step_limit) for values in cases]
        with self._files(cases) as files, redirect_stdout(io.StringIO()) as printed:
            watcher = _Watcher(runs)
            runs = watcher.follow(Session(program, [self._name, *files], [unit], True, watcher.told))
            for run, strayed in zip(runs, self._read_back(cases, files[1]), strict=False):
                run.error = run.error or strayed
        for run, text in zip(runs, printed.getvalue().split(_END_OF_CASE), strict=False):
            run.printed = text
        return runs

    def on_gpu(self, cases: Sequence[Values]) -> None:
        from simt.cpp import card

        with self._files(cases) as files:
            program = Path(files[0]).with_name("program.exe")
            card.run_nvcc(self.source(), self._options, "native", program)
            done = subprocess.run([program, *files], capture_output=True, text=True, errors="replace")
            if done.returncode:
                raise GpuError(f"On the GPU, the program ended with status {done.returncode}.\n{done.stderr}".rstrip())
            if strayed := next(filter(None, list(self._read_back(cases, files[1]))), None):
                raise GpuError(strayed.message)

    def with_file_name(self, report: str) -> str:
        """What was compiled is a copy, which lacks its folders."""
        return report.replace(f" {self._name}:", f" {self._origin}:")

    def fingerprint(self) -> str:
        return digest(code.tokens(self._text))

    @contextmanager
    def _files(self, cases: Sequence[Values]) -> Iterator[list[str]]:
        """The file that the program reads, and the one that it writes."""
        memory = dict.fromkeys(self.host.pinned, Memory.PINNED) | dict.fromkeys(self.host.device, Memory.DEVICE)
        with tempfile.TemporaryDirectory(prefix="simt-") as folder:
            given, left = Path(folder, "given"), Path(folder, "left")
            with given.open("wb") as file:
                for name, value in (pair for values in cases for pair in self._arguments(values).items()):
                    head = np.array([memory.get(name, Memory.ORDINARY), value.nbytes], np.int64)
                    file.writelines([head.tobytes(), _MARGIN_BYTES, value.tobytes(), _MARGIN_BYTES])
            left.touch()
            yield [str(given), str(left)]

    def _read_back(self, cases: Sequence[Values], left: str) -> Iterator[SimtError | None]:
        """Fills the arrays of each case that ended, and gives the error if it wrote outside one."""
        file = io.BytesIO(Path(left).read_bytes())
        for values in cases:
            strayed = None
            for name, value in self._arguments(values).items():
                before, cells, after = file.read(MARGIN), file.read(value.nbytes), file.read(MARGIN)
                if len(after) < MARGIN:
                    return
                value[...] = np.frombuffer(cells, value.dtype).reshape(value.shape)
                if before != _MARGIN_BYTES or after != _MARGIN_BYTES:
                    strayed = SimtError(f"The function wrote outside `{name}`, which has {value.nbytes:,} bytes.")
            yield strayed


class _Watcher:
    """Watches the program only while it is in the learner's function."""

    def __init__(self, runs: list[Run]) -> None:
        self._runs, self._begun, self._returned = runs, 0, 0
        self._watching = ExitStack()
        self._held: set[object] = set()

    def follow(self, session: Session) -> list[Run]:
        """The runs that began."""
        self._session = session
        try:
            with self._watching:
                status = session.run()
            if self._returned < len(self._runs):
                raise SimtError(f"The function did not return: it ended the program, with status {status}.")
        except SimtError as error:
            self._begun = max(self._begun, 1)
            self._runs[self._begun - 1].error = error
        return self._runs[: self._begun]

    def told(self, progress: int) -> None:
        session = self._session
        if progress == Progress.CALLING:
            self._held = set(session.held())
            self._watching.enter_context(self._runs[self._begun].watching())
            self._begun += 1
        elif progress == Progress.RETURNED:
            session.end_if_failed()
            self._watching.close()
            for thing, held in session.held().items():
                if thing not in self._held:
                    raise SimtError(f"The function leaks {held.what}: call {held.release} on it.", held.place())
            self._returned += 1
        else:
            raise SimtError(OUT_OF_STEPS)
