"""The chapter for a learner of CUDA C++: each function's extents, and the passages that read otherwise."""

from simt.course.cpp.wording import InCpp

CELLS = {"n": "a.size"}
ROWS = {"rows": "a.shape[0]", "columns": "a.shape[1]"}

CHAPTER = InCpp(
    says={
        "Run the box below once.": (
            "Every CUDA call returns an error code, which a real program checks. Here you may leave that out: a call "
            "that fails, and whose code you never read, fails the puzzle. So does memory, a stream or an event that "
            "you make and do not release.\n\nRun the box below once."
        ),
        "The course goes on in CUDA C++ … adds it to your copy.": "",
    }
)

PUZZLES = {
    "copies": InCpp(
        CELLS,
        {
            "It starts as garbage.": "It starts as garbage. Sizes are in bytes: `n * sizeof(float)`.",
            "Or do both steps at once, with `d = cuda.to_device(a)`.": "The destination comes first.",
            "It fills `out`, … move a name.": "",
            "You can also hand … freed for you.": (
                "Both kinds of pointer are a `float *`, and the compiler cannot tell them apart. The host must not "
                "follow the device's, nor a kernel the host's. Release each allocation with `cudaFree(d)`: in this "
                "chapter a leak fails the puzzle, and so does a call that returns an error which you never read."
            ),
            "Swap the two names": "Swap the two pointers",
            "Only the names move.": "No cell moves.",
        },
    ),
    "events": InCpp(CELLS, {"makes one.": "makes one, and `cudaEventDestroy(start)` releases it."}),
    "overlap": InCpp(
        ROWS,
        {
            "makes a stream.": "makes a stream, and `cudaStreamDestroy(stream)` releases it, without waiting.",
            "queues a launch on it.": "queues a launch on it. The 0 asks for no extra shared memory.",
            "the function below took": "this puzzle's function in Python took",
        },
    ),
    "staging": InCpp(
        ROWS, {"allocates pinned memory.": "allocates pinned memory, and `cudaFreeHost(buffer)` releases it."}
    ),
    "stream_race": InCpp(ROWS),
}
