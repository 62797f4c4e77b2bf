// 8.4 Right for one block
//
// These two kernels measure how rough a road is. They find the slope between each pair of heights, then the change
// from each slope to the next, then its size. The author knew that a thread reads its neighbour's slope, and put in a
// barrier.
//
// On long roads a few results are wrong now and then. They are always at cells 63, 127, 191 and so on. *Where* the
// errors fall is often the best clue that you get.
//
// (The chapter's notebook has a picture here.)
//
// **Your task.**
// `out[i]` must end as `abs(slopes[i + 1] - slopes[i])`, where `slopes[i]` is `heights[i + 1] - heights[i]`. Mend it:
// you may change both kernels, but not how they are launched. Only `out` is checked, and `slopes` is yours to use.
//
// `n` is the number of cells of `out`. `slopes` has one more, and `heights` two more.
//
// The result, as NumPy would work it out on a CPU:
//
// ```python
// def spec(heights):
//     return np.abs(np.diff(np.diff(heights)))
// ```
//
// The grader launches from Python, where `[grid, block]` means `<<<grid, block>>>`, and adds the arrays' extents:
//
// ```python
// def driver(kernels, out, slopes, heights):
//     blocks = (slopes.size + 63) // 64
//     kernels.first_pass[blocks, 64](out, slopes, heights)
//     kernels.second_pass[blocks, 64](out, slopes)
// ```
//
// For example:
//
// ```text
// slopes (yours to use) = [0 0 0 0 0]
// heights = [0 1 2 5 5 4]
//
// driver(kernels, out, slopes, heights)
//
// out = [0 2 3 1]
// ```
//
// The grader also checks:
//
// - Global stores by the busiest thread: at most 3. Keep a thread for each cell.
// - Atomics: none. Solve this one without atomics.
//
// Grade it: simt check between_blocks
// Stuck?    simt hint between_blocks

// `slopes` has n + 1 cells, and `heights` has n + 2.
__global__ void first_pass(float *out, float *slopes, const float *heights, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n + 1) slopes[i] = heights[i + 1] - heights[i];
    __syncthreads();  // Wait for the neighbour's slope.
    if (i < n) out[i] = slopes[i + 1] - slopes[i];
}

__global__ void second_pass(float *out, float *slopes, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) out[i] = fabsf(out[i]);
}
