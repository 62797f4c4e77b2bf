"""Reaches the real numba.cuda and its GPU, or says exactly why that cannot be done."""

import importlib
import importlib.util
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from importlib.metadata import version
from typing import Any

import numpy as np

from simt.errors import GpuError, NoGpuError
from simt.python.serving.importer import suspended

INSTALL = 'python -m pip install "numba-cuda[cu13]>=0.30,<0.31" "numpy<2.5"'


def _import_cuda() -> Any:
    if sys.platform == "emscripten":
        raise NoGpuError("This needs simt installed on a computer with an NVIDIA GPU: a browser cannot reach one.")
    if importlib.util.find_spec("numba_cuda") is None:
        raise NoGpuError(f"Running on a GPU needs NVIDIA's numba-cuda, which is not installed. Run:\n  {INSTALL}")
    try:
        cuda = importlib.import_module("numba.cuda")
        if cuda.config.ENABLE_CUDASIM:
            raise NoGpuError(
                "NUMBA_ENABLE_CUDASIM is set, so numba.cuda would run on the CPU. Run:\n  unset NUMBA_ENABLE_CUDASIM"
            )
        # numba.cuda does not import these by itself. The first is the one that fails under too new a NumPy.
        for name in ("np.arrayobj", "random", "libdevice", "fp16"):
            importlib.import_module(f"numba.cuda.{name}")
    except (ImportError, AttributeError) as error:
        if "numpy" in str(error).lower():
            raise NoGpuError(f"numba-cuda cannot work under NumPy {np.__version__}. Run:\n  {INSTALL}") from error
        raise NoGpuError(f"numba-cuda is installed but does not load ({error}). Run:\n  {INSTALL}") from error
    return cuda


@contextmanager
def numba_cuda() -> Iterator[Any]:
    """The real numba.cuda, which compiles without a GPU. Use it, and its objects, only inside the block."""
    with suspended(), warnings.catch_warnings():
        # A lesson's grid is small on purpose.
        warnings.filterwarnings("ignore", message="(?s).*(under-utilization|Host array used in CUDA kernel)")
        yield _import_cuda()


@contextmanager
def on_gpu() -> Iterator[Any]:
    """The same, with a GPU behind it."""
    with numba_cuda() as cuda:
        if not cuda.is_available():
            reason = " ".join(str(cuda.cuda_error() or "the driver found no device").split()).rstrip(".")
            raise NoGpuError(
                f"No NVIDIA GPU can be used ({reason}). Install NVIDIA's driver from https://www.nvidia.com/drivers "
                "until this command lists your card:\n  nvidia-smi"
            )
        try:
            yield cuda
        except (cuda.core.errors.NumbaError, cuda.cudadrv.error.CudaDriverError) as error:
            raise GpuError(f"numba.cuda failed: {error}") from error


def require_gpu() -> None:
    """Raises NoGpuError unless kernels can run on a GPU."""
    with on_gpu():
        pass


def card_name() -> str:
    with on_gpu() as cuda:
        name = cuda.get_current_device().name
        return name.decode() if isinstance(name, bytes) else name


def describe_gpu() -> dict[str, str]:
    """What a result was measured on, and when."""
    with on_gpu() as cuda:
        driver = ".".join(map(str, cuda.cudadrv.driver.driver.get_version()))
    packages = {package: version(package) for package in ("numba", "numba-cuda")}
    return {"card": card_name(), "CUDA driver": driver, **packages, "numpy": np.__version__, "date": str(date.today())}
