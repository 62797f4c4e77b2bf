"""numba.cuda's spellings, for the reports."""

from simt.reports.language import Language, Wording

NUMBA = Language(
    name="python",
    barrier="cuda.syncthreads()",
    warp_barrier="cuda.syncwarp()",
    grid_barrier="cuda.cg.this_grid().sync()",
    fence="cuda.threadfence()",
    block_fence="cuda.threadfence_block()",
    ballot="cuda.ballot_sync",
    atomic_add="cuda.atomic.add",
    atomic_max="max",
    atomic_exchange="cuda.atomic.exch",
    between_indices=", ",
    extent="{array}.shape[{axis}]",
    dynamic_bytes="the launch's fourth number",
    unset_fix="Give {variable} a value before line {line}.",
    unwritten_local_fix="Write the cell before you read it; cuda.local.array does not start at zero.",
    unwritten_global_fix="Fill the array first, as with cuda.to_device(np.zeros(...)); device_array does not clear it.",
    zero_divisor_why="A kernel raises no error for it: // and % give 0, and / gives infinity or NaN.",
    widening=Wording(
        "a Python number turns float32 arithmetic into float64",
        "Python's numbers are 64 bits wide, and most GPUs run float64 many times slower than float32.",
        "Wrap the number, here or where the variable starts: np.float32(0.5), total = np.float32(0).",
    ),
)
