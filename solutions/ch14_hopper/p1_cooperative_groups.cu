// A team's calls name only its own lanes, so the four teams of a warp need not agree on anything: one may leave while
// the others shuffle. The test before the return depends on the row alone, so a team leaves as a whole.
//
// A thread with no column still joins the reduction, with a sum of 0. Every thread gets the total, so none has to be
// told the mean.

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
namespace cg = cooperative_groups;

constexpr int TEAM = 8;

__global__ void centre_rows(float *out, const float *a, int rows, int columns) {
    //{
    auto team = cg::tiled_partition<TEAM>(cg::this_thread_block());
    int row = blockIdx.x * team.meta_group_size() + team.meta_group_rank();
    if (row >= rows) return;
    a += row * columns;
    out += row * columns;

    float sum = 0;
    for (int column = team.thread_rank(); column < columns; column += TEAM) sum += a[column];
    float mean = cg::reduce(team, sum, cg::plus<float>()) / columns;
    for (int column = team.thread_rank(); column < columns; column += TEAM) out[column] = a[column] - mean;
    //}
}
