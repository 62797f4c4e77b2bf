"""Chapter 6: a library's argmax, piece by piece."""

from simt.course.authoring import Chapter, Code, Text

CHAPTER = Chapter(
    title="Reduction",
    intro="""
    "The largest value of each row, and where it is" is the last step of every classifier. *Where it is* is called the
    **argmax**. This chapter builds it the way that a deep learning library does. The design follows MindSpore's, which
    has four kernels for the one job.

    They differ in the size of the **team** of threads that takes a row. Too large a team has members with nothing to
    read. Too small a team leaves most of the GPU idle when the rows are few and long.

    | Length of a row | Team |
    |---|---|
    | up to 4 | one thread |
    | up to 96 | one warp |
    | up to 384 | four warps |
    | more | a whole block |

    What you build in one puzzle is given to you in the next, so you can start anywhere. You need the shuffles of
    chapter 4. Run the box below once, then fill in each kernel and run its box. Hints are folded under each.
    """,
    closing=[
        Text("""
        ## What you have now

        Every reduction here has the same three parts: a rule that combines two candidates in any order, a start value
        that changes nothing, and a ladder from a thread's loop to a warp's shuffles to a block's shared memory.

        `simt.kernels` puts them together, for any axis and for minimums too, and picks the team from the length of the
        rows. Its source, `simt/kernels/reduction.py`, should now be easy to read.
        """),
        Code("""
        from simt.kernels import max_with_index

        scores = np.float32([[1, 7, 7], [-np.inf, -np.inf, -np.inf], [2, np.nan, 9]])
        max_with_index(scores, axis=1)
        """),
    ],
)
