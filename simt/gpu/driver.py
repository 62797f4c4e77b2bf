"""Reaches the real numba.cuda and its GPU, or says exactly why that cannot be done."""

import importlib
import importlib.util
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from importlib.metadata import version
from types import ModuleType
from typing import Any

import numpy as np

from simt.gpu.errors import GpuError, NoGpuError

INSTALL = 'python -m pip install "numba-cuda[cu13]>=0.30,<0.31" "numpy<2.5"'

# NVIDIA's modules, while simt's stand in their place in sys.modules.
_real_modules: dict[str, ModuleType] = {}


def _from_simt(module_name: str) -> bool:
    return module_name.partition(".")[0] == "simt"


def _swap_cuda_modules(modules: dict[str, ModuleType]) -> dict[str, ModuleType]:
    """Puts these in the place of numba.cuda and everything under it, and returns what was there."""
    names = [name for name in sys.modules if f"{name}.".startswith("numba.cuda.")]
    removed = {name: sys.modules.pop(name) for name in names}
    sys.modules.update(modules)
    numba = vars(importlib.import_module("numba"))
    numba.pop("cuda", None)
    if "numba.cuda" in modules:
        numba["cuda"] = modules["numba.cuda"]
    return removed


@contextmanager
def _without_dropin() -> Iterator[None]:
    """Under `simt run`, the name numba.cuda means simt. NVIDIA's package imports itself by it while it works."""
    finders = sys.meta_path[:]
    others = [finder for finder in finders if not _from_simt(finder.__module__)]
    served = sys.modules.get("numba.cuda")
    if others == finders and not (served and _from_simt(served.__name__)):
        yield
        return
    sys.meta_path[:] = others
    stand_ins = _swap_cuda_modules(_real_modules)
    try:
        yield
    finally:
        _real_modules.update(_swap_cuda_modules(stand_ins))
        sys.meta_path[:] = finders


def _import_cuda() -> Any:
    if importlib.util.find_spec("numba_cuda") is None:
        raise NoGpuError(f"Running on a GPU needs NVIDIA's numba-cuda, which is not installed. Run:\n  {INSTALL}")
    try:
        cuda = importlib.import_module("numba.cuda")
        if cuda.config.ENABLE_CUDASIM:
            raise NoGpuError(
                "NUMBA_ENABLE_CUDASIM is set, so numba.cuda would run on the CPU. Run:\n  unset NUMBA_ENABLE_CUDASIM"
            )
        importlib.import_module("numba.cuda.np.arrayobj")  # Otherwise it fails later, at the first compilation.
    except (ImportError, AttributeError) as error:
        if "numpy" in str(error).lower():
            raise NoGpuError(f"numba-cuda cannot work under NumPy {np.__version__}. Run:\n  {INSTALL}") from error
        raise NoGpuError(f"numba-cuda is installed but does not load ({error}). Run:\n  {INSTALL}") from error
    return cuda


@contextmanager
def numba_cuda() -> Iterator[Any]:
    """The real numba.cuda, which compiles without a GPU. Use it, and its objects, only inside the block."""
    with _without_dropin(), warnings.catch_warnings():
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
