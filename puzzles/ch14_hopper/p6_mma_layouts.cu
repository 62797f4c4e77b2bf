// 14.6 Who holds which cell
//
// WMMA hides which lane holds which cell. So to add something to each *column*, or to take each *row's* maximum as
// flash attention does, the sums must go out to memory and back. Libraries use the instruction beneath it, **`mma`**,
// whose layout is fixed and published. It is written in PTX, the GPU's assembly language, and is given to you below
// as the function `mma(D, A, B)`. It adds `A B` to `D`, where `A` is 16 by 16, `B` is 16 by 8, and `D` is 16 by 8.
//
// Its fragments are plain arrays, which each lane fills for itself. Let `g = lane / 4` and `p = 2 * (lane % 4)`. A
// register of `A` or `B` holds two halves, and one of `D` holds one float:
//
// | Register | Row | Column |
// |:--|:--|:--|
// | `A[0]` | `g` | `p` and `p + 1` |
// | `A[1]` | `g + 8` | `p` and `p + 1` |
// | `A[2]` | `g` | `p + 8` and `p + 9` |
// | `A[3]` | `g + 8` | `p + 8` and `p + 9` |
// | `B[0]` | `p` and `p + 1` | `g` |
// | `B[1]` | `p + 8` and `p + 9` | `g` |
// | `D[0]`, `D[1]` | `g` | `p`, `p + 1` |
// | `D[2]`, `D[3]` | `g + 8` | `p`, `p + 1` |
//
// The two halves are in the order given. B's are neighbours in memory only if B is kept transposed, as in `w`.
// As with WMMA, all 32 lanes must make the call together.
//
// (The chapter's notebook has a picture here.)
//
// **Your task.**
// Work out `a` times the transpose of `w`, as in the last puzzle, and add `bias[c]` to every cell of column `c`.
// Nothing is clipped. A block is one warp, and makes the 16 by 8 tile of `out` at row `top` and column `left`. The
// tiles cover `out` exactly, and the depth is a multiple of 16. Declare `unsigned A[4], B[2]` and `float D[4] = {}`,
// and load each register of the factors with `pair_at(&cell)`.
//
// `columns` is the number of columns of `out`; `depth` is the number of columns of `a`.
//
// The result, as NumPy would work it out on a CPU:
//
// ```python
// def spec(a, w, bias):
//     return a.astype(np.float32) @ w.T + bias
// ```
//
// For example:
//
// ```text
// a = [[   0    1    2    3 ...   12   13   14   15]
//      [ 100  101  102  103 ...  112  113  114  115]
//      [ 200  201  202  203 ...  212  213  214  215]
//      [ 300  301  302  303 ...  312  313  314  315]
//      ...
//      [1200 1201 1202 1203 ... 1212 1213 1214 1215]
//      [1300 1301 1302 1303 ... 1312 1313 1314 1315]
//      [1400 1401 1402 1403 ... 1412 1413 1414 1415]
//      [1500 1501 1502 1503 ... 1512 1513 1514 1515]]
// w = [[0 1 0 0 0 0 0 0 0 0 0 0 0 0 0 0]
//      [0 0 1 0 0 0 0 0 0 0 0 0 0 0 0 0]
//      [0 0 0 1 0 0 0 0 0 0 0 0 0 0 0 0]
//      [0 0 0 0 1 0 0 0 0 0 0 0 0 0 0 0]
//      [0 0 0 0 0 1 0 0 0 0 0 0 0 0 0 0]
//      [0 0 0 0 0 0 1 0 0 0 0 0 0 0 0 0]
//      [0 0 0 0 0 0 0 1 0 0 0 0 0 0 0 0]
//      [0 0 0 0 0 0 0 0 1 0 0 0 0 0 0 0]]
// bias = [  0 0.5   0 0.5   0 0.5   0 0.5]
//
// biased_layer<<<dim3(1, 1), 32>>>(out, a, w, bias, /*columns=*/8, /*depth=*/16)
//
// out = [[     1    2.5      3    4.5      5    6.5      7    8.5]
//        [   101  102.5    103  104.5    105  106.5    107  108.5]
//        [   201  202.5    203  204.5    205  206.5    207  208.5]
//        [   301  302.5    303  304.5    305  306.5    307  308.5]
//        [   401  402.5    403  404.5    405  406.5    407  408.5]
//        [   501  502.5    503  504.5    505  506.5    507  508.5]
//        [   601  602.5    603  604.5    605  606.5    607  608.5]
//        [   701  702.5    703  704.5    705  706.5    707  708.5]
//        [   801  802.5    803  804.5    805  806.5    807  808.5]
//        [   901  902.5    903  904.5    905  906.5    907  908.5]
//        [  1001 1002.5   1003 1004.5   1005 1006.5   1007 1008.5]
//        [  1101 1102.5   1103 1104.5   1105 1106.5   1107 1108.5]
//        [  1201 1202.5   1203 1204.5   1205 1206.5   1207 1208.5]
//        [  1301 1302.5   1303 1304.5   1305 1306.5   1307 1308.5]
//        [  1401 1402.5   1403 1404.5   1405 1406.5   1407 1408.5]
//        [  1501 1502.5   1503 1504.5   1505 1506.5   1507 1508.5]]
// ```
//
// The grader also checks:
//
// - Tensor operations: at least 4,096 in the example. That is a multiplication and an addition for each term: do them
//   all on the tensor cores.
// - Global loads by the busiest thread: at most 10 in the example. That is six pairs for each step, and the bias.
// - Global stores: at most 128 in the example. Add the bias in registers, and store once.
// - Shared stores: none. The sums need not go out to memory and back.
//
// Grade it: simt check mma_layouts
// Stuck?    simt hint mma_layouts

#include <cuda_fp16.h>

// Two neighbouring halves as one register. The first must be at an even index.
__device__ unsigned pair_at(const half *cell) { return *reinterpret_cast<const unsigned *>(cell); }

// D += A B, by the whole warp. A is 16 by 16, B is 16 by 8, and D is 16 by 8.
__device__ void mma(float (&D)[4], const unsigned (&A)[4], const unsigned (&B)[2]) {
    asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
                 "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                 : "+f"(D[0]), "+f"(D[1]), "+f"(D[2]), "+f"(D[3])
                 : "r"(A[0]), "r"(A[1]), "r"(A[2]), "r"(A[3]), "r"(B[0]), "r"(B[1]));
}

__global__ void biased_layer(float *out, const half *a, const half *w, const float *bias, int columns, int depth) {
    int top = 16 * blockIdx.y, left = 8 * blockIdx.x;
    int g = threadIdx.x / 4, p = 2 * (threadIdx.x % 4);
    // Your code here.
}
