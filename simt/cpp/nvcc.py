"""Reads nvcc's command line."""

import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from simt.errors import SimtError

# The long names of the options that take a value, by their short ones.
_WITH_VALUE = {
    "o": "output-file",
    "I": "include-path",
    "isystem": "system-include",
    "include": "pre-include",
    "D": "define-macro",
    "U": "undefine-macro",
    "L": "library-path",
    "l": "library",
    "O": "optimize",
    "std": "std",
    "x": "x",
    "arch": "gpu-architecture",
    "gencode": "generate-code",
    "rdc": "relocatable-device-code",
    "default-stream": "default-stream",
    "Xcompiler": "compiler-options",
    "Xlinker": "linker-options",
    "optf": "options-file",
    "run-args": "run-args",
    "odir": "output-directory",
    "MF": "dependency-output",
    "MT": "dependency-target-name",
    "fmad": "fmad",
    "ftz": "ftz",
    "prec-div": "prec-div",
    "prec-sqrt": "prec-sqrt",
    # These mean nothing to the simulator.
    "code": "gpu-code",
    "ccbin": "compiler-bindir",
    "m": "machine",
    "t": "threads",
    "cudart": "cudart",
    "maxrregcount": "maxrregcount",
    "dopt": "dopt",
    "Xptxas": "ptxas-options",
    "Xcudafe": "cudafe-options",
    "Xnvlink": "nvlink-options",
    "Xfatbin": "fatbin-options",
    "Werror": "Werror",
    "diag-suppress": "diag-suppress",
    "keep-dir": "keep-dir",
    "split-compile": "split-compile",
}
_SHORT_NAMES = {long: short for short, long in _WITH_VALUE.items()}
_STEPS = {
    **dict.fromkeys(["c", "compile", "dc", "device-c", "dw", "device-w"], "compile"),
    **dict.fromkeys(["dlink", "device-link"], "device-link"),
    **dict.fromkeys(["M", "MM", "generate-dependencies", "generate-nonsystem-dependencies"], "dependencies"),
    **dict.fromkeys(["V", "version"], "version"),
    "lib": "library",
    "link": "link",
    "run": "run",
}
_WITHOUT_EFFECT = re.compile(
    r"g|G|debug|device-debug|lineinfo|generate-line-info|v|verbose|keep|save-temps|res-usage|resource-usage|dlto|pg"
    r"|(expt-)?extended-lambda|expt-relaxed-constexpr|restrict|src-in-ptx|source-in-ptx|allow-unsupported-compiler"
    r"|forward-unknown-\S+|extra-device-vectorization|W\S+|MP|pthread"
)
_NOT_FOR_THE_SIMULATOR = ("ptx", "cubin", "fatbin", "optix-ir", "cuda", "shared", "E", "preprocess")
# simt's own layer stands in for the first few. A call of the others fails, by name, when it is compiled.
_ABSENT_LIBRARIES = re.compile(
    r"stdc\+\+\w*|g?omp|cu(da|blas|fft|rand|sparse|solver|dnn|pti|libos)\w*|nv[A-Za-z]+\S*|npp\w*"
)
UNFUSED = "simt-unfused"  # An attribute of each device function, which carries -fmad=false through to the IR.
_EXACT = {"ftz": "false", "prec-div": "true", "prec-sqrt": "true"}


@dataclass
class Command:
    step: str = "link"
    inputs: list[Path] = field(default_factory=list)
    output: Path | None = None
    folder: Path = Path()
    options: list[str] = field(default_factory=list)  # clang's, for both sides.
    host_options: list[str] = field(default_factory=list)
    link_options: list[str] = field(default_factory=list)
    run_arguments: list[str] = field(default_factory=list)
    language: str | None = None
    architectures: list[int] = field(default_factory=list)
    relocatable: bool = False
    fuses: bool = True
    quiet: bool = False
    writes_dependencies: bool = False
    dependency_file: Path | None = None
    dependency_target: str | None = None
    warnings: list[str] = field(default_factory=list)

    @property
    def device_options(self) -> list[str]:
        """Of the architectures compiled for, an H100 runs the newest that is no newer than itself."""
        best = max((number for number in self.architectures if number <= 90), default=90)
        architecture = [] if best == 90 else ["-U__CUDA_ARCH__", f"-D__CUDA_ARCH__={best}0"]
        return architecture + ([] if self.fuses else ["-Xclang", "-default-function-attr", "-Xclang", f"{UNFUSED}=1"])

    def static_libraries(self) -> list[Path]:
        """Those that -L and -l name. They may hold device code."""
        folders, names = ([word[2:] for word in self.link_options if word.startswith(flag)] for flag in ("-L", "-l"))
        return [path for name in names for folder in folders if (path := Path(folder, f"lib{name}.a")).is_file()]


def parse(words: Sequence[str]) -> Command:
    command = Command()
    _read(command, iter(words))
    return command


def _read(command: Command, words: Iterator[str]) -> None:
    for word in words:
        if not word.startswith("-"):
            command.inputs.append(Path(word))
            continue
        name, equals, value = word.lstrip("-").partition("=")
        name = _SHORT_NAMES.get(name, name)
        if name in _WITH_VALUE:
            if not equals and not (value := next(words, "")):
                raise SimtError(f"{word} needs a value.")
            _set(command, name, value)
        elif not _switch(command, name, word):
            if not re.match(r"-([IDULlo].|[Omt]\d)", word):
                raise SimtError(f"simt nvcc does not know the option {word}.")
            _set(command, word[1], word[2:])


def _read_file(command: Command, path: str) -> None:
    try:
        _read(command, iter(shlex.split(Path(path).read_text("utf-8-sig"))))
    except (OSError, ValueError) as error:
        raise SimtError(f"can't read the options file {path!r}: {error}.") from None
    except RecursionError:
        raise SimtError(f"The options file {path!r} names itself.") from None


def _switch(command: Command, name: str, word: str) -> bool:
    if name in _STEPS:
        command.step = _STEPS[name]
        command.relocatable |= name in ("dc", "device-c")
    elif name in ("MD", "MMD"):
        command.writes_dependencies = True
    elif name in ("w", "disable-warnings"):
        command.quiet = True
    elif name == "use_fast_math":
        _warn_of_rounding(command, word)
    elif name in _NOT_FOR_THE_SIMULATOR:
        raise SimtError(f"simt nvcc leaves out {word}: it makes object files, static libraries and programs.")
    elif word.startswith(("-f", "-march", "-mtune")):
        _pass_to_host(command, word)
    else:
        return bool(_WITHOUT_EFFECT.fullmatch(name))
    return True


def _set(command: Command, name: str, value: str) -> None:
    values = value.split(",")
    match name:
        case "o":
            command.output = Path(value)
        case "odir":
            command.folder = Path(value)
        case "I" | "isystem":
            # NVIDIA's own headers would be found before ours.
            theirs = [path for path in values if not any(Path(path).glob("cuda_runtime.h"))]
            command.options += [f"-{name}{path}" for path in theirs]
        case "D" | "U":
            command.options += [f"-{name}{each}" for each in re.split(r",(?=\w+(?:=|,|$))(?![^(]*\))", value)]
        case "include":
            command.options += [word for path in values for word in ("-include", path)]
        case "std":  # Our headers need C++17, and so does CUDA 13's library.
            command.options.append(f"-std={re.sub(r'(03|11|14|0x|1y)$', '17', value)}")
        case "O":
            command.host_options.append(f"-O{value}")
        case "x":
            if value not in ("c", "c++", "cu"):
                raise SimtError(f"-x takes c, c++ or cu, not {value}.")
            command.language = value
        case "arch" | "gencode":
            command.architectures += map(int, re.findall(r"(?:sm|compute)_(\d+)", value)[:1])
        case "rdc":
            command.relocatable = value == "true"
        case "default-stream" if value == "per-thread":
            command.options.append("-DCUDA_API_PER_THREAD_DEFAULT_STREAM")
        case "L":
            command.link_options += [f"-L{Path(path).absolute()}" for path in values if Path(path).is_dir()]
        case "l":
            command.link_options += [f"-l{each}" for each in values if not _ABSENT_LIBRARIES.fullmatch(each)]
        case "Xcompiler":
            for word in re.split(r"[,\s]+", value.strip('"')):
                _pass_to_host(command, word)
        case "optf":
            for path in values:
                _read_file(command, path)
        case "run-args":
            command.run_arguments += values
        case "MF":
            command.dependency_file = Path(value)
        case "MT":
            command.dependency_target = value
        case "fmad":
            command.fuses = value != "false"
        case _ if _EXACT.get(name, value) != value:
            _warn_of_rounding(command, f"-{name}={value}")


def _pass_to_host(command: Command, word: str) -> None:
    """Only what changes a program's meaning: the rest is for g++, which clang may not understand."""
    if word.startswith(("-D", "-U", "-I")) and word[2:]:
        _set(command, word[1], word[2:])
    elif re.fullmatch(
        r"-O\w?|-f(no-)?(strict-aliasing|wrapv|exceptions|rtti|(un)?signed-char)|-m(avx|sse|fma|arch=)\S*", word
    ):
        command.host_options.append(word)
    elif word == "-fopenmp":
        command.warnings.append("simt leaves out OpenMP, so the host runs its parallel regions on one thread.")


def _warn_of_rounding(command: Command, option: str) -> None:
    command.warnings.append(f"{option} is ignored: floats round as by nvcc's defaults, so last bits may differ.")
