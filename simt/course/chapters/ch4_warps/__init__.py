"""Chapter 4: what the 32 threads of a warp can do together."""

from simt.course.authoring import Chapter, Text

CHAPTER = Chapter(
    title="Warps",
    intro="""
    A block is cut into **warps** of 32 threads: threads 0 to 31, 32 to 63, and so on. A thread's place in its warp,
    from 0 to 31, is its **lane**. The lanes of a warp can read each other's variables directly, with no shared memory
    and no barrier. Most fast kernels are built from the few patterns in this chapter.

    Every block here is a whole number of warps, so with `i = cuda.grid(1)` a thread's lane is `i % 32`, also spelt
    `cuda.laneid`, and its warp is number `i // 32` of the grid. Unless a puzzle says otherwise, there is exactly one
    thread for each cell of `a`, and you need no guard.

    Run the box below once, then fill in each kernel and run its box. Hints are folded under each.
    """,
    closing=[
        Text("""
        ## What you have now

        | To | Use |
        |---|---|
        | Read one lane's value | `shfl_sync` |
        | Read a neighbour, reduce or scan | `shfl_up_sync`, `shfl_down_sync` |
        | Give every lane the result | `shfl_xor_sync` |
        | Count or number the lanes that say yes | `ballot_sync`, `popc`, `lanemask_lt` |
        | Group lanes by value | `match_any_sync` |
        | Order a warp's reads and writes of memory | `syncwarp` |

        Each call that ends in `_sync` begins with a mask of the lanes that take part, and all of them must make it.
        None of this reaches past one warp. The next chapter lets any two threads of a grid work together.
        """),
    ],
)
