// 4.5 A warp's scan
//
// A **scan** gives each lane the sum of all the values up to and including its own. It too takes five steps. Each lane
// adds the total of the lane 1 below it, and then covers 2 cells. It adds the total of the lane 2 below, and covers 4.
//
// Unlike in a reduction, every lane's result counts. So a lane with nobody that far below it must not add what it
// gets, which is its own total. It must still **make the call**, because a lane above is reading from it.
//
// ```text
// lane          0   1   2   3   4   5   6   7
// value         3   1   4   1   5   9   2   6
// + up by 1    (3)  4   5   5   6  14  11   8
// + up by 2    (3) (4)  8   9  11  19  17  22      ( ): shuffles, but adds nothing
// + up by 4    (3) (4) (8) (9) 14  23  25  31
// ```
//
// **Your task.**
// Store in `out[i]` the sum of the cells of its warp from lane 0 up to `a[i]`. Each warp starts afresh.
//
// `n` is the number of cells of `a`.
//
// The result, as NumPy would work it out on a CPU:
//
// ```python
// def spec(a):
//     return a.reshape(-1, 32).cumsum(axis=1).ravel()
// ```
//
// For example:
//
// ```text
// a = [3 1 4 1 5 9 2 6 5 3 5 8 9 7 9 3 2 3 8 4 6 2 6 4 3 3 8 3 2 7 9 5]
//
// scan_each_warp<<<1, 32>>>(out, a, /*n=*/32)
//
// out = [  3   4   8   9  14  23  25  31  36  39  44  52  61  68  77  80
//         82  85  93  97 103 105 111 115 118 121 129 132 134 141 150 155]
// ```
//
// The grader also checks:
//
// - Global loads by the busiest thread: at most 1. Read your own cell once, into a variable. Ask the warp for the
//   rest.
// - Shared stores: none. Pass values from lane to lane, with no shared memory.
// - Shuffles by the busiest thread: at most 10. Double the distance each time: five are enough.
//
// If you know what later lessons teach:
//
// - Atomics: none. Solve this one without atomics.
// - Votes and matches by the busiest thread: at most 6. Pass a value whole, not a bit at a time.
//
// Grade it: simt check warp_scan
// Stuck?    simt hint warp_scan

constexpr unsigned ALL_LANES = 0xFFFFFFFF;

__global__ void scan_each_warp(int *out, const int *a, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, lane = threadIdx.x % 32;
    int total = a[i];
    // Your code here.
}
