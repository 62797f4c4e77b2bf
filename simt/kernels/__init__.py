"""Complete kernels to use and to read. Each is written once, and runs on `target="cpu"` and `target="gpu"`."""

from simt.kernels.convolution import conv1d
from simt.kernels.reduction import max_with_index, min_with_index
from simt.kernels.sort import sort_with_index

__all__ = ["conv1d", "max_with_index", "min_with_index", "sort_with_index"]
