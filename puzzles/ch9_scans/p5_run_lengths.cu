// 9.5 Run lengths
//
// A **run** is a stretch of equal values. Writing each as a value and a length compresses an array, and on sorted keys
// it counts how often each occurs.
//
// A thread that walked along its run could have the whole array to walk. But whether a run *starts* at a cell takes
// only two loads: the cell differs from the one before it. Compact those cells, as in the last puzzle, and note where
// each was. Then a run's length is the distance from its start to the next.
//
// ```text
// a          7 7 7 2 | 2 2 2 2 | 5 7
// a start?   1 0 0 1 | 0 0 0 0 | 1 1
// starts     0 3 8 9      lengths  3 5 1 1
// ```
//
// **Your task.**
// Store each run's value in `values` and its length in `lengths`, in order. Both have exactly a cell for each run.
// `count_runs` is given, and adds up `starts_run` over each tile. Write the rest:
//
// - `starts_run` says whether a run starts at cell `i`. None does if `i` is past the end.
// - `note_runs` stores each run's value, and in `starts` the index of its first cell.
// - `measure_runs` turns `starts` into `lengths`. `size` is the number of cells of `a`, and there may be more threads
//   than runs.
//
// `n` is the number of cells of `a`; `runs` is the number of cells of `starts`.
//
// The result, as NumPy would work it out on a CPU:
//
// ```python
// def spec(a, tile):
//     starts = np.flatnonzero(np.r_[True, a[1:] != a[:-1]])
//     counts = np.bincount(starts // tile, minlength=(a.size + tile - 1) // tile)
//     return counts, a[starts], np.diff(starts, append=a.size)
// ```
//
// The grader launches from Python, where `[grid, block]` means `<<<grid, block>>>`, and adds the arrays' extents:
//
// ```python
// def encode(kernels, counts, values, lengths, a, tile):
//     blocks = (a.size + tile - 1) // tile
//     kernels.count_runs[blocks, tile](counts, a)
//     counts = np.array(counts)  # A copy for the CPU to add up.
//     if counts.sum() != values.size:
//         return  # The counts are wrong, so the runs would not fit.
//     offsets = counts.cumsum(dtype=np.int32) - counts
//     starts = np.full(values.size, -1, np.int32)
//     kernels.note_runs[blocks, tile](values, starts, offsets, a)
//     kernels.measure_runs[blocks, tile](lengths, starts, a.size)
// ```
//
// For example:
//
// ```text
// a = [7 7 7 2 2 2 2 2 5 7]
// tile = 4
//
// encode(kernels, counts, values, lengths, a, tile)
//
// counts = [2 0 2]
// values = [7 2 5 7]
// lengths = [3 5 1 1]
// ```
//
// The grader also checks:
//
// - Global loads by the busiest thread: at most 8. A thread reads only a few cells. The scan tells it about all the
//   others.
// - Shared loads by the busiest thread: at most 26 in the example. Scan in steps that double. No thread goes through
//   its block's values one by one.
// - Grid syncs: none. Blocks must not wait for each other, since a large grid does not all run at once.
// - Every thread must come to every barrier, so none may `return` before one.
//
// Grade it: simt check run_lengths
// Stuck?    simt hint run_lengths

constexpr int MAX_THREADS = 64;

struct Sums {
    int before;  // Of the threads before this one.
    int total;   // Of the whole block.
};

// Returns two sums of the threads' values. Every thread of the block must call it, and only once.
__device__ Sums scan_block(int value) {
    __shared__ int sums[MAX_THREADS];
    int t = threadIdx.x;
    sums[t] = value;
    __syncthreads();
    for (int distance = 1; distance < blockDim.x; distance *= 2) {
        int below = t >= distance ? sums[t - distance] : 0;
        __syncthreads();
        sums[t] += below;
        __syncthreads();
    }
    return {sums[t] - value, sums[blockDim.x - 1]};
}

// Whether a run starts at cell `i`, which may be past the end.
__device__ bool starts_run(const int *a, int n, int i) {
    return false;  // Your code here.
}

__global__ void count_runs(int *counts, const int *a, int n) {
    int total = scan_block(starts_run(a, n, blockIdx.x * blockDim.x + threadIdx.x)).total;
    if (threadIdx.x == 0) counts[blockIdx.x] = total;
}

__global__ void note_runs(int *values, int *starts, const int *offsets, const int *a, int n) {
    // Your code here.
}

__global__ void measure_runs(int *lengths, const int *starts, int size, int runs) {
    // Your code here.
}
