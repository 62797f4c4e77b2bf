// 12.6 The best few
//
// To pick the next word of a text, a network wants the `k` highest scores of a row. For a small `k`, sorting the row
// is wasteful. Take `k` rounds of puzzle 6.3 instead, each finding the best that is left. Every lane needs a round's
// winner for the next, so fold with a butterfly.
//
// Which are left? Overwriting each winner with `-inf` would spoil the input, and fail on a row that holds `-inf`.
// There is no need. If higher scores come first, and equal scores go by column, no two cells tie. The cells that are
// left are just those that come **after the last winner** in that order. A warp need remember only that one cell.
//
// You need two stand-ins for a cell, neither with a real column. One comes before every cell, and is the last winner
// until there is a real one. The other comes after every cell, and is a lane's best until it finds a real one.
//
// ```text
// scores    3 9 4 9 5
// round 0     ^             (9, column 1)
// round 1         ^         (9, column 3): the first that comes after (9, column 1)
// round 2           ^       (5, column 4)
// ```
//
// **Your task.**
// For each row of `scores`, store its `k` highest scores in `best`, highest first, and where they were in `columns`.
// There is a warp for every row, and there may be some to spare. `k` is at most the row's length. Of equal scores, the
// lower column comes first. Scores may be infinite, but not NaN. A `Cell` is a score with its column. Write
// `comes_before` first.
//
// `rows` is the number of rows of `scores`; `length` is the number of columns of `scores`; `k` is the number of
// columns of `best`.
//
// The result, as NumPy would work it out on a CPU:
//
// ```python
// def spec(best, scores):
//     columns = np.argsort(-scores, axis=1, kind="stable")[:, : best.shape[1]]
//     return np.take_along_axis(scores, columns, axis=1), columns
// ```
//
// For example:
//
// ```text
// scores = [[3 9 4 9 5]]
//
// best_of_each_row<<<1, 64>>>(best, columns, scores, /*rows=*/1, /*length=*/5, /*k=*/3)
//
// best = [[9 9 5]]
// columns = [[1 3 4]]
// ```
//
// The grader also checks:
//
// - Global loads by the busiest thread: at most 21 in the example. In each round, the lanes share the row.
// - Atomics: none. Solve this one without atomics.
//
// Grade it: simt check top_k
// Stuck?    simt hint top_k

constexpr unsigned ALL_LANES = 0xFFFFFFFF;

struct Cell {
    float score;
    int column;
};

// Whether the first cell is listed before the second.
__device__ bool comes_before(Cell first, Cell second) {
    return false;  // Your code here.
}

__global__ void best_of_each_row(float *best, int *columns, const float *scores, int rows, int length, int k) {
    // Your code here.
}
