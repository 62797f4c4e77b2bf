// 3.6 Coarsening
//
// Faster even than shared memory are a thread's own variables, which live in **registers**. But a thread with one
// result uses each value that it loads only once. Give it four results, and one load can serve all four. Using fewer
// threads that each do more is called **coarsening**.
//
// It gains nothing if the thread just does the four jobs one after another, loading everything again for each. It must
// keep all four going at once.
//
// Four variables would do, but an ordinary local array, `float totals[PER_THREAD];`, is tidier. It is private to the
// thread. As with a shared array, its size is a constant and its cells start as rubbish. If it is small, and indexed
// only by short loops of fixed length, the compiler can keep it in registers.
//
// ```text
// as given    home 0: load shop 0, shop 1, shop 2 ...      wanted    load shop 0: homes 0, 1, 2, 3
//             home 1: load shop 0, shop 1, shop 2 ...                load shop 1: homes 0, 1, 2, 3
//             home 2: ...                                            load shop 2: ...
// ```
//
// **Your task.**
// Homes and shops stand along one road. For each home, add up its distances to all the shops. There is a thread for
// every `PER_THREAD` homes, rounded up to whole blocks. Make each thread load each shop only once.
//
// `n_homes` is the number of homes; `n_shops` is the number of shops.
//
// The result, as NumPy would work it out on a CPU:
//
// ```python
// def spec(homes, shops):
//     return np.abs(homes[:, None] - shops).sum(axis=1)
// ```
//
// For example:
//
// ```text
// homes = [0 1 2 3 4 5 6]
// shops = [1 4]
//
// total_distances<<<1, 2>>>(out, homes, shops, /*n_homes=*/7, /*n_shops=*/2)
//
// out = [5 3 3 3 3 5 7]
// ```
//
// The grader also checks:
//
// - Values that the busiest thread fetches, from memory or from another thread: at most 11 in the example. That leaves
//   room to load each shop once, but not twice.
// - Bytes of local arrays: at most 256. A thread has few registers. Keep its homes and totals there, not a copy of the
//   shops.
// - Global stores by the busiest thread: at most 4. Store each result once, when it is complete.
//
// Grade it: simt check coarsening
// Stuck?    simt hint coarsening

constexpr int PER_THREAD = 4;

__global__ void total_distances(float *out, const float *homes, const float *shops, int n_homes, int n_shops) {
    int first = blockIdx.x * blockDim.x + threadIdx.x, stride = gridDim.x * blockDim.x;
    for (int k = 0; k < PER_THREAD; ++k) {
        int i = first + k * stride;
        if (i < n_homes) {
            float home = homes[i], total = 0.0f;
            for (int j = 0; j < n_shops; ++j) total += fabsf(home - shops[j]);
            out[i] = total;
        }
    }
}
