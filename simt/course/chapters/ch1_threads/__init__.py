"""Chapter 1: which thread does which piece of the work."""

from simt.course.authoring import Chapter, Text

CHAPTER = Chapter(
    title="Threads",
    intro="""
    An array is a row of numbers, and each place in it is a **cell**. An ordinary program walks over the cells with a
    loop. A program for a GPU, or graphics *card*, starts a **thread**, a small worker, for each cell, and you write
    only the loop's body. That function is called a **kernel**, and every kernel begins with one question: *which cell
    is mine?*

    Jupyter's menus use two of these words for other things: its "kernel" is the Python behind this page, and its
    "cells" are the page's parts. In these lessons a cell is always in an array, a kernel is always your function, and
    code is in a **box**.

    **How to work.** Click in the box below, and press Shift+Enter to run it. Then, for each puzzle, fill in the kernel
    and run its box, whose last line grades it. Hints are folded under each box. You need no GPU: the kernels are real
    `numba.cuda` code, but here a simulator runs them, and stops at mistakes that a GPU lets through.

    Inside a kernel you have numbers, arithmetic, `if`, `for`, `while`, and indexing such as `a[i]`. `a.size` is the
    number of cells. There are no lists, and no whole-array operations such as `a + 10`. To see what each thread holds,
    put `print(i, a[i])` in the kernel.

    **To pass**, in every chapter, a kernel must do these on random inputs of several sizes:

    - Give the result that the puzzle's NumPy code gives. Floats may differ in their last digits.
    - Write every cell of the result, which starts as rubbish, and leave the inputs as they were.
    - Make no mistake that the simulator stops at, such as a bad index or a loop that goes on far too long.
    - Keep to what is listed under the puzzle's example.

    If it fails, you see the smallest case that went wrong, and can step through that run. Reports also name a thread's
    *warp* and *lane*, which you can ignore until chapter 3.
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
