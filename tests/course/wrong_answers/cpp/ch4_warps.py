from tests.course.variants import Wrong

ANSWERS = [
    Wrong(
        "warp_broadcast",
        "loads in place of a shuffle",
        {"__shfl_sync(ALL_LANES, value, source)": "a[i / 32 * 32 + source]"},
        says="global loads",
    ),
    Wrong("warp_scan", "adds its own total", {"if (lane >= distance) ": ""}, says="differ"),
    Wrong(
        "syncwarp",
        "never waits",
        {"__syncwarp();\n        out": "out", "__syncwarp();": ""},
        says="does not allow __syncthreads()",
    ),
    Wrong("ballot", "counts itself", {"(1u << lane) - 1": "(2u << lane) - 1"}, says="no thread wrote"),
    Wrong("partial_mask", "the full mask", {"__shfl_sync(mask": "__shfl_sync(ALL_LANES"}, says="warp-sync"),
]
