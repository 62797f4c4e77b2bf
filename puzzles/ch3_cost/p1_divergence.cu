// 3.1 Divergence
//
// A warp runs one instruction, such as an addition or a load, at a time, for all its lanes at once. When they disagree
// at an `if`, it runs one side with some lanes idle, and then the other side with the rest idle. This is
// **divergence**, and the warp takes as long as both sides together.
//
// The `if` itself is not the trouble. If all the lanes of a warp go the same way, the other side costs that warp
// nothing, whatever other warps do. So keep the branch, and change *which thread gets which cell*.
//
// The measure is **warp instructions**: one for each instruction that a warp runs, however many lanes take part.
// **Active lanes** is how many do, on average, out of 32.
//
// `squares` and `cubes` in the code are **device functions**: helpers, marked `__device__`, that a kernel calls like
// any function. Unlike a kernel, they can return a value.
//
// ```text
//                 warp 0                 warp 1
// as given        E O E O E O ... E O    E O E O E O ... E O      each warp runs E, then O
// wanted          E E E E E E ... E E    O O O O O O ... O O      each warp runs one of them
// ```
//
// **Your task.**
// Cells of `a` with an even index (E) go through `squares`, and those with an odd index (O) through `cubes`. Get the
// same `out` without splitting the warps. Keep the `if`, and change which thread gets which cell. A block has a
// multiple of 64 threads, and there are at least as many threads as cells.
//
// `n` is the number of cells of `a`.
//
// The result, as NumPy would work it out on a CPU:
//
// ```python
// def spec(a):
//     out = a.astype(np.int64)
//     for _ in range(ROUNDS):
//         out[0::2] = (out[0::2] ** 2 + 1) % PRIME
//         out[1::2] = (out[1::2] ** 3 + 2) % PRIME
//     return out
// ```
//
// For example:
//
// ```text
// a = [1 1 2 2 3 3]
//
// scramble<<<1, 64>>>(out, a, /*n=*/6)
//
// out = [62827  8426 50327 44087 38732 50024]
// ```
//
// The grader also checks:
//
// - Warp instructions: limited in the larger cases. The limit is 7 for each cell of `a`: enough for a warp to run one
//   side, but not both.
// - Active lanes: limited in the larger cases. Three lanes in four must take part. Shorter code is no cure: a warp's
//   lanes must go the same way.
// - Loads and stores in which a warp has both even and odd cells: limited in the larger cases. The limit is 1 for
//   every 64 cells. One formula for both sides is no cure: keep the branch.
// - Global stores by the busiest thread: at most 2. Keep the work spread over the threads.
//
// Grade it: simt check divergence
// Stuck?    simt hint divergence

constexpr int ROUNDS = 20;
constexpr long long PRIME = 65521;

__device__ long long squares(long long x) {
    for (int k = 0; k < ROUNDS; ++k) x = (x * x + 1) % PRIME;
    return x;
}

__device__ long long cubes(long long x) {
    for (int k = 0; k < ROUNDS; ++k) x = (x * x * x + 2) % PRIME;
    return x;
}

__global__ void scramble(long long *out, const long long *a, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        if (i % 2 == 0) {
            out[i] = squares(a[i]);
        } else {
            out[i] = cubes(a[i]);
        }
    }
}
