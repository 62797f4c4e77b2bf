// 13.1 There and back
//
// A kernel works on device memory, and the caller's arrays are in the host's. So host code has four steps:
//
// 1. Allocate on the device: `float *d; cudaMalloc(&d, bytes)`. It starts as garbage. Sizes are in bytes:
//   `n * sizeof(float)`.
// 2. Copy in: `cudaMemcpy(d, a, bytes, cudaMemcpyHostToDevice)`. The destination comes first.
// 3. Launch: `kernel<<<blocks, THREADS>>>(d, n)`, with enough blocks of `THREADS` threads to cover the cells.
// 4. Copy out: `cudaMemcpy(out, d, bytes, cudaMemcpyDeviceToHost)`.
//
// A *stream* is a queue of work, which the GPU does in order. All of these use the *default stream*. A launch returns
// at once, but these copies make the host wait for the stream, so you need no other wait.
//
// Both kinds of pointer are a `float *`, and the compiler cannot tell them apart. The host must not follow the
// device's, nor a kernel the host's. Release each allocation with `cudaFree(d)`: in this chapter a leak fails the
// puzzle, and so does a call that returns an error which you never read.
//
// Copies are costly. On an H100, sending 256 MiB took 35 ms, and this puzzle's kernel went over it in 0.4 ms. So when
// one launch feeds the next, leave the data where it is.
//
// (The chapter's notebook has a picture here.)
//
// **Your task.**
// The kernel `add_next` is given. It reads one array and writes another, which must be a different one. Write the host
// function `run_rounds`, which applies it `rounds` times, each time to the result of the time before. `rounds` is 1 or
// more. `a` and `out` are in the host's memory, and `a` must not change.
//
// `n` is the number of cells of `a`.
//
// The result, as NumPy would work it out on a CPU:
//
// ```python
// def spec(a, rounds):
//     for _ in range(rounds):
//         a = a + np.roll(a, -1)
//     return a
// ```
//
// For example:
//
// ```text
// a = [0 0 0 0 1]
// rounds = 3
//
// run_rounds(out, a, rounds, /*n=*/5)
//
// out = [0 1 3 3 1]
// ```
//
// The grader also checks:
//
// - Launches: at least 3 in the example. Let the kernel do each round.
// - Copies in: exactly 1. Send the whole array in one piece, and nothing else.
// - Copies out: exactly 1. Fetch only the last round's result.
// - Bytes of new device memory: at most 40 in the example. Two arrays do for any number of rounds.
//
// Grade it: simt check copies
// Stuck?    simt hint copies

constexpr int THREADS = 128;

__global__ void add_next(float *out, const float *a, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) out[i] = a[i] + a[(i + 1) % n];
}

void run_rounds(float *out, const float *a, int rounds, int n) {
    // Your code here.
}
