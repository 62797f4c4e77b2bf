// 4.4 Butterfly
//
// Often every lane needs the result of a reduction. `__shfl_xor_sync(ALL_LANES, value, d)` gives lane k the value of
// lane `k ^ d`. The operator `^`, *exclusive or*, flips those bits of `k` that are set in `d`. When `d` is a power of
// two, that is the lane whose number differs in one bit, and its partner is lane k in turn: the two **swap**.
//
// If both then keep the larger value, both know the maximum of the pair. A swap at distance 2 tells all four lanes the
// maximum of two pairs, and so on. No lane drops out, and you can stop at any group size. Drawn with lines, the swaps
// look like wings, so this is called a **butterfly**.
//
// ```text
// lane              0   1   2   3   4   5   6   7
// value             3   1   4   1   5   9   2   6
// max with k ^ 1    3   3 | 4   4 | 9   9 | 6   6
// max with k ^ 2    4   4   4   4 | 9   9   9   9
// max with k ^ 4    9   9   9   9   9   9   9   9
// ```
//
// **Your task.**
// Cut `a` into groups of `width` adjacent cells, where `width` is 2, 4, 8, 16 or 32. Store in `out[i]` the thread's
// own value, less the largest in its group. A value may be `-INFINITY`, but every group has a finite one.
//
// `n` is the number of cells of `a`.
//
// The result, as NumPy would work it out on a CPU:
//
// ```python
// def spec(a, width):
//     groups = a.reshape(-1, width)
//     return (groups - groups.max(axis=1, keepdims=True)).ravel()
// ```
//
// For example:
//
// ```text
// a = [3 1 4 1 5 9 2 6 5 3 5 8 9 7 9 3 2 3 8 4 6 2 6 4 3 3 8 3 2 7 9 5]
// width = 4
//
// below_the_peak<<<1, 32>>>(out, a, width, /*n=*/32)
//
// out = [-1 -3  0 -3 -4  0 -7 -3 -3 -5 -3  0  0 -2  0 -6
//        -6 -5  0 -4  0 -4  0 -2 -5 -5  0 -5 -7 -2  0 -4]
// ```
//
// The grader also checks:
//
// - Global loads by the busiest thread: at most 1. Read your own cell once, into a variable. Ask the warp for the
//   rest.
// - Shared stores: none. Pass values from lane to lane, with no shared memory.
// - Shuffles by the busiest thread: at most 2 in the example. One for each doubling of the group, with no broadcast at
//   the end.
//
// If you know what later lessons teach:
//
// - Atomics: none. Solve this one without atomics.
// - Votes and matches by the busiest thread: at most 6. Pass a value whole, not a bit at a time.
//
// Grade it: simt check butterfly
// Stuck?    simt hint butterfly

constexpr unsigned ALL_LANES = 0xFFFFFFFF;

__global__ void below_the_peak(float *out, const float *a, int width, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float value = a[i];
    // Your code here.
}
