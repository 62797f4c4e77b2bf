"""Chapter 3: kernels that are right but slow, and the counts that say why."""

from simt.course.authoring import Chapter, Text

CHAPTER = Chapter(
    title="Cost",
    intro="""
    Every kernel in this chapter is already right. Each is also slow, for one reason, and your job is to remove it. A
    simulator cannot tell you how many microseconds a kernel takes. It can count the things that a GPU spends them on,
    and nearly all of those are paid **per warp**: 32 consecutive threads of a block, whose places 0 to 31 are called
    **lanes**. So stop asking what one thread does, and ask what 32 neighbours do at the same moment.

    **How to work.** Run the box below once. Run a puzzle's box as it stands: it says "not started" until you change the
    code. Then run the box after its hints, which shows the costs line by line, and find the line to blame. Change the
    kernel, and run both again. For a kernel of your own, the same table comes from
    `simt.costs(kernel[blocks, threads], *arguments)`.
    """,
    closing=[
        Text("""
        ## What you have now

        | If you see | Then |
        |---|---|
        | Few active lanes | Give the lanes of a warp the same kind of work |
        | Over 4 sectors a request, with 4-byte cells | Put neighbouring lanes on neighbouring addresses |
        | Bank conflicts | Pad the tile |
        | Many loads a thread | Use each loaded value for several results |
        | Float64 operations | Wrap Python's numbers in `np.float32` |

        Counts are not times. A GPU has caches, and runs other warps while one waits, so 8 times fewer sectors is
        seldom 8 times faster. Let the counts tell you what to try, and a real card whether it paid.
        """),
    ],
)
