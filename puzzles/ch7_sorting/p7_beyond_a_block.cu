// 7.7 Beyond one block
//
// A long row does not fit in one block's shared memory. The network stays the same, but we cut the row into tiles, one
// for each block, and its steps are now of two kinds.
//
// A step whose distance is a tile or more pairs cells of different tiles. It works in global memory, and gets a launch
// to itself, because the **end of a launch** is a barrier for all blocks. Once the distance is less than a tile, no
// pair crosses a tile's edge again in that merge. So one launch can do all its remaining steps, in shared memory.
//
// Whether a pair goes backwards still depends on where it is in the **whole row**, not in its tile.
//
// ```text
// 16 keys in tiles of 4        distances
// run 2                               [1]
// run 4                            [2  1]         [ ]: one launch of finish_in_tiles
// run 8                       (4)  [2  1]         ( ): one launch of step_across_tiles
// run 16                 (8)  (4)  [2  1]
// ```
//
// **Your task.**
// Write the two kernels that sort `keys` in place. Its length and the tile's are powers of two, and a tile is
// `2 * blockDim.x` cells, at most `MAX_TILE`.
//
// - `step_across_tiles` takes the one step at `distance`, of the merge into runs of `run`.
// - `finish_in_tiles` takes the steps at `distance`, half of it, and so on down to 1, of the same merge.
//
// `left_of` and `order_keys` are given.
//
// The result, as NumPy would work it out on a CPU:
//
// ```python
// def spec(keys):
//     return np.sort(keys)
// ```
//
// The grader launches from Python, where `[grid, block]` means `<<<grid, block>>>`, and adds the arrays' extents:
//
// ```python
// def sort_long(kernels, keys, tile):
//     # A block for each tile, and a thread for each pair.
//     blocks, threads = keys.size // tile, tile // 2
//     run = 2
//     while run <= keys.size:
//         distance = run // 2
//         while distance >= tile:
//             kernels.step_across_tiles[blocks, threads](keys, run, distance)
//             distance //= 2
//         kernels.finish_in_tiles[blocks, threads](keys, run, distance)
//         run *= 2
// ```
//
// For example:
//
// ```text
// keys = [5 1 3 8 9 7 2 6]
// tile = 4
//
// sort_long(kernels, keys, tile)
//
// keys = [1 2 3 5 6 7 8 9]
// ```
//
// The grader also checks:
//
// - Global loads by the busiest thread: at most 4. In each launch a thread fetches two keys, however many steps
//   follow.
// - Shared loads by the busiest thread in `finish_in_tiles`: at most 10 in the example. Each thread orders one pair at
//   each distance.
//
// Grade it: simt check beyond_a_block
// Stuck?    simt hint beyond_a_block

constexpr int MAX_TILE = 512;

// The left cell of the pair-th two cells that lie `distance` apart.
__device__ int left_of(int pair, int distance) {
    return 2 * pair - (pair & (distance - 1));
}

// Puts the lower key on the left, or on the right if `backwards`.
__device__ void order_keys(float *keys, int left, int right, bool backwards) {
    float a = keys[left], b = keys[right];
    if ((b < a) != backwards) {
        keys[left] = b;
        keys[right] = a;
    }
}

__global__ void step_across_tiles(float *keys, int run, int distance) {
    // Your code here.
}

__global__ void finish_in_tiles(float *keys, int run, int distance) {
    __shared__ float tile[MAX_TILE];
    // Your code here.
}
