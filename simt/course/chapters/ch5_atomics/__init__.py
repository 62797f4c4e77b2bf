"""Chapter 5: how threads that share no barrier work on the same memory."""

from simt.course.authoring import Chapter, Text

CHAPTER = Chapter(
    title="Atomics and order",
    intro="""
    Blocks run in any order, some at the same time and some not, and `syncthreads` does not reach from one to another.
    So far we have kept them apart: no two blocks touched the same cell. This chapter lets them.

    It takes two tools. An **atomic** changes one cell without being interrupted. A **fence** orders a thread's accesses
    to *different* cells. Mistakes with either can pass a million runs on a GPU and fail the next. The simulator checks
    whether your code *guarantees* an order, not whether it got one. When a kernel's result could depend on which thread
    comes first, the grader also runs it with the threads in other orders. To the limits, an atomic counts as a store,
    and also as a load if you use what it returns.

    Run the box below once, then fill in each kernel and run its box. Hints are folded under each.
    """,
    closing=[
        Text("""
        ## What you have now

        Take the first of these that does the job:

        | You need | Use |
        |---|---|
        | A count, sum, minimum or maximum | An atomic, after combining what you can in the warp or the block |
        | Some other update of one cell | A compare-and-swap loop |
        | One finishing step after all blocks | A second launch, or the last block done |
        | Many steps, each after all blocks | A launch for each, or a grid sync |
        | Several cells changed together | A lock |

        Data passes safely from one block to another in this order: write, fence, atomic; then atomic, fence, read.
        """),
    ],
)
