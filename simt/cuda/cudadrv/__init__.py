"""The paths under numba.cuda.cudadrv that programs import."""

from simt.python.host.left_out import missing_from

__getattr__ = missing_from("numba.cuda.cudadrv")
