"""Chapter 1: which thread does which piece of the work."""

from simt.course.authoring import Chapter, Text

CHAPTER = Chapter(
    title="Threads",
    intro="""
    A CPU program walks over an array with a loop. A GPU program starts a thread for each cell, and writes only the
    loop's body. This chapter is about the one question that every kernel begins with: *which cell is mine?*

    The kernels are real `numba.cuda` code. Here they run on a simulator, which needs no GPU and stops at mistakes that
    a GPU lets through.

    **How to work.** Run the cell below once. Then, for each puzzle, fill in the kernel and run its cell with
    Shift+Enter. The cell's last line grades it on fresh random inputs of several sizes. If it fails, you see the
    smallest case that went wrong, and can step through that run. Hints are folded under each cell.

    Inside a kernel you have numbers, arithmetic, `if`, `for`, `while`, and indexing such as `a[i]`, `a.size` and
    `a.shape[0]`. There are no lists, and no whole-array operations such as `a + 10`. To see what each thread
    holds, put `print(i, a[i])` in the kernel.
    """,
    closing=[
        Text("""
        ## What you have now

        A thread finds its cell from `blockIdx`, `blockDim` and `threadIdx`, checks that the cell exists, and strides
        on by the size of the grid if there is more to do. So far no thread has needed another's result. In the next
        chapter they do.

        `course.solution("grid_stride")` prints our answer to a puzzle, with the reason why it works.
        """),
    ],
)
