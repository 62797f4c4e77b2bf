"""What the parts of the runtime API share."""

import struct
from collections.abc import Callable
from typing import Any, TypeVar

from simt.cpp.host.errors import Errors, Refusal
from simt.cpp.host.places import Places
from simt.cpp.host.process import Message, Process
from simt.reports.findings import KernelFault
from simt.runtime.device import DEVICE, Stream
from simt.source import Span

Handler = TypeVar("Handler", bound=Callable[..., Any])


def needs_no_device(handler: Handler) -> Handler:
    """Marks a call that still works after a kernel has failed."""
    vars(handler)["needs_no_device"] = True
    return handler


class Context:
    def __init__(self, process: Process, places: Places) -> None:
        self.process, self.places = process, places
        self.errors = Errors()
        self.call = Message("", 0, 0, ())
        self.callback_stream: Stream | None = None
        self.has_new_order = False  # Whether a wait has changed what is pending since the guard last looked.
        self.printed: list[str] = []  # By kernels. A GPU holds it back until the host waits.
        self.kernel_faults: list[KernelFault] = []  # Those that the program outlived.

    def put(self, address: int, layout: str, *values: float) -> None:
        """Gives a result through a pointer."""
        if not address:
            raise Refusal("the pointer for its result is null")
        self.process.write(address, struct.pack(layout, *values))

    def span(self) -> Span | None:
        """The call that is being served."""
        return self.places.span(self.frames())

    def span_of_fault(self, instruction: int) -> Span | None:
        frames = self.process.frames()
        callers = frames[frames.index(instruction) + 1 :] if instruction in frames else frames
        return self.places.span([instruction + 1, *callers])

    def frames(self) -> list[int]:
        frames, caller = self.process.frames(), self.call.caller
        if caller in frames:
            return frames[frames.index(caller) :]
        # A launch's caller is its <<< >>>. On the stack are the layer, clang's stub, then that same line.
        own = self.places.span([caller])
        lines = [(span := self.places.span([frame])) and own and span[:2] == own[:2] for frame in frames]
        return [caller, *frames[lines.index(True) + 1 :]] if True in lines else [caller]

    def synchronize(self, stream: Stream | None = None) -> None:
        DEVICE.synchronize(stream)
        self.has_waited()

    def has_waited(self) -> None:
        self.has_new_order = True
        self.show_printed()
        self.errors.wait()

    def show_printed(self) -> None:
        if self.printed:
            self.process.print("".join(self.printed))
            self.printed.clear()
