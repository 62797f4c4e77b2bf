"""Generates Python that nobody would write, and mutates the bodies in verdicts/: python -m tests.language.fuzz COUNT

Every outcome has to be a result, or an error that points into the source.
"""

import ast
import copy
import random
import sys
import traceback
import warnings
from collections import Counter

from simt import CompileError, cuda
from simt.errors import LaunchError, StepLimitError
from simt.python.frontend.intrinsics import everything  # noqa: F401 (it fills the table)
from simt.python.frontend.intrinsics.table import INTRINSICS
from tests.language import verdicts

_CONSTANTS = (0, 1, -1, 33, 2**31, 2**63, -(2**63), 10**30, 0.0, 1e400, 2j, True, None, "", "x", "%d", ..., b"", ())
_VALUES = (
    *(
        "a",
        "i",
        "1",
        "f",
        "k",
        "m",
        "t",
        "(i, l)",
        "0",
        "-1",
        "w",
        "z",
        "z[0]",
        "r",
        "r[0]",
        "when",
        "wait[0]",
        "2**63",
    ),
    *(
        "None",
        "...",
        "''",
        "'x'",
        "()",
        "(a, 1)",
        "NESTED",
        "ORIGIN",
        "TABLE",
        "PAIRS[0]",
        "DTYPE",
        "r.dtype",
        "float32",
    ),
    *("np.float16(f)", "Colour", "Colour.RED", "Level.LOW", "Word.YES", "range(i)", "slice(i)", "a.flat", "zip(a, k)"),
    *("positive(i)", "(a if t else None)", "cuda.threadIdx", "cuda", "math", "same", "(lambda x: x)", "a.sum", "Point"),
    *("cuda.int32x2(1, 2)", "cuda.local.array((), int8)", "literal_unroll(MIXED)", "np.datetime64", "tuple", "a[:0]"),
)
_EXPRESSIONS = (
    *(f"{{}} {symbol} {{}}" for symbol in ("+", "*", "/", "//", "**", "@", "<<", "&", "==", "<", "is", "in", "and")),
    *(
        "-{}",
        "not {}",
        "({})[{}]",
        "({})[{}, {}]",
        "({})[{}:{}:{}]",
        "({})({})",
        "({})()",
        "{} if {} else {}",
        "(*{}, {})",
    ),
    *(f"({{}}).{name}" for name in ("x", "shape", "T", "real", "imag", "value", "start", "dtype", "type", "strides")),
    *("same({})", "either({}, {}, {})", "widened({})", "overloaded({})", "apply({}, {})", "halving({}, {})"),
)
_STATEMENTS = (
    *("x = {}", "return {}", "print({})", "x, y = {}", "for x in {}: y = x", "while {}: break", "assert {}, {}"),
    *(
        "({1})[{2}] = {0}",
        "({1})[{2}] += {0}",
        "({1})[:] = {0}",
        "({1}).x = {0}",
        "x = {1}\nx |= {0}",
        "raise ValueError({})",
    ),
    *("x = {1}\nif t: x = {0}\nreturn x", "x = {1}\nfor j in k: x = {0}, x", "x = {1}\nfor j in k: x = {0}\ny = x"),
)
_CALLABLE = sorted(
    {name for name in INTRINSICS if "." in name and not name.endswith(tuple("134"))}
    | {"math.floor", "builtins.abs", "builtins.int", "builtins.round", "numpy.sin", "numpy.maximum", "operator.eq"}
)
_FAMILIES = (ast.operator, ast.cmpop, ast.unaryop, ast.boolop)


class Fuzzer:
    def __init__(self):
        self.names = verdicts.names(cuda)
        # An f-string cannot hold every kind of node.
        trees = {case: ast.parse(case.source()).body[0] for case in verdicts.cases() if 'f"' not in case.body}
        self.bodies = [tree.body for case, tree in trees.items() if case.type != "refused"]
        nodes = [node for tree in trees.values() for node in ast.walk(tree)]
        self.expressions = [node for node in nodes if _is_read(node)]

    def source(self, seed):
        rng = random.Random(seed)
        if seed % 2:
            return _generated(rng)
        body = copy.deepcopy(rng.choice(self.bodies))
        for _ in range(rng.randint(1, 3)):
            body = rng.choice([self._replace, self._replace, self._replace, self._splice, self._wrap])(rng, body)
        return ast.unparse(ast.fix_missing_locations(ast.Module(body, [])))

    def _replace(self, rng, body):
        nodes = [node for each in body for node in ast.walk(each) if _is_read(node) or isinstance(node, _FAMILIES)]
        old = rng.choice(nodes or [None])
        if isinstance(old, _FAMILIES):
            new = rng.choice(type(old).__base__.__subclasses__())()
        elif isinstance(old, ast.Call) and rng.random() < 0.3:
            new = ast.Call(old.func, [*old.args, *old.args][: rng.randrange(4)], old.keywords)
        else:
            new = ast.Constant(rng.choice(_CONSTANTS)) if rng.random() < 0.25 else rng.choice(self.expressions)

        class Swap(ast.NodeTransformer):
            def visit(self, node):
                return copy.deepcopy(new) if node is old else self.generic_visit(node)

        return [Swap().visit(each) for each in body]

    def _splice(self, rng, body):
        blocks = [body, *(node.body for each in body for node in ast.walk(each) if isinstance(node, ast.If | ast.For))]
        block, extra = rng.choice(blocks), copy.deepcopy(rng.choice(self.bodies))
        place = rng.randrange(len(block))
        block[place:place] = [
            ast.Expr(each.value) if isinstance(each, ast.Return) and each.value else each for each in extra
        ]
        return body

    def _wrap(self, rng, body):
        templates = (
            "for j in range(2): pass",
            "while i < 4:\n i += 1\n if l: continue",
            "if t: pass",
            "def g(): pass\ng()",
        )
        wrapper = ast.parse(rng.choice(templates)).body
        wrapper[0].body += body
        return wrapper

    def outcome(self, seed):
        """Raises whatever simt should not have."""
        case = verdicts.Case(self.source(seed).replace("\n", "\\n"))
        listed, scope = ", ".join(case.arguments()), dict(self.names)
        launcher = f"@cuda.jit(debug={seed % 9 == 0})\ndef launched({listed}):\n    body({listed})"
        try:
            with warnings.catch_warnings(action="ignore"):
                exec(f"@device\n{case.source()}\n{launcher}", scope)
        except SyntaxError:
            return "not Python"
        try:
            scope["launched"][2, 3].run(list(case.arguments().values()), step_limit=500, quiet=True)
        except CompileError as error:
            assert error.span.source.filename in ("<string>", self.names["same"].py_func.__code__.co_filename)
            assert "^" in str(error)
            return "refused"
        except (StepLimitError, LaunchError):
            return "stopped"
        except Exception as error:
            if "tid=" not in str(error):  # Not the kernel's own exception.
                raise
        return "ran"


def _generated(rng):
    """Any kind of value, in any place where a value can go."""

    def value(depth=0):
        if rng.random() < 0.15 * (2 - depth):
            return f"({expression(depth + 1)})"
        return rng.choice(_VALUES if rng.random() < 0.6 else _VALUES[:8])

    def expression(depth=0):
        values = [value(depth) for _ in range(4)]
        if rng.random() < 0.5:
            return rng.choice(_EXPRESSIONS).format(*values)
        family, _, name = rng.choice(_CALLABLE).rpartition(".")
        prefix = {"builtins": "", "numpy": "np.", "array": f"({values.pop()}).", "method": "(f)."}.get(
            family, f"{family}."
        )
        return f"{prefix}{name}({', '.join(values[: rng.choice([0, 1, 1, 1, 2, 2, 3, 3])])})"

    return rng.choice(_STATEMENTS).format(expression() if rng.random() < 0.7 else value(), value(), value())


def _is_read(node):
    return isinstance(node, ast.expr) and isinstance(getattr(node, "ctx", ast.Load()), ast.Load)


def main():
    fuzzer, places, outcomes = Fuzzer(), set(), Counter()
    for seed in range(*map(int, sys.argv[1:])):
        try:
            outcomes[fuzzer.outcome(seed)] += 1
        except Exception as error:
            frames = [frame for frame in traceback.extract_tb(error.__traceback__) if "simt" in frame.filename]
            place = f"{frames[-1].filename}:{frames[-1].lineno}" if frames else ""
            if place not in places:
                places.add(place)
                print(f"---- seed {seed}: {error!r} at {place}\n{fuzzer.source(seed)}", flush=True)
    print(dict(outcomes))
    return bool(places)


if __name__ == "__main__":
    sys.exit(main())
