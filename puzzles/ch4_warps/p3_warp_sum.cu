// 4.3 A warp's sum
//
// Combining many values into one is called a **reduction**. To add 32 values, fold the warp in half: every lane adds
// the value 16 lanes above it. The first 16 lanes now hold the whole sum between them. Fold again at a distance of 8,
// then 4, 2 and 1, and lane 0 holds it alone.
//
// This is the tree that a block climbs in shared memory, less the memory and the barriers. The upper lanes go on
// shuffling and adding after they have stopped mattering. That is harmless, and their results are meaningless. Do not
// let them leave early, since `ALL_LANES` names them.
//
// ```text
// lane            0   1   2   3   4   5   6   7      a warp of 8, to keep it short
// value           3   1   4   1   5   9   2   6
// + down by 4     8  10   6   7   .   .   .   .
// + down by 2    14  17   .   .   .   .   .   .      .: never used again
// + down by 1    31   .   .   .   .   .   .   .
// ```
//
// **Your task.**
// Store in `out[w]` the sum of the 32 cells that belong to warp `w` of the grid.
//
// `n` is the number of cells of `a`.
//
// The result, as NumPy would work it out on a CPU:
//
// ```python
// def spec(a):
//     return a.reshape(-1, 32).sum(axis=1)
// ```
//
// For example:
//
// ```text
// a = [3 1 4 1 5 9 2 6 5 3 5 8 9 7 9 3 2 3 8 4 6 2 6 4 3 3 8 3 2 7 9 5]
//
// sum_each_warp<<<1, 32>>>(out, a, /*n=*/32)
//
// out = [155]
// ```
//
// The grader also checks:
//
// - Global loads by the busiest thread: at most 1. Read your own cell once, into a variable. Ask the warp for the
//   rest.
// - Shared stores: none. Pass values from lane to lane, with no shared memory.
// - Calls whose mask names a lane that has left: none. A mask is a promise that each of its lanes will make the call.
// - Shuffles by the busiest thread: at most 8. Halve the distance each time: five are enough.
//
// If you know what later lessons teach:
//
// - Atomics: none. Solve this one without atomics.
// - Votes and matches by the busiest thread: at most 6. Pass a value whole, not a bit at a time.
//
// Grade it: simt check warp_sum
// Stuck?    simt hint warp_sum

constexpr unsigned ALL_LANES = 0xFFFFFFFF;

__global__ void sum_each_warp(float *out, const float *a, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, lane = threadIdx.x % 32;
    float total = a[i];
    // Your code here.
}
