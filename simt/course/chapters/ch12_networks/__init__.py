"""Chapter 12: the kernels between a neural network's matrix products."""

from simt.course.authoring import Chapter, Text

CHAPTER = Chapter(
    title="Neural networks",
    intro="""
    A neural network is matrix products with small steps between them. Those steps do little arithmetic, so their time
    goes on reading and writing memory, and a good kernel is one that passes over its data fewer times. This chapter
    writes the small steps of a transformer, the network behind language models.

    You need know nothing about networks: the NumPy code under each task is the whole definition. Most kernels here give
    each row a warp. In those, blocks are whole warps, the row is `cuda.grid(1) // 32`, and some warps may have no row.
    `math.exp`, `math.log` and `math.sqrt` work in kernels.

    Run the box below once, then fill in each kernel and run its box. Hints are folded under each.
    """,
    closing=[
        Text("""
        ## What you have now

        Three habits cover most kernels of this kind:

        - **Fuse.** A value that only the next step needs should stay in a register.
        - **Summarise.** If the summaries of two parts can be combined, a row can be done in one pass, in any pieces.
        - **Subtract first.** Take the mean or the peak away before you square or exponentiate.

        Flash attention is all three at once, with the tiles of chapter 11.
        """),
    ],
)
