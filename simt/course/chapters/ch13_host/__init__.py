"""Chapter 13: the code round the kernels. Copies, streams, events and pinned memory."""

from simt.course.authoring import Chapter, Text

CHAPTER = Chapter(
    title="The host",
    intro="""
    So far the grader has put your arrays on the GPU and launched your kernels. In this chapter the kernels are given,
    and that job is yours. You write a plain function, which runs on the *host*: the CPU.

    The host and the GPU, or *device*, each have their own memory, and the link between them is much slower than
    either. They also run at the same time. A launch only puts the kernel in a queue, called a *stream*, and the host
    goes straight on. So host code is about two things: moving little, and waiting at just the right moments.

    The simulator does each piece of work at once, but it knows what a GPU would still be doing. A missing wait fails
    here every time, though on a GPU it may fail only now and then. The limits count what your code *allows* to overlap,
    and never use a clock.

    Run the box below once. In this chapter `course.show` draws a timeline of your copies and launches, and
    `course.costs` counts them.
    """,
    closing=[
        Text("""
        ## What you have now

        - Copy once, and keep data on the device for as long as you can.
        - Time the GPU with events, not with the host's clock.
        - For overlap you need pinned memory, separate streams, and a host that queues work without waiting.
        - Before anyone writes a buffer again, ask who last read it, and what makes the writer wait for that reader.
        - Wait for as little as will do: a stream for an event, the host for an event, the host for a stream. The whole
          device comes last.

        The course goes on in CUDA C++ alone, with what is new in the H100. `simt lab --cpp` adds it to your copy.
        """),
    ],
)
