"""Chapter 8: kernels that look right and often pass. The last three bugs come from real libraries."""

from simt.course.authoring import Chapter, Text

CHAPTER = Chapter(
    title="Detective",
    intro="""
    Each kernel here looks right, and is right on the small example that its author tried. Each has a bug. The first
    four stories are made up; the last three bugs were in real libraries.

    **How to work.** Run the box below once. Then, for each puzzle:

    1. Read the kernel, and try to name the bug. Run its box, which says "not started" until you change the code.
    2. Run the box after the hints, which shows the symptom.
    3. For the simulator's own account, add `anyway=True` to the puzzle's `course.check(...)`. It names the threads and
       the lines, and lets you step through the run.
    4. Mend the kernel. Keep its design: the limits are there to rule out starting again with something slow.

    Several symptoms come from `simt.witness`. It runs a launch with the threads in different orders, all of which a GPU
    may choose, and reports two that disagree.
    """,
    closing=[
        Text("""
        ## What you have now

        A list of questions for any kernel, yours or another's:

        - What happens on the *second* trip round each loop? Is a cell rewritten while someone may still read it?
        - Does every thread of the block reach every barrier, and is every lane in the mask that it passes?
        - Does a thread read what another *block* wrote in the same launch?
        - Does anything rest on a warp keeping in step?
        - Can the data equal, or pass, a value that stands for "nothing yet"?

        And a list of inputs to try: more than one warp, more than one block, more work than threads, ties, and
        infinities. `simt run your_script.py` puts your own `numba.cuda` programs under the same checks.
        """),
    ],
)
