// 5.8 Grid sync
//
// Some work goes in rounds, each needing all of the round before. The usual barrier between blocks is the end of a
// launch. A **cooperative** launch has one inside the kernel:
//
// `cg::grid_group grid = cg::this_grid();`, and then `grid.sync()` as often as you like.
//
// It is `__syncthreads` for the whole grid: every thread must reach it, and all reads and writes before it come before
// all those after. It needs no fence. The grader makes the launch cooperative. In a program of your own, launch such a
// kernel with `cudaLaunchCooperativeKernel`.
//
// The catch is that all the blocks must be running at once, so a GPU refuses a grid that is too large to fit.
//
// ```text
//              block 0     |   block 1
// ring       0   0   0   1 | 0   0   0
// round 1    0   0   1   0 | 1   0   0      a cell at a block's edge reads from the next block
// round 2    0   1   0   0 | 0   1   0
// ```
//
// **Your task.**
// In one round, all cells of `ring` at once become `left ^ right`, the exclusive or of their two neighbours. The first
// and last cells are neighbours, but beware that in C++ `-1 % 7` is -1. Play `rounds` rounds, in place. There is a
// thread for each cell, and there may be some to spare.
//
// `n` is the number of cells of `ring`.
//
// The result, as NumPy would work it out on a CPU:
//
// ```python
// def spec(ring, rounds):
//     for _ in range(rounds):
//         ring = np.roll(ring, 1) ^ np.roll(ring, -1)
//     return ring
// ```
//
// For example:
//
// ```text
// ring = [0 0 0 1 0 0 0]
// rounds = 2
//
// evolve<<<2, 4>>>(ring, rounds, /*n=*/7)
//
// ring = [0 1 0 0 0 1 0]
// ```
//
// The grader also checks:
//
// - Loads by the busiest thread, global and shared: at most 10 in the example. A thread looks after one cell, and
//   reads its neighbours once a round.
// - Grid syncs: at least 2 in the example. The whole grid plays each round, and waits for it to end.
//
// Grade it: simt check grid_sync
// Stuck?    simt hint grid_sync

#include <cooperative_groups.h>

namespace cg = cooperative_groups;

__global__ void evolve(int *ring, int rounds, int n) {
    // Your code here.
}
