"""The bug: 0xFFFF does not mean "my 16 lanes" but lanes 0 to 15, so the upper half passed a mask that left itself out.

Each half now names itself, and the two are independent: one can shuffle while the other has no row. Another sound
way is to keep all 32 lanes in, with 0 in those that have no row, and pass the full mask. In this kernel the full mask
passes even inside the guard, but only because the lanes with no row do nothing more: a warp does not wait for lanes
that have exited. Puzzle 4.7 shows what happens when they go on.
"""

from simt import cuda

GROUP = 16


@cuda.jit
def short_row_sums(out, a):
    row, column = cuda.grid(1) // GROUP, cuda.grid(1) % GROUP
    if row < a.shape[0]:
        first_lane = cuda.laneid // GROUP * GROUP
        mask = ((1 << GROUP) - 1) << first_lane
        total = a[row, column]
        for distance in (8, 4, 2, 1):
            total += cuda.shfl_xor_sync(mask, total, distance)
        if column == 0:
            out[row] = total
