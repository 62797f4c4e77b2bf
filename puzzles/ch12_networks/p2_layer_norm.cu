// 12.2 Layer norm
//
// **Layer normalisation** keeps a network's numbers in range. From each row it subtracts the row's mean, and divides
// by the square root of its **variance**, the mean of the squared differences. A small `EPSILON` under the root saves
// a constant row from 0 / 0. Each column is then multiplied by a factor of its own, its **gain**, and has a bias
// added.
//
// The variance is also the mean of the squares less the square of the mean, which would save a pass. In float32 that
// is a trap. With cells near 8,000, both are near 64,000,000, where floats are 4 apart, so a variance of 5 is lost.
// Find the mean first, and square the differences.
//
// ```text
// x              1   1   5   5      mean 3
// differences   -2  -2   2   2      variance 4
// normalised    -1  -1   1   1      then times gain, plus bias
// ```
//
// **Your task.**
// Normalise each row of `x` into `out`, all in float32. There is a warp for every row, and there may be some to spare.
// Rows have any length, and their mean may be large. `gain` and `bias` have a cell for each column. `warp_sum` is
// given.
//
// `rows` is the number of rows of `x`; `columns` is the number of columns of `x`.
//
// The result, as NumPy would work it out on a CPU:
//
// ```python
// def spec(x, gain, bias):
//     centred = x - x.mean(axis=1, keepdims=True, dtype=float)
//     variance = (centred**2).mean(axis=1, keepdims=True)
//     return centred / np.sqrt(variance + EPSILON) * gain + bias
// ```
//
// For example:
//
// ```text
// x = [[1 1 5 5]]
// gain = [1 2 1 2]
// bias = [ 0  0 10 10]
//
// normalise_rows<<<1, 64>>>(out, x, gain, bias, /*rows=*/1, /*columns=*/4)
//
// out = [[-0.999999        -2        11        12]]
// ```
//
// The grader also checks:
//
// - Global loads by the busiest thread: at most 8 in the example. The lanes share each of the three passes over the
//   row.
// - Float64 operations: none. Float64 is the costly way round the trap. Keep the sums in `float`, and write `1.0f` for
//   `1.0`.
// - Atomics: none. Solve this one without atomics.
//
// Grade it: simt check layer_norm
// Stuck?    simt hint layer_norm

constexpr unsigned ALL_LANES = 0xFFFFFFFF;
constexpr float EPSILON = 1e-5f;

// Returns to every lane the sum of the 32 lanes' values. All 32 must call it.
__device__ float warp_sum(float value) {
    for (int distance = 16; distance > 0; distance /= 2) value += __shfl_xor_sync(ALL_LANES, value, distance);
    return value;
}

__global__ void normalise_rows(float *out, const float *x, const float *gain, const float *bias, int rows,
                               int columns) {
    // Your code here.
}
