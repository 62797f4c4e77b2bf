"""simt gives each body in verdicts/ the type and the values that numba does, or refuses it as numba-cuda does."""

import json
import math
import subprocess
import sys
from importlib.util import find_spec

import pytest

from simt import CompileError, cuda
from simt.ir.instructions import Print
from simt.machine.events import Observer
from simt.python.frontend.intrinsics.table import INTRINSICS, Intrinsic
from simt.python.frontend.symbols import Symbol
from simt.python.frontend.values import CompositeType, Form, Static, describe, is_tuple, scalars
from tests.language import verdicts

LEFT_OUT = verdicts.read(verdicts.FOLDER / "left_out.txt")
CASES = list(verdicts.cases())


def spelled(of):
    if isinstance(of, CompositeType):
        if of.kind is Form.OPTIONAL:
            return f"{spelled(of.items[1])} or None"
        return f"({', '.join(map(spelled, of.items))})" if is_tuple(of.kind) else describe(of).removeprefix("a ")
    return str(of.value if isinstance(of, Static) else of)


def numbers(value):
    """An optional value's flag is not among them."""
    if getattr(value, "kind", None) is Form.OPTIONAL:
        return numbers(value.items[1])
    return list(scalars(value))


class Result(Observer):
    """An intrinsic that notes its argument's type, and an observer that notes its values."""

    type = "None"
    values = ()

    def __call__(self, s, value):
        self.type, parts = spelled(value.type), numbers(value)
        s.b.emit(Print, (), *parts, template="result" + " %s" * len(parts))

    def printed(self, text):
        if text.startswith("result"):
            self.values = text.split()[1:]


def answer(case, names, monkeypatch):
    result, arguments = Result(), case.arguments()
    monkeypatch.setitem(INTRINSICS, "report", Intrinsic(result))
    listed = ", ".join(arguments)
    scope = names | {"report": Symbol("report")}
    exec(f"@device\n{case.source()}\n@cuda.jit\ndef launched({listed}):\n    report(body({listed}))", scope)
    scope["launched"][1, 1].run(list(arguments.values()), observers=[result], step_limit=100_000, quiet=True)
    return result


def same_number(ours, theirs):
    if ours == theirs or "j" in ours or ours in ("True", "False"):
        return ours == theirs
    return math.isclose(float(ours), float(theirs), rel_tol=1e-6)


@pytest.fixture(scope="module")
def names():
    return verdicts.names(cuda)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.body)
def test_simt_agrees(case, names, monkeypatch):
    if case.type == "refused" or case in LEFT_OUT:
        with pytest.raises(CompileError) as refusal:
            print(answer(case, names, monkeypatch).type)
        assert "^" in str(refusal.value)
        return
    result = answer(case, names, monkeypatch)
    assert result.type == case.type
    if case.values:
        assert len(result.values) == len(case.values.split())
        assert all(map(same_number, result.values, case.values.split())), result.values


@pytest.mark.skipif(not find_spec("numba_cuda"), reason="numba-cuda is not installed")
def test_numba_cuda_still_gives_these_verdicts():
    command = [sys.executable, "-m", "tests.language.verdicts", "3"]
    output = subprocess.run(command, cwd=verdicts.FOLDER.parents[2], capture_output=True, text=True, check=True)
    assert json.loads(output.stdout) == []
