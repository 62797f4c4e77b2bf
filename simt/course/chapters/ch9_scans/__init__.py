"""Chapter 9: scans of any length, and the algorithms that are built on them."""

from simt.course.authoring import Chapter, Text

CHAPTER = Chapter(
    title="Scans at work",
    intro="""
    A loop that appends to a list knows where each item goes, because it has placed all the earlier ones. A thread does
    not. A **scan** tells it: let each thread say how many items it has, and the sum of the counts before its own is
    its place. That sum leaves out the thread's own count, so it is called an **exclusive** scan.

    This chapter takes the scan from one block to any length, and then filters, compresses and sorts with it. Most
    puzzles give you `scan_block`, which is puzzle 2.6 as a device function, made exclusive. The last puzzle finds its
    places by a search instead. Here a **tile** is the piece of the array that one block works on, a cell for each
    thread.

    Run the box below once, then fill in each kernel and run its box. Hints are folded under each.
    """,
    closing=[
        Text("""
        ## What you have now

        One recipe for output whose size depends on the data: **count, scan, place**.

        | Job | What each thread counts |
        |---|---|
        | Filter | 1 if it keeps its value |
        | Run lengths | 1 if a run starts at its cell |
        | Radix sort | 1, in the counter of its digit |

        Tickets from an atomic also give each item a place, and take less code. Use a scan when the order matters, or
        when the result must be the same in every run. When the input is sorted, a search can find the place instead.
        """),
    ],
)
