"""The builder, the opcodes, the printer and the verifier, on programs that no front end made."""

import numpy as np
import pytest

import simt
from simt.ir import instructions as ir
from simt.ir.arithmetic.dtypes import FLOAT32, INT32, INT64
from simt.ir.opcodes import Op, operation
from simt.ir.printer import listing
from simt.ir.program import BasicBlock
from simt.ir.verifier import InvalidProgram, verify
from tests.ir.handmade import Hand


def triangles():
    """Thread t adds up the numbers below t."""
    b = Hand()
    out, total, counter = b.parameter(array="out"), b.register(INT32), b.register(INT32)
    b.move([total, counter], [b.constant(0, INT32)] * 2)
    b.jump(top := BasicBlock())
    b.open(top)
    again, done = b.branch(b.binary(Op.LESS, counter, b.special("threadIdx.x")))
    b.open(again)
    b.move([total, counter], [b.binary(Op.ADD, total, counter), b.binary(Op.ADD, counter, b.constant(1, INT32))])
    b.jump(top)
    b.open(done)
    b.store(out, b.thread(), total)
    return b


def test_a_loop_runs_and_can_be_traced_and_costed():
    kernel, out = triangles().kernel(), np.zeros(6, np.int32)
    assert simt.costs(kernel[1, 6], out).total.global_stores == 6
    assert out.tolist() == [0, 0, 1, 3, 6, 10]
    (store,) = (effect for step in simt.trace(kernel[1, 6], out).steps for effect in step.accesses)
    assert store.values.tolist() == out.tolist()


def test_the_listing():
    assert listing(triangles().finish("k")).splitlines() == [
        "kernel k(%0: out)",
        "L0:",
        "  %1: int32, %2: int32 = move 0, 0",
        "  jump L1",
        "L1:",
        "  %5: bool = less %2, threadIdx.x",
        "  branch %5, L2, L3",
        "L2:",
        "  %6: int32 = add %1, %2",
        "  %8: int32 = add %2, 1",
        "  %1: int32, %2: int32 = move %6, %8",
        "  jump L1",
        "L3:",
        "  %9: int64 = convert threadIdx.x",
        "  store %0, %9, %1 array='p' axes=0 dtype=int32 unit=4",
        "  exit",
    ]


@pytest.mark.parametrize(
    ("op", "dtype", "left", "right", "expected"),
    [
        (Op.ADD, "int32", 2**31 - 1, 1, -(2**31)),
        (Op.SUBTRACT, "uint8", 1, 2, 255),
        (Op.MULTIPLY, "uint32", 3_000_000_019, 3_000_000_019, 3_000_000_019**2 % 2**32),
        (Op.DIVIDE, "int32", -7, 2, -3),
        (Op.DIVIDE, "int32", -8, 2, -4),
        (Op.REMAINDER, "int32", -7, 2, -1),
        (Op.REMAINDER, "int64", 7, -2, 1),
        (Op.FLOOR_DIVIDE, "int32", -7, 2, -4),
        (Op.MODULO, "int32", -7, 2, 1),
        (Op.SHIFT_RIGHT, "int32", -8, 1, -4),
        (Op.SHIFT_RIGHT, "uint32", 2**31, 31, 1),
        (Op.SHIFT_LEFT, "int32", 1, 32, 0),
        (Op.MAXIMUM, "float32", np.nan, 1, 1),
        (Op.LESS, "uint32", 2**31, 1, False),
    ],
)
@np.errstate(all="ignore")
def test_an_opcode_works_at_its_types_own_width(op, dtype, left, right, expected):
    chosen = operation(op, np.dtype(dtype))
    for shape in ((), (3,)):
        result = chosen.function(*(np.full(shape, each, dtype)[()] for each in (left, right)))
        np.testing.assert_array_equal(result, np.full(shape, expected, chosen.result), strict=True)


def test_an_opcode_is_refused_where_it_has_no_meaning():
    with pytest.raises(TypeError, match="XOR has no meaning for float32"):
        operation(Op.XOR, FLOAT32)


def mixes_types(b):
    b.binary(Op.ADD, b.special("threadIdx.x"), b.thread())


def reads_what_nothing_writes(b):
    b.convert(b.register(INT32), INT64)


def writes_a_parameter(b):
    b.move([b.parameter()], [b.thread()])


def loops_by_a_branch(b):
    b.jump(top := BasicBlock())
    b.open(top)
    done = b.branch(b.binary(Op.LESS, b.thread(), b.constant(3)))[1]
    top.end.targets[0] = top
    b.open(done)


def leaves_in_the_middle(b):
    b.current.body.append(ir.Exit(b.span))


@pytest.mark.parametrize(
    ("mistake", "complaint"),
    [
        (mixes_types, "types do not fit"),
        (reads_what_nothing_writes, "nothing writes it"),
        (writes_a_parameter, "more than one source"),
        (loops_by_a_branch, "only a jump"),
        (leaves_in_the_middle, "one terminator"),
    ],
)
def test_the_verifier_names_a_broken_rule(mistake, complaint):
    mistake(b := Hand())
    with pytest.raises(InvalidProgram, match=complaint):
        verify(b.finish("k"))
