"""Small function bodies, each with numba-cuda's verdict: the type that it returns, or "refused".

A line of verdicts/*.txt reads `BODY => TYPE = VALUES`, with `\\n` between the body's lines. The values are those of
numba.njit on ARGUMENTS, where it compiles the body to the same type. To add a body, write it alone on a line and run
`python -m tests.language.verdicts` where numba-cuda is installed.

simt agrees on all but left_out.txt, which it refuses.
"""

import json
import re
import sys
import warnings
from pathlib import Path
from typing import NamedTuple

import numpy as np

FOLDER = Path(__file__).with_suffix("")
POINT = np.dtype([("x", "f4"), ("n", "i2"), ("v", "i4", (3,)), ("inner", [("p", "f8"), ("q", "u1")])], align=True)


def arguments():
    """What a body can name, besides the globals in names.py. It is given only those that it mentions."""
    return {
        "a": np.float32([1.5, -2, 4, 0.25, 8, 3]),
        "m": np.arange(12, dtype=np.float32).reshape(3, 4),
        "k": np.int32([3, 1, 4, 1, 5, 9]),
        "z": np.complex64([1 + 2j, 3 - 1j]),
        "r": np.array([(1.5, 2, (3, 4, 5), (6, 7)), (8, 9, (10, 11, 12), (13, 14))], POINT),
        "when": np.array(["2020-01-01", "2021-03-04"], "M8[D]"),
        "wait": np.array([5, 120], "m8[s]"),
        "i": np.int32(2),
        "l": np.int64(-3),
        "u": np.uint32(5),
        "w": np.uint64(7),
        "f": np.float32(2.5),
        "d": np.float64(-1.25),
        "t": np.True_,
    }


class Case(NamedTuple):
    body: str
    type: str = ""
    values: str = ""

    def __str__(self):
        return self.body + f" => {self.type}" * bool(self.type) + f" = {self.values}" * bool(self.values)

    def arguments(self):
        words = set(re.findall(r"(?<![\w.])\w+", self.body))
        return {name: value for name, value in arguments().items() if name in words}

    def source(self):
        return f"def body({', '.join(self.arguments())}):\n" + "".join(f"    {x}\n" for x in self.body.split("\\n"))


def read(path):
    lines = (line.partition(" => ") for line in path.read_text().splitlines())
    return [Case(body, *verdict.split(" = ")) for body, _, verdict in lines]


def cases():
    return [case for path in sorted(FOLDER.glob("*.txt")) for case in read(path)]


def names(cuda):
    """The globals of names.py, made with this `cuda`."""
    path, namespace = Path(__file__).with_name("names.py"), {"cuda": cuda, "__name__": __name__}
    exec(compile(path.read_text(), path, "exec"), namespace)
    return namespace


class Compiler:
    """numba-cuda, which needs a GPU only to learn which one it is compiling for."""

    def __init__(self):
        from numba import cuda

        class Device:
            compute_capability = (9, 0)

        cuda.dispatcher.get_current_device = cuda.api.get_current_device = cuda.get_current_device = Device
        warnings.simplefilter("ignore")
        self.cuda, self.names = cuda, names(cuda)

    def type_of(self, case):
        from numba.cuda.typing.typeof import typeof

        exec(case.source(), self.names)
        types = tuple(map(typeof, case.arguments().values()))
        try:
            return _spelled(self.cuda.compile_ptx(self.names["body"], types, device=True, cc=(9, 0), abi="numba")[1])
        except Exception:
            return "refused"

    def answered(self, case):
        import numba

        case = case._replace(type=self.type_of(case))
        if case.type in ("refused", "None") or "cuda." in case.body:
            return case
        compiled = numba.njit(self.names["body"], error_model="numpy")
        try:
            result = compiled(*case.arguments().values())
        except Exception:
            return case
        same = _spelled(compiled.nopython_signatures[0].return_type) == case.type
        return case._replace(values=" ".join(_numbers(result))) if same else case


def _spelled(of):
    if hasattr(of, "literal_type"):
        return _spelled(of.literal_type)
    if "Tuple" in type(of).__name__:
        return f"({', '.join(map(_spelled, of))})"
    if type(of).__name__ == "Optional":
        return f"{_spelled(of.type)} or None"
    return getattr(getattr(of, "instance_class", None), "__name__", None) or str(of).replace("none", "None")


def _numbers(result):
    if isinstance(result, tuple):
        return [number for item in result for number in _numbers(item)]
    return [] if result is None else [str(_plain(result))]


def _plain(number):
    return number.view("i8") if isinstance(number, np.datetime64 | np.timedelta64) else getattr(number, "value", number)


def main():
    """Answers new cases. Given a number n, it asks about every nth instead, and prints those that have changed."""
    compiler = Compiler()
    if sys.argv[1:]:
        print(json.dumps([str(case) for case in cases()[:: int(sys.argv[1])] if compiler.type_of(case) != case.type]))
        return
    for path in sorted(FOLDER.glob("*.txt")):
        path.write_text("".join(f"{case if case.type else compiler.answered(case)}\n" for case in read(path)))


if __name__ == "__main__":
    main()
