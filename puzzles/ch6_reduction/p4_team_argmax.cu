// 6.4 Four warps for each row
//
// A team of four warps, 128 threads, reads a row four times as fast. But a shuffle cannot cross from one warp to
// another. So each warp finds its own winner, and its lane 0 **posts** that in shared memory. After a barrier, one
// thread of the team compares the four.
//
// A block of 512 threads holds four such teams, each with its own row and its own four cells. There is no barrier for
// a team, only `__syncthreads()` for the block. In the last block some teams may have no row. They must skip the work,
// but not the barrier.
//
// ```text
//               team 0: row 4       team 1: row 5       team 2: no row
// warp          0   1   2   3       4   5   6   7       8   9  10  11
//               v   v   v   v       v   v   v   v
// posted       [.   .   .   .]     [.   .   .   .]
//              ------------------- syncthreads -----------------------
//               thread 0 reads      thread 128 reads
// ```
//
// **Your task.**
// The same result, with a team of `TEAM` threads for each row. A block is 1, 2 or 4 teams. There is a team for every
// row, and there may be some to spare, so you need no loop over the rows. `best_of_warp` is given.
//
// `rows` is the number of rows of `a`; `columns` is the number of columns of `a`.
//
// The result, as NumPy would work it out on a CPU:
//
// ```python
// def spec(a):
//     return a.max(axis=1), a.argmax(axis=1)  # On a tie, argmax gives the first.
// ```
//
// For example:
//
// ```text
// a = [[ 3  8  4  1  8  6]
//      [-5 -3 -9 -3 -4 -2]]
//
// argmax_by_teams<<<1, 512>>>(values, indices, a, /*rows=*/2, /*columns=*/6)
//
// values = [ 8 -2]
// indices = [1 5]
// ```
//
// The grader also checks:
//
// - Global loads by the busiest thread: at most 4 in the example. All 128 threads of a team share the reading of its
//   row.
// - Shared stores: at most 384 in the example. Reduce each warp by shuffles first. Only its winner goes through shared
//   memory.
// - Shared stores of 16 bits: none. A row can have millions of columns, so an index needs all of its 32 bits.
// - Atomics: none. Solve this one without atomics.
// - Every thread must come to every barrier, so none may `return` before one.
//
// Grade it: simt check team_argmax
// Stuck?    simt hint team_argmax

#include <climits>

constexpr unsigned ALL_LANES = 0xFFFFFFFF;

struct Candidate {
    float value;
    int index;
};

// Loses to every real candidate.
__device__ Candidate nobody() { return {-INFINITY, INT_MAX}; }

constexpr int TEAM = 128;
constexpr int MAX_WARPS = 16;  // In a block.

// The one with the larger value or, on a tie, with the lower index.
__device__ Candidate better(Candidate ours, Candidate theirs) {
    bool ahead = theirs.value > ours.value, level = theirs.value == ours.value;
    return ahead || (level && theirs.index < ours.index) ? theirs : ours;
}

// The best of cells[first], cells[first + step] and so on below `length`, or nobody if there are none.
__device__ Candidate best_of_share(const float *cells, int length, int first, int step) {
    Candidate best = nobody();
    for (int i = first; i < length; i += step) best = better(best, {cells[i], i});
    return best;
}

// Returns to lane 0 the best of the 32 lanes' candidates. All 32 must call it.
__device__ Candidate best_of_warp(Candidate best) {
    for (int distance = 16; distance > 0; distance /= 2) {
        float value = __shfl_down_sync(ALL_LANES, best.value, distance);
        int index = __shfl_down_sync(ALL_LANES, best.index, distance);
        best = better(best, {value, index});
    }
    return best;
}

__global__ void argmax_by_teams(float *values, int *indices, const float *a, int rows, int columns) {
    __shared__ Candidate posted[MAX_WARPS];
    // Your code here.
}
