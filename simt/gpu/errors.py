"""What can go wrong between simt and a GPU."""

from simt.errors import SimtError


class NoGpuError(SimtError):
    """A GPU was asked for and cannot be had. The message says why, and what mends it."""


class GpuError(SimtError):
    """numba.cuda or the driver refused a kernel, or the kernel failed on the GPU."""


class RecordingError(SimtError):
    """A file of recorded GPU results cannot be read."""
