"""`simt nvcc`: stands in for nvcc in a Makefile. The programs that it links run on the simulator."""

import argparse
import subprocess
import sys
from pathlib import Path

from simt import files
from simt.cpp import build, cache, nvcc, system, toolchain
from simt.errors import CompileError, SimtError

# ELF, Mach-O, a Windows program, COFF for x86-64 and for Arm, and a library.
_BINARY = files.Output("a program, an object file or a library", rb"\x7fELF|\xcf\xfa\xed\xfe|MZ|d[\x86\xaa]|!<arch>")
_RULES = files.Output("a file of dependencies", rb"[^\n#(;]+: ")
_LANGUAGES = {".cu": "cu", ".cpp": "c++", ".cc": "c++", ".cxx": "c++", ".c": "c"}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.prefix_chars = "\0"  # Every word is nvcc's.
    parser.add_argument("words", nargs="*", metavar="FLAGS FILES", help="as for nvcc, such as -O2 a.cu b.cpp -o prog")
    parser.set_defaults(show_help=parser.print_help)


def execute(args: argparse.Namespace) -> int:
    if {"-h", "--help"} & set(args.words):
        args.show_help()
        return 0
    command = nvcc.parse(args.words)
    if command.step == "version":
        print("simt nvcc: CUDA C++ for the simt simulator\nCuda compilation tools, release 13.0, V13.0.0")
        return 0
    if not command.inputs:
        raise SimtError("simt nvcc needs a file to compile or link.")
    if missing := [path for path in command.inputs if not path.is_file()]:
        raise SimtError(f"can't open file {str(missing[0])!r}: it does not exist")
    _warn(command, [f"simt nvcc: warning: {warning}" for warning in command.warnings])
    if command.step in ("compile", "dependencies"):
        _compile_each(command)
        return 0
    default = {"library": "a.a", "device-link": "a_dlink.o"}.get(command.step, system.DEFAULT_PROGRAM)
    output = _BINARY.check(command.output or command.folder / default)
    with cache.workshop() as scratch:
        files.write(output, _combine(command, scratch))
    if command.step in ("link", "run"):
        mode = output.stat().st_mode
        output.chmod(mode | (mode & 0o444) >> 2)
    return subprocess.run([output.absolute(), *command.run_arguments]).returncode if command.step == "run" else 0


def _warn(command: nvcc.Command, warnings: list[str]) -> None:
    for warning in () if command.quiet else warnings:
        print(warning, file=sys.stderr)


def _is_source(command: nvcc.Command, path: Path) -> bool:
    return path.suffix.lower() in _LANGUAGES or bool(command.language and path.suffix not in (".o", ".obj", ".a"))


def _compile(command: nvcc.Command, source: Path) -> build.Object:
    made = build.compile_unit(source, command, command.language or _LANGUAGES[source.suffix.lower()])
    _warn(command, made.warnings)
    return made


def _compile_each(command: nvcc.Command) -> None:
    if command.output and len(command.inputs) > 1:
        raise SimtError("-o names one file, so -c can take only one with it.")
    for source in command.inputs:
        if not _is_source(command, source):
            raise SimtError(f"{source} is not a source file: its name must end in one of {' '.join(_LANGUAGES)}.")
        made, target = _compile(command, source), command.folder / f"{source.stem}.o"
        if command.step == "dependencies":
            rules_file = command.dependency_file or command.output
        else:
            _BINARY.write(target := command.output or target, made.to_bytes())
            if not command.writes_dependencies:
                continue
            rules_file = command.dependency_file or target.with_suffix(".d")
        inputs = [path.replace(" ", "\\ ") for path in made.host.inputs if not toolchain.is_library(path)]
        # Each header is a target too, so that make goes on when one is deleted.
        rules = [f"{command.dependency_target or target}: {' '.join(inputs)}", *(f"{path}:" for path in inputs[1:])]
        if rules_file:
            _RULES.write(rules_file, "\n".join(rules) + "\n")
        else:
            print(*rules, sep="\n")


def _combine(command: nvcc.Command, scratch: Path) -> bytes:
    if command.step == "device-link":  # The simulator links device code when the program runs.
        return toolchain.host_object(toolchain.save_text("", "empty.c"), []).path.read_bytes()
    parts, output = [], scratch / "output"
    for number, path in enumerate(command.inputs):
        if _is_source(command, path):
            made, path = _compile(command, path), scratch / f"{number}-{path.stem}.o"
            path.write_bytes(made.to_bytes())
        parts.append(path)
    if command.step == "library":
        if (done := toolchain.run_zig("ar", "rcs", output, *parts)).returncode:
            raise CompileError(done.stderr)
        return output.read_bytes()
    libraries = command.static_libraries()
    build.link([*parts, *libraries], command.link_options, output)
    units = [unit for path in (*parts, *libraries) for unit in build.attached_units(path.read_bytes()) or ()]
    return output.read_bytes() + build.attachment(units)
