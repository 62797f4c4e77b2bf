"""The runtime's error codes, as an H100 gives them, and the record of those that the program never read."""

from dataclasses import dataclass
from enum import IntEnum

from simt.reports.findings import Finding, Kind, Site
from simt.source import Span


class Code(IntEnum):
    """The names are cudaError_t's, less their first word."""

    InvalidValue = 1
    MemoryAllocation = 2
    InvalidPitchValue = 12
    InvalidSymbol = 13
    InvalidMemcpyDirection = 21
    DevicesUnavailable = 46
    InvalidDeviceFunction = 98
    InvalidDevice = 101
    UnsupportedLimit = 215
    PeerAccessUnsupported = 217
    InvalidResourceHandle = 400
    NotReady = 600
    IllegalAddress = 700
    PeerAccessNotEnabled = 705
    Assert = 710
    HostMemoryAlreadyRegistered = 712
    HostMemoryNotRegistered = 713
    MisalignedAddress = 716
    LaunchFailure = 719
    CooperativeLaunchTooLarge = 720
    NotPermitted = 800
    InvalidClusterSize = 912


class Refusal(Exception):
    """A call returns an error code."""

    def __init__(self, reason: str, code: Code = Code.InvalidValue) -> None:
        self.reason, self.code = reason, code


class Misuse(Exception):
    """The host did something after which a real program crashes, or goes on with wrong data."""

    def __init__(self, summary: str, label: str, why: str, fix: str) -> None:
        self.summary, self.label, self.why, self.fix = summary, label, why, fix

    def finding(self, span: Span | None) -> Finding:
        return Finding(Kind.API, self.summary, (Site(span, self.label),) if span else (), self.why, self.fix)


@dataclass
class Failure:
    call: str
    refusal: Refusal
    span: Span | None
    is_launch: bool
    count: int = 1

    def finding(self) -> Finding:
        check = "cudaGetLastError() after the launch, and what the next wait" if self.is_launch else f"what {self.call}"
        return Finding(
            Kind.API,
            f"{self.call} failed with cudaError{self.refusal.code.name}, and the program never read the error",
            (Site(self.span, self.refusal.reason),) if self.span else (),
            "CUDA prints nothing when a call fails. The program goes on without its work, and gives wrong results.",
            f"Mend the cause, and check {check} returns.",
            self.count,
        )


class Errors:
    """Each thread has a last error. A kernel's failure sticks: from the next wait on, most calls return it."""

    def __init__(self) -> None:
        self.sticky: Refusal | None = None
        self._kernel_failure: Failure | None = None
        self._last: dict[int, int] = {}
        self._unread: dict[tuple[int, Span | None, Code], Failure] = {}

    def failed(self, thread: int, failure: Failure, is_read: bool) -> None:
        if failure.refusal.code is not Code.NotReady:
            self._last[thread] = failure.refusal.code
        if failure.refusal is self.sticky:
            if is_read:
                self._read_sticky()
        elif not is_read:
            key = thread, failure.span and failure.span.place, failure.refusal.code
            if self._unread.setdefault(key, failure) is not failure:
                self._unread[key].count += 1

    def kernel_failed(self, failure: Failure, is_reported: bool) -> None:
        self._kernel_failure = failure
        if not is_reported:
            self._unread[0, failure.span, failure.refusal.code] = failure

    @property
    def device_is_lost(self) -> bool:
        return self._kernel_failure is not None

    def wait(self) -> None:
        if self._kernel_failure:
            self.sticky = self.sticky or self._kernel_failure.refusal
            raise self.sticky

    def reset(self) -> None:
        if self._kernel_failure:
            self.sticky = Refusal(
                "after a kernel has failed, a reset does not bring the device back", Code.DevicesUnavailable
            )

    def last(self, thread: int) -> int:
        return self._last.get(thread, 0)

    def read_last(self, thread: int, clear: bool, is_kept: bool) -> None:
        """To clear an error unseen is a way to say that a call may fail, but nobody means that of a launch."""
        if is_kept and self.sticky and self.last(thread) == self.sticky.code:
            self._read_sticky()
        self._unread = {
            key: failure
            for key, failure in self._unread.items()
            if key[0] != thread or (failure.is_launch and not is_kept)
        }
        if clear:
            self._last[thread] = 0

    def _read_sticky(self) -> None:
        self._unread = {key: failure for key, failure in self._unread.items() if failure is not self._kernel_failure}

    def findings(self) -> list[Finding]:
        return [failure.finding() for failure in self._unread.values()]
