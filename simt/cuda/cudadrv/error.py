"""The driver's exceptions, which programs name in `except` clauses."""

from simt.python.host.errors import CudaAPIError, CudaDriverError, CudaSupportError

__all__ = ["CudaAPIError", "CudaDriverError", "CudaSupportError"]
