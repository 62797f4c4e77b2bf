"""The driver's classes, under the names that annotations and `isinstance` checks use."""

from simt.cuda.cudadrv.devices import Context, Device, MemoryInfo
from simt.cuda.cudadrv.error import CudaAPIError, CudaDriverError, CudaSupportError
from simt.python.host.streams import Event, Stream

__all__ = ["Context", "CudaAPIError", "CudaDriverError", "CudaSupportError", "Device", "Event", "MemoryInfo", "Stream"]
