// 12.7 Attention
//
// In a transformer, each word of a text has three rows of numbers: a **query**, a **key** and a **value**. These are
// only their names: nothing is sorted or looked up. A word's **score** for another is its query's dot product with
// that word's key, divided by the square root of the rows' width. Softmax turns its scores into weights, and its
// result is the weighted sum of the values. In **causal** attention a word sees only itself and the words before it.
//
// As three launches, that would write and read a score for every pair of words. But a word needs only its own row of
// scores, which a block can keep in shared memory.
//
// The threads change jobs half way. While they make the weights, each takes some of the *keys*. While they add up the
// values, each takes some of the *columns*, and needs every weight, so there must be a barrier in between, even in a
// block of one warp.
//
// ```text
// weights     key 0   key 1   key 2
// row 0       1       .       .
// row 1       0.5     0.5     .          each row sums to 1
// row 2       0.06    0.47    0.47
// ```
//
// **Your task.**
// Block `row` is one warp, and makes that row of `out` from that row of `queries` and the keys and values 0 to `row`
// inclusive. All four arrays have the same shape, with at most `MAX_KEYS` rows, of any width. Scores may be so far
// from 0 that their `exp` overflows or is 0. `warp_max` and `warp_sum` are given.
//
// `width` is the number of columns of `queries`.
//
// The result, as NumPy would work it out on a CPU:
//
// ```python
// def spec(queries, keys, values):
//     scores = queries.astype(float) @ keys.T / np.sqrt(queries.shape[1])
//     scores[np.triu_indices(len(keys), 1)] = -np.inf  # No row sees a later key.
//     weights = np.exp(scores - scores.max(axis=1, keepdims=True))
//     return weights @ values / weights.sum(axis=1, keepdims=True)
// ```
//
// For example:
//
// ```text
// queries = [[1 0]
//            [1 1]
//            [0 3]]
// keys = [[1 0]
//         [0 1]
//         [1 1]]
// values = [[2 8]
//           [4 2]
//           [6 4]]
//
// attend<<<3, 32>>>(out, queries, keys, values, /*width=*/2)
//
// out = [[      2       8]
//        [      3       5]
//        [4.83036 3.28274]]
// ```
//
// The grader also checks:
//
// - Global loads by the busiest thread: at most 15 in the example. Work out each score once, and share both the keys
//   and the columns among the lanes.
// - Atomics: none. Solve this one without atomics.
//
// Grade it: simt check attention
// Stuck?    simt hint attention

constexpr unsigned ALL_LANES = 0xFFFFFFFF;
constexpr int MAX_KEYS = 64;

// Returns to every lane the largest of the 32 lanes' values. All 32 must call it.
__device__ float warp_max(float value) {
    for (int distance = 16; distance > 0; distance /= 2) {
        value = fmaxf(value, __shfl_xor_sync(ALL_LANES, value, distance));
    }
    return value;
}

// Returns to every lane the sum of the 32 lanes' values. All 32 must call it.
__device__ float warp_sum(float value) {
    for (int distance = 16; distance > 0; distance /= 2) value += __shfl_xor_sync(ALL_LANES, value, distance);
    return value;
}

__global__ void attend(float *out, const float *queries, const float *keys, const float *values, int width) {
    __shared__ float weights[MAX_KEYS];
    int row = blockIdx.x, lane = threadIdx.x;
    // Your code here.
}
