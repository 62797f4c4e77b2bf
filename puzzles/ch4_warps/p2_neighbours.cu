// 4.2 Neighbours
//
// Two shuffles name the source by its distance. The name says which way the *values* move:
//
// - `__shfl_up_sync(ALL_LANES, value, d)` moves them up, so lane k gets the value of lane k - d.
// - `__shfl_down_sync(ALL_LANES, value, d)` moves them down, so lane k gets the value of lane k + d.
//
// Nothing wraps round, and nothing comes from the next warp. A lane whose source would lie outside 0 to 31 gets **its
// own value** back. It must still make the call, since another lane is reading from it. So shuffle first, in every
// lane, and mend the ends afterwards.
//
// ```text
// lane          0   1   2   3  ...  30  31
// value         3   1   4   1  ...   9   5
// up by 1      (3)  3   1   4  ...   7   9
// down by 1     1   4   1   5  ...   5  (5)      ( ): its own value
// ```
//
// **Your task.**
// Store `a[i - 1] + a[i] + a[i + 1]` in `out[i]`, counting a cell beyond either end of `a` as 0. Lanes 0 and 31 each
// have a neighbour in another warp, and may read that one from `a`.
//
// `n` is the number of cells of `a`.
//
// The result, as NumPy would work it out on a CPU:
//
// ```python
// def spec(a):
//     padded = np.pad(a, 1)  # A zero at each end.
//     return padded[:-2] + a + padded[2:]
// ```
//
// For example:
//
// ```text
// a = [3 1 4 1 5 9 2 6 5 3 5 8 9 7 9 3 2 3 8 4 6 2 6 4 3 3 8 3 2 7 9 5]
//
// sum_of_three<<<1, 32>>>(out, a, /*n=*/32)
//
// out = [ 4  8  6 10 15 16 17 13 14 13 16 22 24 25 19 14
//         8 13 15 18 12 14 12 13 10 14 14 13 12 18 21 14]
// ```
//
// The grader also checks:
//
// - Global loads: at most 36 in the example. Each lane reads its own cell once. Only the two ends of a warp read
//   another.
// - Global loads by the busiest thread: at most 3. Keep a thread for each cell.
// - Shuffles by the busiest thread: at most 4. One for each side is enough.
// - Shared stores: none. Pass values from lane to lane, with no shared memory.
//
// If you know what later lessons teach:
//
// - Atomics: none. Solve this one without atomics.
// - Votes and matches by the busiest thread: at most 6. Pass a value whole, not a bit at a time.
//
// Grade it: simt check neighbours
// Stuck?    simt hint neighbours

constexpr unsigned ALL_LANES = 0xFFFFFFFF;

__global__ void sum_of_three(int *out, const int *a, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, lane = threadIdx.x % 32;
    int value = a[i];
    // Your code here.
}
