// 12.8 Flash attention
//
// The last kernel has two faults. Its row of scores must fit in shared memory, which limits the number of words. And
// every query fetches all the keys and values for itself.
//
// **Flash attention** cures both. A block takes several queries, and they share tiles of keys and values, as in a
// matrix product. No score is kept: online softmax uses each at once. Besides the `peak` and `total` of puzzle 12.4, a
// query carries `mixed`, the weighted sum of the values so far. When the peak rises, `mixed` shrinks by the same
// factor as `total`. The peak starts at `-INFINITY`, and the other two at 0. A score is as before: the dot product,
// divided by the square root of `WIDTH`. For each key:
//
// ```cuda
// float higher = fmaxf(peak, score);
// float shrink = expf(peak - higher), weight = expf(score - higher);
// total = total * shrink + weight;
// for (int column = 0; column < WIDTH; ++column) {
//     mixed[column] = mixed[column] * shrink + weight * value[column];
// }
// peak = higher;
// ```
//
// After the last key, the result is `mixed / total`. It is no approximation: only the rounding differs.
//
// Padding the last tile with zeros will not do here, since a key of zeros still gets a weight. Stop at the last real
// key.
//
// ```text
// keys and values     tile 0          tile 1          tile 2
// each query          peak, total, mixed  ->  updated  ->  updated  ->  mixed / total
// ```
//
// **Your task.**
// Store each query's attention over **all** the keys in its row of `out`: this one is not causal. Rows are `WIDTH`
// wide. A block has `TILE` threads, one for each query, and takes the keys and values `TILE` rows at a time. The
// numbers of queries and of keys may differ, and neither need be a multiple of `TILE`. A thread with no query must
// still help to fetch, and come to the barriers. Scores may be so far from 0 that their `exp` overflows or is 0.
//
// `n_queries` is the number of queries; `n_keys` is the number of keys.
//
// The result, as NumPy would work it out on a CPU:
//
// ```python
// def spec(queries, keys, values):
//     scores = queries.astype(float) @ keys.T / np.sqrt(WIDTH)
//     weights = np.exp(scores - scores.max(axis=1, keepdims=True))
//     return weights @ values / weights.sum(axis=1, keepdims=True)
// ```
//
// For example:
//
// ```text
// queries = [[2 0 0 0]]
// keys = [[1 0 0 0]
//         [3 0 0 0]
//         [2 0 0 0]
//         [4 0 0 0]]
// values = [[10  0  0  0]
//           [ 0 10  0  0]
//           [ 0  0 10  0]
//           [ 0  0  0 10]]
//
// attend_in_tiles<<<1, 8>>>(out, queries, keys, values, /*n_queries=*/1, /*n_keys=*/4)
//
// out = [[0.320586  2.36883 0.871443  6.43914]]
// ```
//
// The grader also checks:
//
// - Global loads by the busiest thread: at most 16 in the example. A thread fetches its query once, and one key and
//   one value for each tile.
// - Global stores by the busiest thread: at most 4. Store each result once, at the end.
// - Bytes of shared memory: at most 512. Use the tiles again, and keep no row of scores.
// - Bytes of local arrays: at most 112. That is room for `query` and `mixed`, but not for a row of scores.
//
// Grade it: simt check flash_attention
// Stuck?    simt hint flash_attention

constexpr int TILE = 8;
constexpr int WIDTH = 4;

__global__ void attend_in_tiles(float *out, const float *queries, const float *keys, const float *values,
                                int n_queries, int n_keys) {
    __shared__ float key_tile[TILE][WIDTH], value_tile[TILE][WIDTH];
    int t = threadIdx.x, row = blockIdx.x * TILE + t;
    float query[WIDTH], mixed[WIDTH];
    // Your code here.
}
