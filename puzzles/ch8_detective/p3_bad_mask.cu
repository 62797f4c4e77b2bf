// 8.3 Right for one row
//
// The rows here have only 16 cells, so a whole warp for each would leave half its lanes idle. This kernel gives a row
// to each *half* of a warp, and adds it up with a butterfly of shuffles. The arithmetic is sound: `lane ^ 8`,
// `lane ^ 4` and so on never leave a lane's own half.
//
// A shuffle's mask is a promise about which lanes will be there. A GPU does not check the promise, and if it is broken
// the result is undefined. That can include being right, until another compiler or card.
//
// (The chapter's notebook has a picture here.)
//
// **Your task.**
// `out[row]` must be the sum of that row of `a`, which has `GROUP` columns. There is a thread for each cell, in blocks
// of whole warps, and the number of rows may be odd. Mend the kernel.
//
// `rows` is the number of rows of `a`.
//
// The result, as NumPy would work it out on a CPU:
//
// ```python
// def spec(a):
//     return a.sum(axis=1)
// ```
//
// For example:
//
// ```text
// a = [[ 0  1  2  3  4  5  6  7  8  9 10 11 12 13 14 15]]
//
// short_row_sums<<<1, 32>>>(out, a, /*rows=*/1)
//
// out = [120]
// ```
//
// The grader also checks:
//
// - Global loads by the busiest thread: at most 1. Each thread fetches its own cell.
// - Shared stores: none. Pass values from lane to lane, with no shared memory.
// - Atomics: none. Solve this one without atomics.
//
// Grade it: simt check bad_mask
// Stuck?    simt hint bad_mask

constexpr int GROUP = 16;

__global__ void short_row_sums(float *out, const float *a, int rows) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, lane = threadIdx.x % 32;
    int row = i / GROUP, column = i % GROUP;
    if (row < rows) {
        unsigned mask = (1u << GROUP) - 1;  // The 16 lanes that share a row.
        float total = a[i];
        for (int distance = GROUP / 2; distance > 0; distance /= 2) total += __shfl_xor_sync(mask, total, distance);
        if (column == 0) out[row] = total;
    }
}
