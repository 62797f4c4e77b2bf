// 14.1 Cooperative groups
//
// So far, teamwork has meant arithmetic on `threadIdx` and masks made by hand, and a wrong mask is a bug that mostly
// works. A **cooperative group** is an object that stands for a set of threads, and keeps the mask for you.
//
// ```cuda
// auto block = cg::this_thread_block();
// auto team = cg::tiled_partition<8>(block);  // Threads 0 to 7, 8 to 15, and so on.
// ```
//
// Each thread gets the team that it is in. The size is a constant and a power of two, and up to 32 a team lies within
// one warp.
//
// | Call | Gives |
// |:--|:--|
// | `team.thread_rank()` | This thread's place in its team, from 0 |
// | `team.size()` | How many threads a team has |
// | `team.meta_group_rank()` | Which of the block's teams this is, from 0 |
// | `team.meta_group_size()` | How many teams the block has |
// | `team.sync()` | A barrier for this team alone |
// | `team.shfl(x, rank)`, `team.shfl_xor(x, bits)` | A shuffle within the team |
// | `cg::reduce(team, x, cg::plus<float>())` | The sum of the team's `x`, to each of its threads |
// | `cg::reduce(team, x, cg::greater<float>())` | Likewise, the largest |
//
// Every thread of a team must make the last four kinds of call, but no other thread need. So a whole team may leave
// early while the rest of its warp goes on.
//
// (The chapter's notebook has a picture here.)
//
// **Your task.**
// Subtract from each cell of `a` the mean of its row. Give each row to a team of `TEAM` threads: block 0's teams take
// the first rows, block 1's the next, and so on. Blocks come in several sizes, the last may have teams to spare, and a
// row may be shorter or longer than a team. Use a group, and write no mask of your own.
//
// `rows` is the number of rows of `a`; `columns` is the number of columns of `a`.
//
// The result, as NumPy would work it out on a CPU:
//
// ```python
// def spec(a):
//     return a - a.mean(axis=1, keepdims=True)
// ```
//
// For example:
//
// ```text
// a = [[ 3  1  4  1  5  9  2  6  5  4]
//      [ 2  7  1  8  2  8  1  8  2 11]]
//
// centre_rows<<<1, 32>>>(out, a, /*rows=*/2, /*columns=*/10)
//
// out = [[-1 -3  0 -3  1  5 -2  2  1  0]
//        [-3  2 -4  3 -3  3 -4  3 -3  6]]
// ```
//
// The grader also checks:
//
// - Global loads by the busiest thread: at most 4 in the example. Share a row out among its team. A thread may read
//   its own cells twice.
// - Shared stores: none. Pass values from lane to lane, with no shared memory.
// - Atomics: none. Solve this one without atomics.
// - Calls whose mask names a lane that has left: none. Name only your own team, as a group's calls do.
//
// Grade it: simt check cooperative_groups
// Stuck?    simt hint cooperative_groups

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
namespace cg = cooperative_groups;

constexpr int TEAM = 8;

__global__ void centre_rows(float *out, const float *a, int rows, int columns) {
    // Your code here.
}
