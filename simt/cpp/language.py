"""CUDA C++'s spellings, for the reports."""

from simt.reports.language import Language, Wording

CPP = Language(
    name="cuda",
    barrier="__syncthreads()",
    warp_barrier="__syncwarp()",
    grid_barrier="cooperative_groups::this_grid().sync()",
    fence="__threadfence()",
    block_fence="__threadfence_block()",
    ballot="__ballot_sync",
    atomic_add="atomicAdd",
    atomic_max="atomicMax",
    atomic_exchange="atomicExch",
    between_indices="][",
    extent="the size that {array} is declared with",
    dynamic_bytes="the third number in <<<blocks, threads, bytes>>>",
    unset_fix="Give {variable} a value on every path, or from the start, on line {line}.",
    unwritten_local_fix="Write the cell before you read it, or declare it with `= {}`; it does not start at zero.",
    unwritten_global_fix=(
        "Fill the memory first, with cudaMemset or cudaMemcpy, which count in bytes; cudaMalloc does not clear it."
    ),
    zero_divisor_why="C++ leaves the result undefined, and a GPU raises no error: it goes on with a wrong number.",
    widening=Wording(
        "a double literal turns float arithmetic into double",
        "A literal such as 0.5 is a double, and most GPUs run double many times slower than float.",
        "End the literal with f, as in 0.5f.",
    ),
)
