"""Chapter 11: the steps from a tiled matrix product towards a library's."""

from simt.course.authoring import Chapter, Text

CHAPTER = Chapter(
    title="Matrix products",
    intro="""
    A GPU can do arithmetic far faster than it can fetch the numbers, and the plain matrix product loads two floats for
    each multiplication and addition. Yet every cell is needed many times over, so a better kernel can fetch it once and
    use it often. Puzzle 2.7 did that with shared memory.

    This chapter starts with two ways to judge a kernel before it runs: the roofline, and occupancy. Then it climbs
    towards a library's product with tiles in registers, tiles within tiles, more blocks, and smaller numbers.

    Throughout, `out` is `a @ b`, and the **depth** is the number of terms in each sum: `a.shape[1]`.

    Run the box below once, then fill in each kernel and run its box. Hints are folded under each.
    """,
    closing=[
        Text("""
        ## What you have now

        | Kernel | Global loads for each term | Intensity, if no cache helps | Shared loads for each term |
        |---|---|---|---|
        | A thread for each cell | 2 | 1/4 | 0 |
        | Shared tiles of 8 by 8 | 1/4 | 2 | 2 |
        | Register tiles of 4 by 4 | 1/2 | 1 | 0 |
        | Both, in blocks of 32 by 32 cells | 1/16 | 8 | 1/2 |

        A term is 2 operations, and here each lane's load counts as 4 bytes, whatever sectors it shares. An H100's roofs
        meet at an intensity of 20, so libraries use still larger tiles, such as 128 by 128.

        Those are not free. They take registers and shared memory, which lowers the occupancy, and they make fewer
        blocks. So libraries keep many sizes of tile, split the depth when blocks are too few, and choose by the shape
        of the matrices. For a kernel of your own, ask `simt.costs` which roof it is under before you tune it.
        """),
    ],
)
