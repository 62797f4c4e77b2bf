"""The options of `cuda.jit`, and the values of them that numba-cuda refuses."""

from typing import Any

from simt.errors import ArgumentError, CompileError
from simt.limits import MAX_BLOCK_THREADS

# Those that tune the code for a GPU are accepted, and passed on when the kernel runs on one.
_OPTIONS = {
    "debug", "launch_bounds", "link", "extensions", "inline", "forceinline", "opt", "lineinfo", "cache", "lto",
    "fastmath", "max_registers", "shared_memory_carveout",
}  # fmt: skip
_LEFT_OUT = ("link", "extensions")
_CARVEOUTS = ("default", "maxl1", "maxshared")


def refuse_bad_options(options: dict[str, Any]) -> None:
    if "boundscheck" in options:
        raise CompileError("numba.cuda does not support the boundscheck option. simt checks every index anyway.")
    if unknown := options.keys() - _OPTIONS:
        raise ArgumentError(f"cuda.jit has no option {min(unknown)}.")
    if used := [name for name in _LEFT_OUT if options.get(name)]:
        raise CompileError(f"simt does not support cuda.jit's {used[0]} option.")
    if not isinstance(options.get("max_registers") or 0, int):
        raise ArgumentError(f"max_registers must be an int, not {options['max_registers']!r}.")
    _refuse_bad_carveout(options.get("shared_memory_carveout"))


def _refuse_bad_carveout(carveout: Any) -> None:
    if isinstance(carveout, str) and carveout.lower() not in _CARVEOUTS:
        raise ArgumentError(f"Invalid carveout value: {carveout}. Use -1 to 100, or one of {', '.join(_CARVEOUTS)}.")
    if isinstance(carveout, int) and not -1 <= carveout <= 100:
        raise ArgumentError(f"Carveout must be between -1 and 100, not {carveout}.")
    if not isinstance(carveout, str | int | None):
        raise ArgumentError(f"shared_memory_carveout must be str or int, not {type(carveout).__name__}.")


def threads_allowed(options: dict[str, Any]) -> int:
    """In a block, by the launch bounds."""
    given = options.get("launch_bounds")
    bounds = () if given is None else given if isinstance(given, tuple | list) else (given,)
    if len(bounds) > 3:
        raise ArgumentError(f"Got {len(bounds)} launch bounds: {given}. A maximum of three are supported.")
    if not all(isinstance(each, int) for each in bounds) or (bounds and bounds[0] == 0):
        raise ArgumentError(f"launch_bounds must be a positive int, or up to three ints, not {given!r}.")
    return min(bounds[0], MAX_BLOCK_THREADS) if bounds and bounds[0] > 0 else MAX_BLOCK_THREADS
