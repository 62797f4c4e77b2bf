"""`cuda.float32` and its kin are simt's own, and go wherever numba's do."""

import pickle

import numba
import numpy as np
import pytest
from numba.core import types
from numba.np.numpy_support import as_dtype

from simt import cuda
from simt.errors import CompileError
from simt.python.frontend import signatures
from simt.python.frontend.type_names import SCALARS, VOCABULARY

TYPES = [
    *SCALARS,
    *("float32[:]", "int32[::1]", "f8[:, ::1]", "u1[::1, :]", "complex64[:, :, :]", "NPDatetime('s')[:]"),
    *("Array(float32, 2, 'F', readonly=True)", "UniTuple(int32, 2)", "Tuple((int8, double[:]))", "NPTimedelta('D')"),
]


def test_each_means_what_numbas_does():
    for text in TYPES:
        ours, theirs = eval(text, {}, VOCABULARY), eval(text, {}, vars(types))
        assert type(ours) is type(cuda.float32)
        assert (ours, str(ours), hash(ours)) == (theirs, str(theirs), hash(theirs))
        assert theirs == ours == pickle.loads(pickle.dumps(ours))
        assert signatures.parse(f"({text},)") == signatures.parse((ours,)) == signatures.parse((theirs,))


def test_a_signature_is_spelled_as_by_numba():
    """A GPU recording knows its kernel by this text."""
    assert str(cuda.void(cuda.f4[:, ::1], cuda.boolean)) == str(numba.void(numba.f4[:, ::1], numba.boolean))


@pytest.mark.parametrize("outer", [cuda, numba])
@pytest.mark.parametrize("inner", [cuda, numba])
def test_the_two_mix_in_a_signature_and_a_kernel(outer, inner):
    @cuda.jit(outer.int8(inner.float32), device=True)
    def truncated(x):
        return x

    @cuda.jit(outer.void(inner.float32[::1]))
    def kernel(a):
        tile = cuda.local.array(1, inner.int16)
        tile[0] = outer.int32(truncated(a[0]))
        a[0] = tile[0] + (inner.int16 is outer.int16)

    a = np.float32([2.5])
    kernel[1, 1](a)
    assert a[0] == 3
    assert [(inner.float32[::1],)] == kernel.signatures
    assert (outer.float32[::1],) in kernel.overloads


def test_numbas_own_compiler_takes_them():
    narrow = numba.njit(cuda.float64(cuda.int64))(lambda x: cuda.uint8(x))
    assert (narrow(257), as_dtype(cuda.uint8), cuda.uint8.bitwidth) == (1, np.uint8, 8)


def test_on_the_host_it_is_a_cast():
    assert repr(cuda.float32(0.5)) == repr(numba.float32(0.5))


@pytest.mark.parametrize(
    ("text", "cause"),
    [("void(flaot32[:])", "no type named flaot32"), ("void(float32[10])", "no lengths"), ("void(void[:])", "no array")],
)
def test_a_slip_is_named(text, cause):
    with pytest.raises(CompileError, match=cause):
        signatures.parse(text)
