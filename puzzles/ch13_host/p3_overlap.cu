// 13.3 Overlapping streams
//
// A GPU has separate engines for copying in, for kernels and for copying out. With one stream, two of the three stand
// idle. Work on *different* streams has no order, so the GPU may compute one piece of the data while the next arrives
// and the last leaves.
//
// - `cudaStream_t stream; cudaStreamCreate(&stream)` makes a stream, and `cudaStreamDestroy(stream)` releases it,
//   without waiting.
// - `cudaMemcpyAsync(d, h, bytes, cudaMemcpyHostToDevice, stream)` and
//   `cudaMemcpyAsync(h, d, bytes, cudaMemcpyDeviceToHost, stream)` queue a copy on it.
// - `kernel<<<blocks, THREADS, 0, stream>>>(d, n)` queues a launch on it. The 0 asks for no extra shared memory.
// - `cudaStreamSynchronize(stream)` makes the host wait for all the work on it.
//
// Three things spoil the overlap:
//
// 1. **Ordinary memory.** The copy engines need *pinned* host memory, which the system has promised not to move. With
//   any other, the host has to take part in the copy. On an H100, 256 MiB went in 5 ms from pinned memory, and in 35
//   ms from ordinary memory.
// 2. **The default stream.** Its work waits for all that is already on your streams, and they then wait for it. One
//   call without a stream is enough to line everything up.
// 3. **Waiting early.** While the host waits, it queues nothing.
//
// A queued copy has not happened yet. Until you have waited for it, its result is not there to be read.
//
// On the same card and data, this puzzle's function in Python took 21 ms as given, and 11 ms with the overlap.
//
// (The chapter's notebook has a picture here.)
//
// **Your task.**
// `triple_rows` is right, but it does one thing at a time. Keep its copy in, launch and copy out for each row, and let
// different rows overlap. `a` has at least two rows. It and `out` are pinned, and `work` is a device array of the same
// shape. `out` must be complete when you return.
//
// `rows` is the number of rows of `a`; `columns` is the number of columns of `a`.
//
// The result, as NumPy would work it out on a CPU:
//
// ```python
// def spec(a):
//     return 3 * a
// ```
//
// For example:
//
// ```text
// a = [[1 2]
//      [3 4]
//      [5 6]
//      [7 8]]
// work (on the device) = [[0 0]
//                         [0 0]
//                         [0 0]
//                         [0 0]]
//
// triple_rows(out, a, work, /*rows=*/4, /*columns=*/2)
//
// out = [[ 3  6]
//        [ 9 12]
//        [15 18]
//        [21 24]]
// ```
//
// The grader also checks:
//
// - Bytes copied in: at least 32 in the example. Every row goes to the GPU.
// - Launches that no copy can overlap: none. While one row is computed, another must be free to travel. Look for a
//   call with no stream, a wait in the loop, or one stream or event for every row. In a notebook, `course.show` draws
//   what waits.
// - Bytes copied that no launch can overlap: at most 16 in the example. That leaves room for the first row in and the
//   last row out.
// - Waits for the whole device: none. Wait for your own streams. A wait for the device, or for the default stream,
//   takes in others' work.
// - Bytes of new device memory: none. Use the device arrays that you are given.
//
// Grade it: simt check overlap
// Stuck?    simt hint overlap

constexpr int THREADS = 128;

__global__ void triple(float *row, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) row[i] *= 3;
}

void triple_rows(float *out, const float *a, float *work, int rows, int columns) {
    int blocks = (columns + THREADS - 1) / THREADS;
    size_t bytes = columns * sizeof(float);
    for (int k = 0; k < rows; ++k) {
        float *row = work + k * columns;
        cudaMemcpy(row, a + k * columns, bytes, cudaMemcpyHostToDevice);
        triple<<<blocks, THREADS>>>(row, columns);
        cudaMemcpy(out + k * columns, row, bytes, cudaMemcpyDeviceToHost);
    }
}
