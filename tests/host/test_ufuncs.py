"""`vectorize` and `guvectorize` with target="cuda"."""

import numpy as np
import pytest

import simt
from simt import cuda

A = np.arange(6, dtype=np.float32)


@pytest.fixture(scope="module")
def blend():
    return cuda.vectorize(["float32(float32, float32)", "(int64, int64)"], target="cuda")(lambda x, y: (x + y) / 2)


def test_the_result_lives_where_an_argument_does(blend):
    assert blend(A, 3 * A).tolist() == (2 * A).tolist()
    assert blend(cuda.to_device(A), 2).copy_to_host().tolist() == (A / 2 + 1).tolist()
    host, device = np.zeros_like(A), cuda.device_array_like(A)
    blend(A, A, out=host), blend(A, A, out=device)
    assert host.tolist() == device.copy_to_host().tolist() == A.tolist()


def test_types_are_a_signatures_or_inferred(blend):
    assert blend(A, A).dtype == np.float32 and blend(np.arange(2), 1).tolist() == [0.5, 1]
    with pytest.raises(TypeError, match=r"No matching version.*not \(float64, float64\)"):
        blend(np.ones(2), np.ones(2))
    with pytest.raises(TypeError, match="ambiguous"):
        blend(1.5, 2.5)


@pytest.mark.parametrize("place", [np.asarray, cuda.to_device])
def test_broadcasting(blend, place):
    column, table = A[:2].reshape(2, 1), A.reshape(2, 3)
    assert np.array_equal(blend(place(column), place(table)), (column + table) / 2)
    assert np.array_equal(blend(place(table.T), 0), table.T / 2)
    with pytest.warns(UserWarning, match=r"Reshape the array to \(1, 3\)"):
        assert np.array_equal(blend(place(A[1:4]), table), (A[1] + table) / 2)


@pytest.mark.parametrize(("count", "expected"), [(1, 0), (2, 1), (5, 2 * (2 * 2 + 5) + 4), (6, 2 * (2 * 3 + 6) + 9)])
def test_reduce_folds_halves(count, expected):
    lopsided = cuda.vectorize(["int64(int64, int64)"], target="cuda")(lambda x, y: 2 * x + y)
    assert lopsided.reduce(np.arange(count)) == expected


def test_generalized_ufuncs_loop_over_the_leading_axes():
    @cuda.guvectorize(["void(f4[:, :], f4[:], f4, f4[:], f4[:])"], "(m,n),(n),()->(m),()", target="cuda")
    def apply(matrix, vector, scale, product, largest):
        for i in range(matrix.shape[0]):
            product[i] = 0
            for j in range(matrix.shape[1]):
                product[i] += scale * matrix[i, j] * vector[j]
        largest[0] = max(product[0], product[1])

    matrices = np.arange(24, dtype=np.float32).reshape(2, 2, 2, 3)
    product, largest = apply(matrices, A[:3], 2.0)
    assert np.array_equal(product, 2 * matrices @ A[:3]) and np.array_equal(largest, product.max(-1))
    on_device, _ = apply(cuda.to_device(matrices[0, 0]), A[:3], np.float32(2))
    assert on_device.copy_to_host().tolist() == product[0, 0].tolist()
    with pytest.raises(ValueError, match="arg #2: shape mismatch"):
        apply(matrices, A, 2.0)


def test_a_sum_into_an_output_that_was_never_cleared_is_found():
    @cuda.guvectorize(["void(f4[:], f4[:])"], "(n)->()", target="cuda")
    def total(row, out):
        for x in row:
            out[0] += x

    with pytest.raises(simt.KernelFault, match=r"in kernel total\s+uninitialized: out\[0\]"):
        total(A.reshape(2, 3))
