from tests.course.variants import Right

ANSWERS = [
    Right(
        "lockstep",
        "syncwarp for one warp",
        {"    __syncthreads();": "if (length > 64) __syncthreads(); else __syncwarp();"},
    ),
]
