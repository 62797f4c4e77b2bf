"""Chapter 2: threads of a block work together through shared memory and barriers."""

from simt.course.authoring import Chapter, Text

CHAPTER = Chapter(
    title="Shared memory",
    intro="""
    The arrays that you pass to a kernel live in **global memory**, which is large and far from the processors. Each
    block also has a small, fast **shared memory** of its own. Most fast kernels follow one plan: copy a piece of the
    input into shared memory, wait until the copy is whole, then work on it there.

    From here on it matters more how you reach a result. The grader counts what your kernel does, and each puzzle lists
    the counts that it limits. A **load** is one thread reading one cell, and a **store** is one thread writing one.
    Each is *global* or *shared*, after the memory that the cell is in. Note that `out[i] += x` is both, so keep a
    running total in a variable and store it once.

    Run the box below first.
    """,
    closing=[
        Text("""
        ## What you have now

        Load, wait, use. For every shared cell, ask two questions. Is there a barrier between its being written and
        another thread reading it? Is there one between that read and its being written again?

        You have been saving loads on trust. The next chapter shows what a load costs, and why some cost eight times as
        much as others.
        """),
    ],
)
