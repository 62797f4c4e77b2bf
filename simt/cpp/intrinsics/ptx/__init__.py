"""Inline PTX. Each module adds its instructions to one table, and any other instruction fails by name."""

import re
from collections.abc import Iterator
from typing import Any

from simt.cpp.escapes import STAND_IN
from simt.cpp.intrinsics.emitting import where
from simt.cpp.intrinsics.ptx import floats, integers, memory, moves, together  # noqa: F401
from simt.cpp.intrinsics.ptx.statements import INSTRUCTIONS, Registers, Statement
from simt.cpp.lowering.call import Call
from simt.ir import instructions as ir
from simt.ir.arithmetic.dtypes import BOOL
from simt.ir.builder import Operand

_COMMENT = re.compile(r"//.*|/\*(?s:.*?)\*/")
_PIECE = re.compile(r"[\s{};]*(?:([\w$%{}:]*[\w}]):(?!:)|([^;]*[^\s;{}][^;]*))")
_GUARD = re.compile(r"(?:@(!?\s*\S+)\s+)?(.*)", re.DOTALL)


def assembly(call: Call, template: str, constraints: str) -> Any:
    """LLVM numbers the outputs and then the inputs. An input that is tied to an output has that one's number."""
    inputs = [each for each in constraints.split(",") if each and each[0] not in "=~"]
    if len(inputs) != len(call.args) or "*" in constraints:
        call.fail('The operands of inline PTX must be numbers or pointers, with constraints such as "r" or "=f".')
    registers = Registers(call)
    for place, (constraint, value) in enumerate(zip(inputs, call.args, strict=True), len(call.results)):
        registers.values[f"${constraint if constraint.isdecimal() else place}"] = value
    template = template.replace(STAND_IN, "%")
    text = _COMMENT.sub(" ", re.sub(r"\$\{(\d+)(:\w)?\}", r"$\1", template).replace("${:uid}", "0"))
    pieces = [(label, statement.strip()) for label, statement in _PIECE.findall(text)]
    # The usual loop round a test of a barrier becomes one wait, after which its branches are known.
    registers.is_a_loop = bool(re.search(r"\bbra\b", text))
    for guard, statement in _in_order(call, registers, pieces):
        _run(call, registers, guard, statement)
        if not call.b.current:
            return None
    return tuple(registers.output(place, dtype) for place, dtype in enumerate(call.results))


def _in_order(call: Call, registers: Registers, pieces: list[tuple[str, str]]) -> Iterator[tuple[Operand, Statement]]:
    skipping_to = None
    for label, text in pieces:
        if label or skipping_to:
            skipping_to = None if label == skipping_to else skipping_to
            continue
        predicate, rest = _GUARD.findall(text)[0]
        guard = registers.number(predicate, BOOL) if predicate else call.b.constant(True, BOOL)
        statement = Statement(call, registers, rest)
        if statement.words[0] != "bra":
            yield guard, statement
        elif guard.constant is None:
            call.fail("simt cannot run bra in inline PTX, but for a loop round a wait. Write the branch in C++.")
        elif guard.constant:
            skipping_to = statement.operands[0]
    if skipping_to:
        call.fail(f"simt cannot run a bra back to {skipping_to} in inline PTX. Write the loop in C++.")


def _run(call: Call, registers: Registers, guard: Operand, statement: Statement) -> None:
    names = (".".join(statement.words[:count]) for count in (4, 3, 2, 1))
    name = next((name for name in names if name in INSTRUCTIONS), None)
    if name is None:
        statement.refuse()
    before, changed = dict(registers.values), dict[str, Operand]()

    def run() -> list[Operand]:
        statement.take_all(name.split("."))
        INSTRUCTIONS[name](statement)
        statement.finish()
        if guard.constant is None:
            changed.update(
                {key: call.address(new) for key, new in registers.values.items() if new is not before.get(key)}
            )
        return [*changed.values()]

    def skip() -> list[Operand]:
        registers.values = before
        return [
            registers.number(key, new.type) if key in before else call.b.emit(ir.Unset, (new.type,), variable=key)[0]
            for key, new in changed.items()
        ]

    results = where(call, guard, run, skip)
    registers.values.update(zip(changed, results, strict=True))
