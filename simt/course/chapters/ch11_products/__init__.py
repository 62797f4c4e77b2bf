"""Chapter 11: the steps from a tiled matrix product towards a library's."""

from simt.course.authoring import Chapter, Text

CHAPTER = Chapter(
    title="Matrix products",
    intro="""
    A GPU can do arithmetic far faster than it can fetch the numbers. A kernel's **intensity** is how many operations it
    does for each byte that it fetches. Its speed in operations is at most the memory's speed times that intensity, and
    at most what the arithmetic units can do. Those two bounds are called the **roofline**. Under the first, only
    fetching less will help.

    The plain matrix product loads two floats for each multiplication and addition: 2 operations for 8 bytes. Yet every
    cell is needed many times over, so a better kernel can fetch it once and use it often. Puzzle 2.7 did that with
    shared memory. This chapter does it with registers, then with both, and then with smaller numbers.

    Throughout, `out` is `a @ b`, and the **depth** is the number of terms in each sum: `a.shape[1]`.

    Run the box below once, then fill in each kernel and run its box. Hints are folded under each.
    """,
    closing=[
        Text("""
        ## What you have now

        | Kernel | Global loads for each term | Shared loads for each term |
        |---|---|---|
        | A thread for each cell | 2 | 0 |
        | Shared tiles of 8 by 8 | 1/4 | 2 |
        | Register tiles of 4 by 4 | 1/2 | 0 |
        | Both, in blocks of 32 by 32 cells | 1/16 | 1/2 |

        Larger tiles are not free. They take registers and shared memory, so fewer warps fit on the GPU at once, and
        they make fewer blocks. Libraries keep many sizes of tile, split the depth when blocks are too few, and choose
        by the shape of the matrices.
        """),
    ],
)
