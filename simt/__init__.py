"""simt runs numba.cuda kernels lane by lane on a CPU and names the faults that a GPU hides."""

import pkgutil
from typing import TYPE_CHECKING, Any

from simt.loading import without_collecting

if TYPE_CHECKING:
    from simt import cpp, cuda
    from simt.dropin import install
    from simt.errors import CompileError, SimtError
    from simt.gpu.crosscheck import crosscheck
    from simt.machine.schedules import Lockstep, Random, WarpByWarp
    from simt.reports.findings import Finding, KernelFault
    from simt.residency import occupancy
    from simt.runtime.experiments import costs
    from simt.tracing import trace, witness

# Each name is imported on first use, so that a program pays only for what it needs.
_HOMES = {
    "simt.reports.findings": ("Finding", "KernelFault"),
    "simt.dropin": ("install",),
    "simt.errors": ("CompileError", "SimtError"),
    "simt.gpu.crosscheck": ("crosscheck",),
    "simt.machine.schedules": ("Lockstep", "Random", "WarpByWarp"),
    "simt.residency": ("occupancy",),
    "simt.runtime.experiments": ("costs",),
    "simt.tracing": ("trace", "witness"),
}
__all__ = [
    "CompileError",
    "Finding",
    "KernelFault",
    "Lockstep",
    "Random",
    "SimtError",
    "WarpByWarp",
    "costs",
    "cpp",
    "crosscheck",
    "cuda",
    "install",
    "occupancy",
    "trace",
    "witness",
]


def load_ipython_extension(shell: Any) -> None:
    """`%load_ext simt` adds `%%cuda` cells."""
    shell.register_magics(pkgutil.resolve_name("simt.dropin.magic:CudaMagics"))


def __getattr__(name: str) -> Any:
    if name in ("cpp", "cuda", "kernels"):
        with without_collecting():
            return pkgutil.resolve_name(f"simt.{name}:")
    for module, names in _HOMES.items():
        if name in names:
            return pkgutil.resolve_name(f"{module}:{name}")
    raise AttributeError(f"module 'simt' has no attribute {name!r}")
