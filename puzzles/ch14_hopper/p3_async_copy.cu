// 14.3 An asynchronous copy
//
// `tile[t] = a[i]` is a load into a register and then a store. The thread stands still between the two, for the
// hundreds of cycles that global memory takes. An **asynchronous copy** goes from global to shared memory by itself,
// through no register, while the thread goes on. It takes three calls:
//
// | Call | What it does |
// |:--|:--|
// | `__pipeline_memcpy_async(&tile[4], &a[20], 16)` | Starts a copy of 16 bytes, from `a[20]` on to `tile[4]` on |
// | `__pipeline_commit()` | Closes a **group** of copies: this thread's since its last commit, if any |
// | `__pipeline_wait_prior(0)` | Waits until all the groups that this thread has committed have arrived |
//
// The size may be 4, 8 or 16 bytes, and both addresses must be multiples of it. `__align__(16)` starts `tile` at one.
//
// Until that wait, the cells hold old or new values, by luck, and to touch them is a race: even for the thread that
// started the copy. `__syncthreads()` does not wait for copies. And the wait covers only the thread's *own* copies, so
// it says nothing of the cells that other threads are bringing.
//
// (The chapter's notebook has a picture here.)
//
// **Your task.**
// Each block has a stretch of `count` cells of `a`, from `start`. Bring them into `tile` by asynchronous copies of 16
// bytes, one for each thread, and store them in the same stretch of `out` in reverse order. `count` is always a
// multiple of 4, but in the last block it may be less than `TILE`. Keep the stores coalesced.
//
// `n` is the number of cells of `a`.
//
// The result, as NumPy would work it out on a CPU:
//
// ```python
// def spec(a):
//     return np.concatenate([a[at : at + TILE][::-1] for at in range(0, a.size, TILE)])
// ```
//
// For example:
//
// ```text
// a = [3 1 4 1 5 9 2 6 5 3 5 8]
//
// reverse_tiles<<<1, 32>>>(out, a, /*n=*/12)
//
// out = [8 5 3 5 6 2 9 5 1 4 1 3]
// ```
//
// The grader also checks:
//
// - Plain loads of global memory: none. Fetch `a` by asynchronous copies alone.
// - Asynchronous copies: at most 3 in the example. Copy four floats at a time.
// - Global loads by the busiest thread: at most 1. A copy counts as a load: give each thread one.
// - Global stores by the busiest thread: at most 4. Share the stores out too.
// - Sectors: at most 6 in the example. Neighbouring threads must store neighbouring cells of `out`.
//
// Grade it: simt check async_copy
// Stuck?    simt hint async_copy

#include <cuda_pipeline.h>

constexpr int THREADS = 32, TILE = 4 * THREADS;

__global__ void reverse_tiles(float *out, const float *a, int n) {
    __shared__ __align__(16) float tile[TILE];
    int t = threadIdx.x, start = blockIdx.x * TILE, count = min(TILE, n - start);
    // Your code here.
}
