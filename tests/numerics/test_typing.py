"""Every result type and every refusal, held against numba-cuda's compiler. No GPU is needed."""

import inspect
from itertools import product
from types import SimpleNamespace

import numpy as np
import pytest

from simt.ir.arithmetic.dtypes import BOOL, FLOAT16, INT64, INTEGERS, SCALARS
from simt.python.numerics import best_overload, bitcast, cast, converts, known, names, resolve, unify
from simt.python.numerics.promotion import conversion
from tests.numerics.expressions import arities, define, expression, namespace

pytest.importorskip("numba_cuda", reason="needs numba-cuda (the gpu extra)")

from numba import cuda, types
from numba.core.target_extension import target_override
from numba.cuda import dispatcher, ufuncs
from numba.cuda.descriptor import cuda_target

NUMBA_TYPE = {dtype: types.boolean if dtype == BOOL else getattr(types, dtype.name) for dtype in SCALARS}
PAIRS = list(product(SCALARS, repeat=2))
# For three arguments: each kind, at the widths that rate differently.
SOME_SCALARS = tuple(
    map(np.dtype, ["bool", "int8", "int32", "int64", "uint32", "float16", "float32", "float64", "complex64"])
)


@pytest.fixture(scope="module", autouse=True)
def context():
    with pytest.MonkeyPatch.context() as patch, target_override("cuda"):
        # numba-cuda asks for the device when it compiles one of its own helper functions.
        patch.setattr(dispatcher, "get_current_device", lambda: SimpleNamespace(compute_capability=(9, 0)))
        cuda_target.typing_context.refresh()
        cuda_target.target_context.refresh()
        yield cuda_target.typing_context


def dtypes_of(numba_type):
    parts = numba_type if isinstance(numba_type, types.BaseTuple) else [numba_type]
    return tuple(np.dtype(str(part)) for part in parts)


def compiled_source(source, args):
    try:
        _, result = cuda.compile_ptx(define(source), tuple(map(NUMBA_TYPE.get, args)), device=True, cc=(9, 0))
    except Exception:  # a refusal can be anything from a TypingError to a KeyError or an AssertionError
        return None
    return dtypes_of(result)


def compiled(name, args):
    operands = "abc"[: len(args)]
    return compiled_source(f"def f({', '.join(operands)}): return {expression(name, operands)}", args)


def typed(context, name, args):
    module, _, member = name.rpartition(".")
    function = context.resolve_getattr(types.Module(eval(module, namespace())), member)
    try:
        return context.resolve_function_type(function, tuple(map(NUMBA_TYPE.get, args)), {})
    except Exception:
        return None


def simt_results(name, args, literals=None):
    operations = resolve(name, args, literals)
    return operations and tuple(operation.result for operation in operations)


def numba_results(context, name, requests):
    """Typing is quick and compiling is not, so of the requests that are typed alike only the first is compiled."""
    compiles = {}
    for args in requests:
        signature = typed(context, name, args)
        if signature is None:
            yield None
            continue
        key = signature.args, signature.return_type
        if name.startswith(("numpy.", "operator.is_")) or (
            len(args) == 3 and name.startswith("builtins.")
        ):  # their signatures merely repeat the arguments
            key = frozenset(arg.kind.replace("u", "i") for arg in args), FLOAT16 in args, signature.return_type
        if key not in compiles:
            compiles[key] = compiled(name, args) is not None
        yield dtypes_of(signature.return_type) if compiles[key] else None


@pytest.mark.parametrize("name", [name for name in names() if not name.startswith(("attribute.", "method."))])
def test_results_and_refusals_over_all_types(context, name):
    assert arities(name)
    for arity in arities(name):
        requests = list(product(SCALARS if arity < 3 else SOME_SCALARS, repeat=arity))
        expected = dict(zip(requests, numba_results(context, name, requests), strict=True))
        assert {args: simt_results(name, args) for args in requests} == expected


@pytest.mark.parametrize("name", ["attribute.real", "attribute.imag", "method.conjugate"])
def test_attributes(name):
    assert [simt_results(name, (dtype,)) for dtype in SCALARS] == [compiled(name, (dtype,)) for dtype in SCALARS]


@pytest.mark.parametrize(
    "name", ["add", "sub", "mul", "floordiv", "mod", "pow", "lshift", "rshift", "and_", "or_", "xor"]
)
def test_in_place_forms_are_typed_like_the_plain_ones(context, name):
    """Not `/=`: numba-cuda types it as an integer for two integers, then either crashes or gives what `/` gives."""
    for args in PAIRS:
        assert typed(context, f"operator.i{name.rstrip('_')}", args) == typed(context, f"operator.{name}", args)


@pytest.mark.parametrize("name", ["operator.add", "operator.pow", "operator.rshift", "builtins.max", "math.pow"])
def test_a_literal_is_typed_as_an_int64(name):
    for dtype in SCALARS:
        expected = compiled_source(f"def f(a): return {expression(name, ['a', '2'])}", (dtype,))
        assert simt_results(name, (dtype, INT64), (None, 2)) == expected, dtype


@pytest.mark.parametrize(("family", "find"), [("cast", cast), ("bitcast", bitcast)])
def test_casts(family, find):
    for source, target in PAIRS:
        operation = find(source, target)
        assert (operation and (operation.result,)) == compiled(f"{family}.{target}", (source,)), (source, target)


def test_implicit_conversions():
    store = define("def f(out, a): out[0] = a")
    for source, target in PAIRS:
        try:
            cuda.compile_ptx(store, (NUMBA_TYPE[target][::1], NUMBA_TYPE[source]), device=True, cc=(9, 0))
        except Exception:
            assert not converts(source, target), (source, target)
        else:
            assert converts(source, target), (source, target)


def test_ratings_and_unification(context):
    for a, b in PAIRS:
        rating = context.can_convert(NUMBA_TYPE[a], NUMBA_TYPE[b])
        assert conversion(a, b) + 1 == (rating or 5), (a, b)
        assert (unify(a, b),) == dtypes_of(context.unify_pairs(NUMBA_TYPE[a], NUMBA_TYPE[b])), (a, b)


def test_best_overload(context):
    candidates = [(a, b) for a, b in PAIRS[::11] if a in INTEGERS or b in INTEGERS]
    cases = [types.none(NUMBA_TYPE[a], NUMBA_TYPE[b]) for a, b in candidates]
    for a, b in PAIRS:
        best = context.resolve_overload(None, cases, (NUMBA_TYPE[a], NUMBA_TYPE[b]), {})
        assert best_overload((a, b), candidates) == (best and candidates[cases.index(best)])


@pytest.mark.parametrize("module", ["math", "cmath"])
def test_no_function_that_numba_cuda_types_is_missing(context, module):
    for member, function in inspect.getmembers(namespace()[module], inspect.isbuiltin):
        try:
            context.resolve_value_type(function)
        except Exception:
            continue
        assert known(f"{module}.{member}")


def test_no_ufunc_is_missing():
    assert {name for name in names() if name.startswith("numpy.")} == {f"numpy.{u.__name__}" for u in ufuncs.ufunc_db()}
