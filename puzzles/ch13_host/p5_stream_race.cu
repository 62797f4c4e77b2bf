// 13.5 A race between streams
//
// A stream can wait for another without stopping the host. After `cudaEventRecord(arrived, inward)`, the call
// `cudaStreamWaitEvent(compute, arrived)` holds back all *later* work on the stream `compute` until the event has
// happened. It waits for the mark as last recorded before the call, so the event can be recorded again at once. If it
// has never been recorded, nothing is held back.
//
// This function is a pipeline, for data too large for the device. One stream copies rows in, one computes and one
// copies out, and events pass each row along. The device has room for just two rows, which take turns in two *slots*.
//
// It has a race, which can leave one row's numbers in another's place. Tests may never show it: on an H100, with 32
// rows of 8 MiB, the result was right. It takes only a slower kernel, or a busier link, for one stream to fall behind.
//
// (The chapter's notebook has a picture here.)
//
// **Your task.**
// Mend `negate_rows`, and keep the overlap. `a` and `out` are pinned, and have at least two rows. `slots` is a device
// array of two rows. `out` must be complete when you return.
//
// `rows` is the number of rows of `a`; `columns` is the number of columns of `a`.
//
// The result, as NumPy would work it out on a CPU:
//
// ```python
// def spec(a):
//     return -a
// ```
//
// For example:
//
// ```text
// a = [[1 2]
//      [3 4]
//      [5 6]
//      [7 8]]
// slots (on the device) = [[0 0]
//                          [0 0]]
//
// negate_rows(out, a, slots, /*rows=*/4, /*columns=*/2)
//
// out = [[-1 -2]
//        [-3 -4]
//        [-5 -6]
//        [-7 -8]]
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
// - Waits by the host with work still to queue: none. Let the streams wait for each other. The host waits only at the
//   end.
//
// Grade it: simt check stream_race
// Stuck?    simt hint stream_race

constexpr int THREADS = 128;

__global__ void negate(float *row, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) row[i] = -row[i];
}

void negate_rows(float *out, const float *a, float *slots, int rows, int columns) {
    int blocks = (columns + THREADS - 1) / THREADS;
    size_t bytes = columns * sizeof(float);
    cudaStream_t inward, compute, outward;
    cudaStreamCreate(&inward);
    cudaStreamCreate(&compute);
    cudaStreamCreate(&outward);
    cudaEvent_t arrived, computed;
    cudaEventCreate(&arrived);
    cudaEventCreate(&computed);
    for (int k = 0; k < rows; ++k) {
        float *slot = slots + k % 2 * columns;
        cudaMemcpyAsync(slot, a + k * columns, bytes, cudaMemcpyHostToDevice, inward);
        cudaEventRecord(arrived, inward);

        cudaStreamWaitEvent(compute, arrived);
        negate<<<blocks, THREADS, 0, compute>>>(slot, columns);
        cudaEventRecord(computed, compute);

        cudaStreamWaitEvent(outward, computed);
        cudaMemcpyAsync(out + k * columns, slot, bytes, cudaMemcpyDeviceToHost, outward);
    }
    cudaStreamSynchronize(outward);
    cudaEventDestroy(arrived);
    cudaEventDestroy(computed);
    cudaStreamDestroy(inward);
    cudaStreamDestroy(compute);
    cudaStreamDestroy(outward);
}
