"""The driver's exceptions, which programs name in `except` clauses."""

from simt.errors import SimtError

CUDA_ERROR_INVALID_HANDLE = 400


class CudaSupportError(ImportError):
    """There is no GPU. Never raised here."""


class CudaDriverError(SimtError):
    pass


class CudaAPIError(CudaDriverError):
    def __init__(self, code: int, msg: str) -> None:
        super().__init__(msg)
        self.code = code
        self.msg = msg
