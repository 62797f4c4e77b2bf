"""Damaged LLVM IR gives a valid program or an error that says where, and nothing else."""

import random
import re
from functools import cache
from pathlib import Path

import pytest

from simt.cpp import toolchain
from simt.cpp.llvm.tokens import UnreadableIR
from simt.cpp.module import Module
from simt.errors import CompileError
from simt.ir.verifier import verify

pytest.importorskip("ziglang")
WORD = re.compile(r'[%@!#]?"[^"]*"|[%@!#]?[-\w.$]+|\S')
ODD_WORDS = ["0", "-1", "1" * 30, "i1", "i7", "i128", "i999", "ptr", "void", "float", "null", '"', "[", "é", "\0", "{}"]


@cache
def sound():
    """The lines, and for each kernel the numbers of those that it depends on."""
    lines = toolchain.device_ir(Path(__file__).with_name("language.cu")).split("\n")
    homes = {}
    for number, line in enumerate(lines):
        if name := re.match(r"(?:define [^@]*)?([%@!][-\w.$]+)", line):
            end = lines.index("}", number) if line.startswith("define") else number
            homes[name[1]] = range(number, end + 1)
    reaches = {}
    for kernel in Module(["\n".join(lines)]).linker.units[0].kernels():
        found, waiting = set(), [f"@{kernel}"]
        while waiting:
            if (name := waiting.pop()) in homes and name not in found and "DICompileUnit" not in lines[homes[name][0]]:
                found.add(name)
                waiting += [word for number in homes[name] for word in WORD.findall(lines[number])]
        reaches[kernel] = sorted(number for name in found for number in homes[name])
    return lines, reaches


def damaged(rng):
    lines, reaches = sound()
    lines, kernel = list(lines), rng.choice(sorted(reaches))
    for _ in range(rng.choice([1, 1, 1, 2, 4])):
        number, other = rng.choices(reaches[kernel], k=2)
        line, words = lines[number], list(WORD.finditer(lines[number]))
        if not words or rng.random() < 0.15:
            lines[number] = rng.choice(["", lines[other], line[: rng.randrange(len(line) + 1)], f"{line}\n{line}"])
            continue
        word, theirs = (
            rng.choice(words),
            [each for at in rng.choices(reaches[kernel], k=9) for each in WORD.findall(lines[at])],
        )
        # A word of the same sort gets further than any other.
        alike = [each for each in theirs if each[0] == word[0][0] or (each[0].isdigit() and word[0].isdigit())]
        new = rng.choice(rng.choice([alike, alike, alike, theirs, ODD_WORDS, [""]]) or ODD_WORDS)
        lines[number] = line[: word.start()] + new + line[word.end() :]
    return "\n".join(lines), kernel


def outcome(seed):
    text, name = damaged(random.Random(seed))
    module = Module([text])
    try:
        if name not in module.linker.units[0].kernels():
            return "no kernel"
        compiled, variables = module.kernel(name).lowered()
        for variable in variables:
            assert variable.buffer.size >= variable.size
    except CompileError as error:
        assert error.span or isinstance(error, UnreadableIR)
        return "refused" if str(error) and error.span else "unreadable"
    verify(compiled.program)
    verify(compiled.quick.program)
    return "lowered"


@pytest.mark.parametrize(
    "seeds", [range(150), pytest.param(range(150, 10_000), marks=pytest.mark.slow)], ids=["few", "many"]
)
def test_damaged_text(seeds):
    assert {outcome(seed) for seed in seeds} >= {"lowered", "unreadable", "refused"}


@pytest.mark.parametrize("text", ["[1 x " * 5000 + "i8" + "]" * 5000, "%loop"], ids=["deep", "circular"])
def test_endless_types(text):
    module = Module([f"%loop = type {{ %loop }}\n@v = addrspace(1) global {text} zeroinitializer"])
    with pytest.raises(UnreadableIR, match=r"line [12] of"):
        module.variable("v")
