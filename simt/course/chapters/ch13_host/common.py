"""What the chapter's puzzles share."""

from simt.course.host.limits import host_limit

ALL_GOES_IN = host_limit("bytes copied in", at_least=lambda a: a.nbytes, why="Every row goes to the GPU.")
NO_NEW_DEVICE_MEMORY = host_limit(
    "bytes of new device memory", at_most=0, why="Use the device arrays that you are given."
)
OVERLAP = [
    ALL_GOES_IN,
    host_limit(
        "launches that no copy can overlap",
        at_most=0,
        why="While one row is computed, another must be free to travel. Look for a call with no stream, a wait in the "
        "loop, or one stream or event for every row. In a notebook, `course.show` draws what waits.",
    ),
    host_limit(
        "bytes copied that no launch can overlap",
        at_most=lambda a: 2 * a[0].nbytes,
        why="That leaves room for the first row in and the last row out.",
    ),
    host_limit(
        "waits for the whole device",
        at_most=0,
        why="Wait for your own streams. A wait for the device, or for the default stream, takes in others' work.",
    ),
    NO_NEW_DEVICE_MEMORY,
]


def shapes(rng):
    """Rows and columns: few rows and many, an odd and an even number, and rows of one block and of several."""
    return (2, 5), (3, 1), (5, 128), (4, 129), (7, int(rng.integers(260, 300)))
