// 6.5 A block for each row
//
// The longest rows get a whole block, of up to 16 warps. Their 16 posts fit in one warp, so the second stage can be
// `best_of_warp` again: in warp 0, lane k picks up the post of warp k, or `nobody()` if there is no such warp.
//
// What is new is that a block goes on to another row, and **uses the same shared cells again**. The other warps have
// nothing to do in the second stage, so they run ahead. One of them can post its winner for the next row while warp 0
// is still picking up the posts for this one. MindSpore's block kernel had such a race. It hides well, since reading a
// row usually takes longer than picking up a post.
//
// ```text
// warp 0    reads row 0   posts  |  . . . . . . . . . . . . picks up the posts
// warp 1    reads row 0   posts  |  reads row 2   posts again: too soon!
//                             barrier
// ```
//
// **Your task.**
// The same result, with a block for each row. A block is from 1 to `MAX_WARPS` whole warps. There may be fewer blocks
// than rows, or more.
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
// argmax_by_blocks<<<1, 64>>>(values, indices, a, /*rows=*/2, /*columns=*/6)
//
// values = [ 8 -2]
// indices = [1 5]
// ```
//
// The grader also checks:
//
// - Global loads by the busiest thread: at most 8 in the example. All the threads of a block share the reading of a
//   row, and the blocks share the rows.
// - Shared stores: at most 48 in the example. Reduce each warp by shuffles first. Only its winner goes through shared
//   memory.
// - Shared stores of 16 bits: none. A row can have millions of columns, so an index needs all of its 32 bits.
// - Bytes of shared memory: at most 768. There can be any number of rows, so use the same cells again.
// - Atomics: none. Solve this one without atomics.
//
// Grade it: simt check block_argmax
// Stuck?    simt hint block_argmax

#include <climits>

constexpr unsigned ALL_LANES = 0xFFFFFFFF;

struct Candidate {
    float value;
    int index;
};

// Loses to every real candidate.
__device__ Candidate nobody() { return {-INFINITY, INT_MAX}; }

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

__global__ void argmax_by_blocks(float *values, int *indices, const float *a, int rows, int columns) {
    __shared__ Candidate posted[MAX_WARPS];
    // Your code here.
}
