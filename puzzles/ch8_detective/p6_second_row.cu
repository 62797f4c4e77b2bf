// 8.6 Right for a few rows
//
// This block reduction follows one in MindSpore, a deep-learning framework. Each warp finds the maximum of its share
// of a row and leaves it in shared memory, and warp 0 combines those. It has two barriers, and every thread reaches
// both.
//
// The original has a race, which NVIDIA's compute-sanitizer confirmed on an H100. It needs more rows than blocks. To
// find a bug like this, write the loop's body out twice, and read across the join.
//
// (The chapter's notebook has a picture here.)
//
// **Your task.**
// `out[row]` must be the maximum of that row of `a`. A block has `WARPS` whole warps, and there may be any number of
// blocks. Mend the kernel.
//
// `rows` is the number of rows of `a`; `columns` is the number of columns of `a`.
//
// The result, as NumPy would work it out on a CPU:
//
// ```python
// def spec(a):
//     return a.max(axis=1)
// ```
//
// For example:
//
// ```text
// a = [[ 3  1  4  1]
//      [-5 -9 -2 -6]]
//
// row_maxima<<<2, 128>>>(out, a, /*rows=*/2, /*columns=*/4)
//
// out = [ 4 -2]
// ```
//
// The grader also checks:
//
// - Global loads by the busiest thread: at most 2 in the example. That is twice an even share: the blocks divide the
//   rows, and a block's threads divide a row.
// - Bytes of shared memory: at most 256. There can be any number of rows, so cells for each row are no cure.
// - Atomics: none. Solve this one without atomics.
//
// Grade it: simt check second_row
// Stuck?    simt hint second_row

constexpr unsigned ALL_LANES = 0xFFFFFFFF;
constexpr int WARPS = 4;

// Lane 0 gets the maximum of all 32 lanes' values.
__device__ float largest_in_warp(float value) {
    for (int distance = 16; distance > 0; distance /= 2) {
        value = fmaxf(value, __shfl_down_sync(ALL_LANES, value, distance));
    }
    return value;
}

__global__ void row_maxima(float *out, const float *a, int rows, int columns) {
    __shared__ float partial[WARPS];
    int warp = threadIdx.x / 32, lane = threadIdx.x % 32;
    for (int row = blockIdx.x; row < rows; row += gridDim.x) {
        if (lane == 0) partial[warp] = -INFINITY;
        __syncthreads();
        float best = -INFINITY;
        for (int c = threadIdx.x; c < columns; c += blockDim.x) best = fmaxf(best, a[row * columns + c]);
        best = largest_in_warp(best);
        if (lane == 0) partial[warp] = best;
        __syncthreads();
        if (warp == 0) {
            best = largest_in_warp(lane < WARPS ? partial[lane] : -INFINITY);
            if (lane == 0) out[row] = best;
        }
    }
}
