"""Stands in for `numba.cuda`: the host's half is implemented here, and the kernel's half is named for the front end."""

# ruff: noqa: F401 (every import here is a re-export)

import pkgutil
import sys
from typing import Any

from simt.cuda.cudadrv import devicearray, devices, driver
from simt.cuda.cudadrv.devices import (
    MemoryInfo,
    cuda_error,
    defer_cleanup,
    detect,
    get_current_device,
    gpus,
    is_available,
    is_bfloat16_supported,
    is_float16_supported,
    is_fp8_supported,
    is_supported_version,
    list_devices,
    profile_start,
    profile_stop,
    profiling,
    require_context,
    select_device,
)
from simt.cuda.cudadrv.devices import get_context as current_context
from simt.cuda.cudadrv.devices import reset as close
from simt.cuda.cudadrv.error import CudaSupportError, KernelRuntimeError
from simt.cuda.cudadrv.runtime import runtime
from simt.python.frontend import texts as _texts
from simt.python.frontend.symbols import KERNEL_NAMES, Symbol
from simt.python.frontend.type_names import SCALARS as _SCALARS
from simt.python.host.arrays import (
    In,
    InOut,
    Out,
    as_cuda_array,
    device_array,
    device_array_like,
    is_cuda_array,
    managed_array,
    mapped,
    mapped_array,
    mapped_array_like,
    pinned,
    pinned_array,
    pinned_array_like,
)
from simt.python.host.device_array import from_cuda_array_interface, to_device
from simt.python.host.left_out import LEFT_OUT
from simt.python.host.left_out import missing_from as _missing_from
from simt.python.host.streams import (
    default_stream,
    event,
    event_elapsed_time,
    external_stream,
    legacy_default_stream,
    per_thread_default_stream,
    stream,
    synchronize,
)

implementation = "simt"
_texts.start_remembering()  # For kernels that are made by `exec`.

_CACHE_HINTS = ("ldca", "ldcg", "ldcs", "ldlu", "ldcv", "stcg", "stcs", "stwb", "stwt")
globals().update(LEFT_OUT, **{name: Symbol(f"cuda.{name}") for name in (*KERNEL_NAMES, *_CACHE_HINTS)})
globals().update({name: each for name, each in _SCALARS.items() if name not in ("bool", "float16", "f2")})
# These three are modules in numba.cuda, so `from numba.cuda.libdevice import sinf` has to work.
sys.modules.update({f"{__name__}.{name}": globals()[name] for name in ("cg", "fp16", "libdevice")})

# Names that are imported on first use, to keep start-up short and numba out of it.
_ON_DEMAND = {
    "jit": "simt.python.dispatcher:jit",
    "reduce": "simt.cuda.reduction:Reduce",
    "Reduce": "simt.cuda.reduction:Reduce",
    "vectorize": "simt.cuda.vectorizers:vectorize",
    "guvectorize": "simt.cuda.vectorizers:guvectorize",
    "random": "simt.cuda.random",
    "dispatcher": "simt.cuda.dispatcher",
    "types": "numba.core.types",
    "config": "numba.core.config",
}
# `import *` must not shadow the standard library's random.
__all__ = sorted({name for name in (*globals(), *_ON_DEMAND) if name[0] != "_"} - {"Any", "pkgutil", "random", "sys"})


def __getattr__(name: str) -> Any:
    return pkgutil.resolve_name(_ON_DEMAND[name]) if name in _ON_DEMAND else _missing_from("numba.cuda")(name)
