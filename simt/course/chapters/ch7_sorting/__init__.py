"""Chapter 7: a library's sort, piece by piece."""

from simt.course.authoring import Chapter, Code, Text

CHAPTER = Chapter(
    title="Sorting",
    intro="""
    Quicksort decides what to do next from what it has just seen, which suits thousands of threads badly. A **sorting
    network** makes the same comparisons whatever the data, and many of them at once. This chapter builds the *bitonic*
    network, from one comparison up to rows too long for a block. The design follows the sort of Torch's GPU library,
    cutorch.

    The values that we sort are called **keys**, and none is NaN. What you build in one puzzle is given to you in the
    next. You need shared memory from chapter 2, and the butterfly from chapter 4.

    Run the box below once, then fill in each kernel and run its box. Hints are folded under each.
    """,
    closing=[
        Text("""
        ## What you have now

        One network, run in three places: in registers with shuffles, in shared memory with barriers, and in global
        memory with a launch for each step. The further apart two cells are, the more it costs to bring them together,
        so a good sort does every step in the nearest place that it can.

        `simt.kernels` has the whole of it, with indices, padding, any axis, NaN and descending order. It does not
        break ties by index, so equal keys may change places. Its source is `simt/kernels/sort.py`.
        """),
        Code("""
        from simt.kernels import sort_with_index

        sort_with_index(np.float32([[3, 1, 4, 1.5, 9], [2, 7, np.nan, 8, -1]]), axis=1, descending=True)
        """),
    ],
)
