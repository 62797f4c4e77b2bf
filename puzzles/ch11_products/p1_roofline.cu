// 11.1 The roofline
//
// An H100's memory delivers 3.35 trillion bytes a second, and its arithmetic can do 67 trillion float32 operations. A
// multiplication is one operation, and an addition is another. A kernel's **intensity** is its operations divided by
// the bytes of global memory that it moves.
//
// With an intensity of 1, the memory can feed only 3.35 trillion operations a second. With 10 it feeds ten times as
// many, and from 20 on, the arithmetic cannot keep up. So there are two limits, or roofs: one slopes up with the
// intensity, and one is flat. Together they are the **roofline**. Under the sloping roof a kernel is **bound by
// memory**: saving arithmetic gains nothing, and moving fewer bytes is the only way up.
//
// Work out the intensity from what one warp does in its inner loop. In the kernel below, it loads 32 neighbouring
// cells of `b`, which is 4 sectors of 32 bytes. It loads one cell of `a`, the same for all lanes, which still costs a
// whole sector. Then each lane multiplies and adds. That is 64 operations for 160 bytes, an intensity of 0.4. That is
// good for 2% of the peak, unless a **cache**, which keeps recently used sectors on the chip, saves it some trips.
//
// ```text
// operations     |          ______________  arithmetic: 67 T
// a second       |        /
//                |      /   memory: 3.35 T times the intensity
//                |    *  as given
//                +---0.4----20------------  intensity: operations for each byte
// ```
//
// **Your task.**
// The kernel stores the product of `a` and `b` in `out`, with a thread for each column and some to spare. `a` always
// has `ROWS` rows, and the depth is at most `MOST_DEPTH`. Raise the intensity to 2 or more, counting every sector that
// a warp loads or stores. The operations cannot change, so first work out which loads have to go.
//
// `depth` is the number of columns of `a`; `columns` is the number of columns of `b`.
//
// The result, as NumPy would work it out on a CPU:
//
// ```python
// def spec(a, b):
//     return a @ b
// ```
//
// For example:
//
// ```text
// a = [[ 0  1]
//      [ 2  3]
//      [ 4  5]
//      [ 6  7]
//      [ 8  9]
//      [10 11]
//      [12 13]
//      [14 15]]
// b = [[ 1  0  2]
//      [ 0  1 -1]]
//
// few_rows<<<1, 4>>>(out, a, b, /*depth=*/2, /*columns=*/3)
//
// out = [[ 0  1 -1]
//        [ 2  3  1]
//        [ 4  5  3]
//        [ 6  7  5]
//        [ 8  9  7]
//        [10 11  9]
//        [12 13 11]
//        [14 15 13]]
// ```
//
// The grader also checks:
//
// - Bytes that the warps request: limited in the larger cases. At the full depth, do 2 operations for each byte. Load
//   each cell of `b` once, fetch `a` once for the block, and store each sum once.
//
// Grade it: simt check roofline
// Stuck?    simt hint roofline

constexpr int ROWS = 8, MOST_DEPTH = 32;

__global__ void few_rows(float *out, const float *a, const float *b, int depth, int columns) {
    int column = blockIdx.x * blockDim.x + threadIdx.x;
    if (column >= columns) return;
    for (int row = 0; row < ROWS; ++row) {
        float total = 0.0f;
        for (int k = 0; k < depth; ++k) total += a[row * depth + k] * b[k * columns + column];
        out[row * columns + column] = total;
    }
}
