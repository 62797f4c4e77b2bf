"""Names such as `cuda.threadIdx` that have a meaning only inside a kernel."""

from typing import Any, NoReturn

from simt.errors import SimtError

_VECTOR_ELEMENTS = ("int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64", "float32", "float64")
# CUDA C's spellings, with the sizes that they have on 64-bit Linux.
_VECTOR_ALIASES = {
    "char": "int8",
    "short": "int16",
    "int": "int32",
    "long": "int64",
    "longlong": "int64",
    "uchar": "uint8",
    "ushort": "uint16",
    "uint": "uint32",
    "ulong": "uint64",
    "ulonglong": "uint64",
    "float": "float32",
    "double": "float64",
}
VECTOR_TYPES = {f"{element}x{count}": (element, count) for element in _VECTOR_ELEMENTS for count in range(1, 5)} | {
    f"{alias}{count}": (element, count) for alias, element in _VECTOR_ALIASES.items() for count in range(1, 5)
}

COORDINATES = ("cuda.threadIdx", "cuda.blockIdx", "cuda.blockDim", "cuda.gridDim")
KERNEL_NAMES = (
    *("threadIdx", "blockIdx", "blockDim", "gridDim", "laneid", "warpsize", "grid", "gridsize"),
    *("shared", "local", "const", "atomic", "cg", "fp16", "libdevice"),
    *("syncthreads", "syncthreads_count", "syncthreads_and", "syncthreads_or", "syncwarp"),
    *("threadfence", "threadfence_block", "threadfence_system", "nanosleep"),
    *("shfl_sync", "shfl_up_sync", "shfl_down_sync", "shfl_xor_sync"),
    *("all_sync", "any_sync", "eq_sync", "ballot_sync", "match_any_sync", "match_all_sync"),
    *("activemask", "lanemask_lt", "popc", "brev", "clz", "ffs", "fma", "cbrt", "selp", "literal_unroll"),
    *VECTOR_TYPES,
)
# numba.cuda knows these only as attributes of the module: a kernel cannot use one that was imported by its name.
NEEDING_THE_MODULE = {
    *("threadIdx", "blockIdx", "blockDim", "gridDim", "laneid", "warpsize", "shared", "local", "const", "atomic"),
    *("syncwarp", "threadfence", "threadfence_block", "threadfence_system", "nanosleep", "activemask", "lanemask_lt"),
    *("match_any_sync", "match_all_sync", "popc", "brev", "clz", "ffs", "fma", "cbrt", "selp"),
}


class Symbol:
    """A dotted name for the front end to look up. On the host it can be passed around, but not called."""

    def __init__(self, name: str) -> None:
        self.name = name

    def __getattr__(self, attribute: str) -> Any:
        if attribute.startswith("_") or attribute == "name":
            raise AttributeError(attribute)
        return Symbol(f"{self.name}.{attribute}")

    def __call__(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise SimtError(
            f"{self.name} works only inside a kernel. Decorate the function with @cuda.jit and launch it as "
            "kernel[blocks, threads](...)."
        )

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Symbol) and other.name == self.name

    def __hash__(self) -> int:
        return hash(self.name)

    def __repr__(self) -> str:
        return self.name


GRID_GROUP = Symbol("cuda.cg.GridGroup")  # What cg.this_grid() returns.
