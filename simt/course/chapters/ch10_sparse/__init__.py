"""Chapter 10: work whose shape depends on the data."""

from simt.course.authoring import Chapter, Text

CHAPTER = Chapter(
    title="Sparse and irregular",
    intro="""
    So far a thread could work out its cells from its own number. Now the data decides: which cells a row has, which
    points of a network are next, where a key lands, how long a job takes. Two questions come up each time. Can two
    threads arrive at the same cell? And does one thread get far more work than the rest?

    Several puzzles keep lists of different lengths end to end in one array. A second array, `starts`, says where each
    begins: list `r` is the cells from `starts[r]` up to, but not including, `starts[r + 1]`. So `starts` has one cell
    more than there are lists, and a list may be empty.

    Run the box below once, then fill in each kernel and run its box. Hints are folded under each.
    """,
    closing=[
        Text("""
        ## What you have now

        | The trouble | The cure |
        |---|---|
        | Short lists of about one length | A thread for each |
        | Long lists | A warp or a block for each |
        | Jobs of very different lengths | A queue, from which each block takes the next |
        | Several threads find the same thing | A compare-and-swap, so that exactly one of them wins |
        | Each cell needs its neighbours first | Find the cells that do not need each other, and do those together |
        """),
    ],
)
