"""Chapter 14: what a library's kernel for an H100 is made of. numba.cuda can spell little of it."""

from simt.course.authoring import Chapter, Text

CHAPTER = Chapter(
    title="Hopper",
    intro="""
    **Hopper** is the design of NVIDIA's H100, the card that this simulator follows. Most of its arithmetic is in units
    that multiply whole tiles of 16-bit numbers, and they are so fast that the hard part is keeping them fed. This
    chapter has the tools for both jobs. Only clusters are new with Hopper: the rest also runs on the cards just before.

    It is in C++ only. If you come from the Python course, an array is now a pointer to its first cell, with its rows
    one after another, and its extents are the kernel's last parameters. `cuda.syncthreads()` is `__syncthreads()`,
    a shared array is declared as `__shared__ float tile[64];`, and `threadIdx` and its kin need no prefix.

    Run the box below once, then fill in each kernel and run its two boxes. Hints are folded under each.
    """,
    closing=[
        Text("""
        ## What you have now

        | To | Use |
        |---|---|
        | Work in teams, with no masks to get wrong | `cg::tiled_partition`, `cg::reduce` |
        | Move and compute halves two at a time | `half2` |
        | Fetch a tile while you work on the last | `__pipeline_memcpy_async`, and two buffers |
        | Multiply tiles | `wmma`, or `mma` if you must know which lane has which cell |
        | Feed those from shared memory | `ldmatrix`, from a swizzled tile |
        | Share memory between blocks | A cluster |

        A fast matrix product is puzzles 14.4, 14.6 and 14.7 in one kernel: asynchronous copies fill swizzled buffers
        while `mma` works through the one before. The fastest on an H100 go two steps further, which this simulator
        leaves out. One thread asks a copy engine, the TMA, for a whole tile, and four warps multiply together with
        `wgmma`, straight from shared memory. The waits, the buffers and the swizzles are the ones that you now know.
        """),
    ],
)
