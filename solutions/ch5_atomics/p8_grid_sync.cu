#include <cooperative_groups.h>

namespace cg = cooperative_groups;

__global__ void evolve(int *ring, int rounds, int n) {
    //{
    cg::grid_group grid = cg::this_grid();
    int i = grid.thread_rank();
    for (int k = 0; k < rounds; ++k) {
        int next = ring[(i + n - 1) % n] ^ ring[(i + 1) % n];
        grid.sync();
        if (i < n) ring[i] = next;
        grid.sync();
    }
    //}
}
