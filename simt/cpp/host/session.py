"""One run of a program: serves its calls until it ends, and gathers what went wrong."""

import os
import signal
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from simt.checks.host import HostPlace
from simt.cpp import typos
from simt.cpp.build import Unit
from simt.cpp.host import crashes
from simt.cpp.host.allocations import Allocations
from simt.cpp.host.context import Context, needs_no_device
from simt.cpp.host.copies import Copies
from simt.cpp.host.device import Device
from simt.cpp.host.errors import Code, Failure, Misuse, Refusal
from simt.cpp.host.guard import Guard
from simt.cpp.host.launches import Launches
from simt.cpp.host.memory import Memory, Origin
from simt.cpp.host.places import Places
from simt.cpp.host.process import Ended, Message, Process
from simt.cpp.host.streams import Streams
from simt.cpp.host.symbols import Symbols
from simt.errors import SimtError
from simt.reports.findings import KernelFault, Outcome, Site
from simt.reports.typos import Typo, typo_advice
from simt.runtime import hooks
from simt.runtime.device import DEVICE

_FROM_THE_LAYER = ("start", "launch", "register_kernel", "register_variable", "registered", "progress")
_MOST_CALLS_AFTER_A_FAILURE = 200  # A loop that waits for a dead device's answer would never end.
_HEAP_HEADER = 16  # What free() and delete read, just before the memory.
_RELEASES = {
    Origin.DEVICE: "cudaFree",
    Origin.MANAGED: "cudaFree",
    Origin.PINNED: "cudaFreeHost",
    Origin.REGISTERED: "cudaHostUnregister",
}
_NEAR_STACK, _LARGEST_FRAME = 1 << 16, 1 << 30


class _Hopeless(Exception):
    """The program goes on calling a device that has failed."""


class Held(NamedTuple):
    """Something that the program has made and not yet released."""

    what: str
    release: str  # The call that would.
    place: HostPlace


class Session:
    def __init__(
        self,
        program: Path,
        argv: Sequence[str],
        units: Sequence[Unit],
        relay: bool,
        on_progress: Callable[[int], None] | None = None,
    ) -> None:
        """`on_progress` hears from the main of simt/caller.h."""
        self._on_progress = on_progress
        self.process = Process(program, argv, self._serve, relay)
        self._context = context = Context(self.process, Places(program, units))
        self._memory = memory = Memory(context)
        self._guard = guard = Guard(context, memory)
        self._streams = streams = Streams(context, guard, any(unit.per_thread_stream for unit in units))
        self._symbols = symbols = Symbols(context, memory, units)
        self._launches = Launches(context, memory, streams, symbols, guard)
        parts = (
            Device(context, symbols),
            Allocations(context, memory, streams, guard),
            Copies(context, memory, streams, symbols, guard),
        )
        self._handlers: dict[str, Callable[..., int | None]] = {
            name: getattr(part, name)
            for part in (self, streams, symbols, self._launches, *parts)
            for name in vars(type(part))
            if name.startswith("cuda") or name in _FROM_THE_LAYER
        }
        self._calls_after_failure = 0
        self._wanted_other_device = False
        if any(unit.may_not_block for unit in units):
            DEVICE.expect_non_blocking()
        for unit in units:
            self._advise_on_shapes(unit)

    def _advise_on_shapes(self, unit: Unit) -> None:
        """The one typo of host code that is CUDA's own. Those in a kernel come with its launch."""
        for typo, file, line, column in typos.noted_in(unit.ir):
            place = os.path.join(unit.folder, file), line, column
            if typo == Typo.COMMA_IN_SHAPE and (span := self._context.places.span_of([place])):
                hooks.review(Outcome([], [typo_advice(span, typo)]))

    def run(self) -> int:
        """The program's exit status. Raises its faults, or its crash."""
        error: BaseException | None = None
        try:
            self.process.serve()
        except BaseException as stop:
            error = stop
        if isinstance(error, KeyboardInterrupt) and not hasattr(error, "__notes__"):
            error.add_note("The program was interrupted outside its kernels.")
        status = self._close(has_ended=isinstance(error, Ended))
        if isinstance(error, Ended | _Hopeless):
            error = None
            if status < 0 and status != -getattr(signal, "SIGPIPE", 0):
                error = crashes.HostCrash(f"The program was killed by {signal.Signals(-status).name}.")
        self._raise_faults(error)
        if status and self._wanted_other_device:
            print("simt: the program asked for another device, and simt leaves out several GPUs.", file=sys.stderr)
        return status if status >= 0 else 128 - status

    def end_if_failed(self) -> None:
        """Ends the program, so that `run` raises its faults, if a kernel has failed or an error is still unread."""
        if self._context.errors.device_is_lost or self._context.errors.findings():
            raise _Hopeless

    def held(self) -> dict[object, Held]:
        span = self._context.places.span
        memory: dict[object, Held] = {
            each: Held(f"this {each.origin}", _RELEASES[each.origin], partial(span, [each.made_at]))
            for each in self._memory.live.values()
            if each.origin in _RELEASES
        }
        return memory | {
            handle: Held(f"this {kind.lower()}", f"cuda{kind}Destroy", partial(span, [made_at]))
            for handle, (kind, made_at) in self._streams.made_at.items()
        }

    def _close(self, has_ended: bool) -> int:
        printed = "".join(self._context.printed).encode(errors="surrogateescape").decode(errors="replace")
        try:
            status = self.process.close(stop=not has_ended)
        finally:
            DEVICE.synchronize()
            for buffer in self._memory.live:
                DEVICE.free(buffer)
        if printed and (not has_ended or self._context.kernel_faults):
            print(printed, end="")
            self.process.ends_mid_line = not printed.endswith("\n")
        elif printed:
            lost = "the program ended without waiting for its kernels, so a GPU loses what they printed"
            print(f"advice: {lost}. Call cudaDeviceSynchronize() first. They printed:\n{printed}", file=sys.stderr)
        return status

    def _raise_faults(self, error: BaseException | None) -> None:
        """An error that was never read comes first, as the likely cause of the rest."""
        unread = [replace(each, excuse=hooks.rules.excuse_of(each, "")) for each in self._context.errors.findings()]
        unread, faults = hooks.rules.sift("", Outcome(unread, [])).findings, self._context.kernel_faults
        if isinstance(error, KernelFault):
            faults, error = [*faults, error], None
        if len(faults) == 1 and not unread:
            fault = faults[0]
        elif faults or unread:
            findings = [*unread, *(finding for each in faults for finding in each.findings)]
            fault = KernelFault("", findings, [])
        elif error:
            raise error
        else:
            return
        if error and not isinstance(error, SimtError):
            raise error
        if error:
            fault.add_note(f"\n{error}")
        raise fault

    def _serve(self, message: Message) -> None:
        context, outer = self._context, self._context.call
        if message.name == "fault":
            self._fault(*message.words)
            self.process.finish()
            return
        context.call, places = message, context.places
        try:
            with DEVICE.called_from(lambda: places.span([message.caller])):
                result = self._handle(message)
        except Refusal as refusal:
            self._refused(refusal)
            result = refusal.code
        except Misuse as misuse:
            raise KernelFault("", [misuse.finding(context.span())], []) from None
        except SimtError as error:
            if not isinstance(error, KernelFault) and not error.span:
                error.span = context.span()
            raise
        context.call = outer
        self._guard.update()
        self.process.finish(result)

    def _handle(self, message: Message) -> int:
        context, handler = self._context, self._handlers[message.name]
        if context.errors.device_is_lost:
            self._calls_after_failure += 1
            if self._calls_after_failure > _MOST_CALLS_AFTER_A_FAILURE:
                raise _Hopeless
        if not hasattr(handler, "needs_no_device"):
            if context.callback_stream:
                raise Refusal("a callback must not call CUDA", Code.NotPermitted)
            if context.errors.sticky:
                raise context.errors.sticky
        return handler(*message.words) or 0

    def _refused(self, refusal: Refusal) -> None:
        context, call = self._context, self._context.call
        self._wanted_other_device |= refusal.code is Code.InvalidDevice
        frames, is_launch = context.frames(), call.name == "launch"
        name = f"the launch of {self._launches.last_kernel}" if is_launch else call.name
        failure = Failure(name, refusal, context.places.span(frames), is_launch)
        # A callback has a thread of its own on a real driver, and so its own last error.
        thread = -1 if context.callback_stream else call.thread
        context.errors.failed(thread, failure, is_read=not (is_launch or context.places.drops_result(frames)))

    def _fault(self, number: int, address: int, writes: int, instruction: int, stack: int) -> None:
        context, is_access = self._context, number in (signal.SIGSEGV, getattr(signal, "SIGBUS", None))
        if is_access and self._guard.lets_pass(address, bool(writes), instruction):
            return
        if is_access and address == instruction:  # No unwinder gets past this. On x86-64 the caller is on the stack.
            span = context.places.span(self.process.unpack(stack, "Q"))
            raise crashes.HostCrash(
                "The program crashed in host code: it called a null or wild function pointer.", span
            )
        span = context.span_of_fault(instruction)
        if is_access and (pointer := self._memory.find(address) or self._memory.find(address + _HEAP_HEADER)):
            finding = crashes.bad_pointer(pointer, address, bool(writes)).finding(span)
            if made := context.places.span([pointer.allocation.freed_at or pointer.allocation.made_at]):
                finding.sites += (Site(made, "freed it" if pointer.allocation.freed_at else "allocated it"),)
            raise KernelFault("", [finding], [])
        cause = crashes.cause_of(number, address, bool(writes), -_NEAR_STACK < address - stack < _LARGEST_FRAME)
        raise crashes.HostCrash(f"The program crashed in host code: {cause}.", span)

    def start(self, arena: int, base: int) -> None:
        if not arena:
            raise SimtError("The program cannot reserve addresses for its memory. Raise the limit on them: ulimit -v.")
        self.process.arena_address, self._context.places.base = arena, base

    @needs_no_device
    def progress(self, how_far: int) -> None:
        if self._on_progress:
            self._on_progress(how_far)

    @needs_no_device
    def cudaGetLastError(self, clear: bool = True) -> int:
        context, thread = self._context, self._context.call.thread
        if code := context.errors.last(thread):
            context.errors.read_last(thread, clear, is_kept=not context.places.drops_result(context.frames()))
        return code

    @needs_no_device
    def cudaPeekAtLastError(self) -> int:
        return self.cudaGetLastError(clear=False)

    @needs_no_device
    def cudaDeviceReset(self) -> None:
        with suppress(Refusal):
            self._context.synchronize()
        for buffer, allocation in list(self._memory.live.items()):
            self._guard.open(allocation)
            self._memory.free(buffer)
        self._context.errors.reset()
        self._streams.reset()
        self._symbols.reset()

    cudaThreadExit = cudaDeviceReset
