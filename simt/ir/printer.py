"""A program as text, for whoever works on a front end or the optimiser."""

from dataclasses import fields

from simt.ir import instructions as ir
from simt.ir.program import Program

_SHOWN_ELSEWHERE = {"span", "results", "args", "targets", "operation"}


def listing(program: Program) -> str:
    parameters = (
        f"%{register}: {program.array_parameters.get(register) or program.types[register]}"
        for register in program.parameters
    )
    lines = [f"kernel {program.name}({', '.join(parameters)})"]
    lines += [
        f"  %{each.register} = {each.space} {each.name}: {each.dtype}{[*each.shape]}" for each in program.allocations
    ]
    for number, block in enumerate(program.code):
        lines += [f"L{number}:", *(f"  {instruction_text(each, program)}" for each in block if each)]
    return "\n".join(lines)


def instruction_text(instruction: ir.Instruction, program: Program) -> str:
    """Such as `%7: int32 = add threadIdx.x, 1`. Fields that have their default are left out."""
    specials = {register: name for name, register in program.specials.items()}
    name = type(instruction).__name__.lower()
    if isinstance(instruction, ir.Compute):
        name = instruction.operation.name or instruction.operation.op.name.lower()
    operands = [str(program.constants.get(arg, specials.get(arg, f"%{arg}"))) for arg in instruction.args]
    operands += [f"L{target}" for target in getattr(instruction, "targets", ())]
    details = [
        f"{field.name}={value!r}" if type(value) is str else f"{field.name}={value}"
        for field in fields(instruction)
        if field.name not in _SHOWN_ELSEWHERE and (value := getattr(instruction, field.name)) is not field.default
    ]
    results = ", ".join(f"%{result}: {program.types[result]}" for result in instruction.results)
    return " ".join(filter(None, [results and f"{results} =", name, ", ".join(operands), *details]))
