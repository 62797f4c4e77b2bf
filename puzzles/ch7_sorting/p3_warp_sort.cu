// 7.3 A warp sorts
//
// Any two keys are bitonic, so we can merge every two into a sorted **run** of 2. If every other run is sorted
// **backwards**, each two runs together rise and fall, and can be merged into a run of 4. Then 8, 16 and 32. That is
// the whole bitonic sort:
//
// - For each `run` of 2, 4, 8 and so on, take steps at each `distance` from `run / 2` down to 1.
// - Cell `i` is in a backwards run if `i & run` is not 0, counting `i` from the start of what is being sorted. In the
//   last merge, no cell is.
//
// A warp can do it with one key in each lane. A lane's partner is `lane ^ distance`, so `__shfl_xor_sync` shows each
// the other's key. Nothing is swapped: one keeps the `fminf` and the other the `fmaxf`. The left lane of the two is
// the one whose `lane & distance` is 0. Test that as `(lane & distance) == 0`: without the brackets, C++ compares
// first.
//
// ```text
// keys                       5   1   3   8   9   7   2   6
// run 2, distance 1          1 < 5 | 8 > 3 | 7 < 9 | 6 > 2
// run 4, distances 2, 1      1 < 3 < 5 < 8 | 9 > 7 > 6 > 2
// run 8, distances 4, 2, 1   1 < 2 < 3 < 5 < 6 < 7 < 8 < 9
// ```
//
// **Your task.**
// Each warp sorts its own 32 cells of `a` into the same cells of `out`. There is one thread for each cell.
//
// `n` is the number of cells of `a`.
//
// The result, as NumPy would work it out on a CPU:
//
// ```python
// def spec(a):
//     return np.sort(a.reshape(-1, 32), axis=1).ravel()
// ```
//
// For example:
//
// ```text
// a = [3 1 4 1 5 9 2 6 5 3 5 8 9 7 9 3 2 3 8 4 6 2 6 4 3 3 8 3 2 7 9 5]
//
// sort_each_warp<<<1, 32>>>(out, a, /*n=*/32)
//
// out = [1 1 2 2 2 2 3 3 3 3 3 3 3 4 4 4 5 5 5 5 6 6 6 7 7 8 8 8 9 9 9 9]
// ```
//
// The grader also checks:
//
// - Global loads by the busiest thread: at most 1. Read your own cell once, into a variable. Ask the warp for the
//   rest.
// - Shared stores: none. Pass values from lane to lane, with no shared memory.
// - Atomics: none. Solve this one without atomics.
// - Votes and matches by the busiest thread: at most 6. Pass a value whole, not a bit at a time.
// - Shuffles by the busiest thread: at most 20. The network for 32 keys has 15 steps.
//
// Grade it: simt check warp_sort
// Stuck?    simt hint warp_sort

constexpr unsigned ALL_LANES = 0xFFFFFFFF;

__global__ void sort_each_warp(float *out, const float *a, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, lane = threadIdx.x % 32;
    float key = a[i];
    // Your code here.
}
