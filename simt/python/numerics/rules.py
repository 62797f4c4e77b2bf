"""What a typing rule is: a function from the types of the arguments to the overload that numba-cuda picks."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from simt.ir.arithmetic.dtypes import Types
from simt.ir.opcodes import Op, Operation
from simt.ir.values import LaneFunction
from simt.python.numerics.promotion import Conversion, best_overload

# An opcode of the IR, on the parameters' type; an operation, ready made; or a function that only numba has.
Method = Op | Operation | LaneFunction


class Overload(NamedTuple):
    """One way to compute something: from operands of the `params` types, a method for each of the `results`."""

    params: Types
    results: Types
    methods: tuple[Method, ...]


Rule = Callable[[Types], Overload | None]

# The signatures that numba-cuda rates, in its order. A signature can differ from its overload's `params`: an integer
# `/` is picked for taking integers and computed on floats. None marks one that it picks and then cannot compile.
Signatures = dict[Types, Overload | None]


def overload(params: Types, result: np.dtype, method: Method) -> Overload:
    return Overload(params, (result,), (method,))


def overload_of(*operations: Operation) -> Overload:
    return Overload(operations[0].params, tuple(each.result for each in operations), operations)


def for_each(dtypes: Iterable[np.dtype], arity: int, method: Method, result: np.dtype | None = None) -> Signatures:
    """A signature for each type, all arguments having that type. So has the result, unless it is given."""
    return {(each,) * arity: overload((each,) * arity, each if result is None else result, method) for each in dtypes}


def best_of(signatures: Signatures, worst: Conversion = Conversion.UNSAFE) -> Rule:
    def rule(args: Types) -> Overload | None:
        best = best_overload(args, list(signatures), worst)
        return None if best is None else signatures[best]

    return rule


def only(choice: Overload) -> Rule:
    """The rule of a function with one signature, to which any argument is converted."""
    return best_of({choice.params: choice})


def exactly(signatures: Signatures) -> Rule:
    """The rule of a function that converts no argument."""
    return signatures.get
