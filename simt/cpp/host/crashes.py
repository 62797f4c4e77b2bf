"""Words for a fault in host code."""

import signal

from simt.cpp.host.errors import Misuse
from simt.cpp.host.memory import Pointer
from simt.errors import SimtError

_NEAR_NULL = 1 << 16
_CAUSES = {
    signal.SIGFPE: "it divided an integer by zero, or the lowest integer by -1",
    signal.SIGILL: "it came to an illegal instruction, as at the end of a function that returns no value but should",
    signal.SIGABRT: "it called abort(), as a failed assert, an uncaught exception or a damaged heap does",
}


class HostCrash(SimtError):
    """The program's own process died."""


def bad_pointer(pointer: Pointer, address: int, writes: bool) -> Misuse:
    """The host followed a pointer that CUDA gave it."""
    verb, origin = "writes" if writes else "reads", pointer.allocation.origin
    if address < pointer.allocation.address and not pointer.allocation.is_host_visible:
        return Misuse(
            "the host gives a device pointer to free() or delete, or reaches just before one",
            f"{verb} the bytes before {origin}",
            "Device memory is not mapped on the host, so the program crashes there.",
            "Free it with cudaFree.",
        )
    if pointer.buffer.freed and pointer.allocation.is_host_visible:
        return Misuse(
            f"the host {verb} {origin} that was freed",
            f"{verb} byte {pointer.offset:,} of it",
            "The memory may belong to another allocation by now, or to nobody.",
            "Free the memory only after its last use.",
        )
    return Misuse(
        f"the host {verb} through a device pointer",
        f"{verb} byte {pointer.offset:,} of {origin}",
        "Device memory is not mapped on the host, so the program crashes there.",
        f"Copy the data {'to the device' if writes else 'to the host'} with cudaMemcpy, or use cudaMallocManaged.",
    )


def cause_of(number: int, address: int, writes: bool, overflows: bool) -> str:
    if number not in (signal.SIGSEGV, getattr(signal, "SIGBUS", None)):
        return _CAUSES.get(signal.Signals(number), f"it got {signal.Signals(number).name}")
    if overflows:
        return "its stack overflowed, by deep recursion or a large local array"
    where = "through a null pointer" if address < _NEAR_NULL else f"at {address:#x}, where it has no such right"
    return f"it {'wrote' if writes else 'read'} {where}"
