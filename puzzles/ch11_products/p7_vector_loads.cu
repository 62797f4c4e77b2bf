// 11.7 Vector loads
//
// A thread can load 16 bytes with one instruction. A `float4` is four floats, `x`, `y`, `z` and `w`, and
// `make_float4` builds one. It has no arithmetic, so work on each part. To see floats as such **vectors**, cast the
// pointer:
//
// ```cuda
// // a[start + 4 * i] and the next three
// float4 v = reinterpret_cast<const float4 *>(a + start)[i];
// reinterpret_cast<float4 *>(out + start)[i] = v;
// ```
//
// The bytes are the same, so the intensity is too. But they take a quarter of the instructions, and each warp has four
// times as many on their way. Fast matrix products fill their tiles like this.
//
// The address of a `float4` must be **aligned**: a multiple of 16 bytes. Otherwise the GPU stops the launch. An array
// on the device starts aligned, so every fourth float in it is. But a row of a matrix may start anywhere. It then
// has a **head** of up to 3 cells before the first aligned one, and a **tail** of up to 3 after the last whole vector.
// Those go one float at a time.
//
// ```text
// place in a    0  1  2  3  4  5  6  7  8  9 | 10 11 12 13 14 15 16 17 18 19
//              [ float4   ][ float4   ] tail | head [ float4   ][ float4   ]
// ```
//
// **Your task.**
// The kernel multiplies each row of `a` by its scale, with a block for each row. Make it load and store `float4`s
// wherever it can. `a` and `out` both start aligned, and the row starts at index `first` in each. A block has at least
// 4 threads. A row may have any length, even one that ends before its first aligned cell.
//
// `columns` is the number of columns of `a`.
//
// The result, as NumPy would work it out on a CPU:
//
// ```python
// def spec(a, scales):
//     return a * scales[:, None]
// ```
//
// For example:
//
// ```text
// a = [[ 0  1  2  3  4  5  6  7  8  9]
//      [10 11 12 13 14 15 16 17 18 19]]
// scales = [ 2 10]
//
// scale_rows<<<2, 4>>>(out, a, scales, /*columns=*/10)
//
// out = [[  0   2   4   6   8  10  12  14  16  18]
//        [100 110 120 130 140 150 160 170 180 190]]
// ```
//
// The grader also checks:
//
// - Global loads by the busiest thread: at most 8 in the example. Share out the vectors, and copy each whole `float4`
//   to a variable before you use its parts.
// - Global stores by the busiest thread: at most 7 in the example. Store each `float4` whole, too.
//
// Grade it: simt check vector_loads
// Stuck?    simt hint vector_loads

__global__ void scale_rows(float *out, const float *a, const float *scales, int columns) {
    int t = threadIdx.x, first = blockIdx.x * columns;
    float scale = scales[blockIdx.x];
    for (int i = t; i < columns; i += blockDim.x) out[first + i] = a[first + i] * scale;
}
