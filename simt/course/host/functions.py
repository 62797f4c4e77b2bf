"""A learner's host function, whatever its language."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from simt.course.catalog import Entry
from simt.course.host.runs import Run, Values
from simt.course.launches import Namespace

MOST_STEPS = 500_000
OUT_OF_STEPS = f"The function has taken {MOST_STEPS:,} steps. Look for a loop that never ends."


class HostFunction(ABC):
    """Raises SimtError if the answer has none that can be called."""

    def __init__(self, entry: Entry) -> None:
        assert entry.puzzle.host
        self.entry, self.host = entry, entry.puzzle.host

    @abstractmethod
    def simulate(self, cases: Sequence[Values]) -> list[Run]:
        """Calls it on each case, as far as the first that ends in an error."""

    @abstractmethod
    def on_gpu(self, cases: Sequence[Values]) -> None:
        """Likewise on a real GPU. Use it only for a function in which the simulator found no fault."""

    @abstractmethod
    def fingerprint(self) -> str:
        """Changes with its code and that of its kernels, but not with their comments."""

    def with_file_name(self, report: str) -> str:
        """Names the answer's file as its author knows it."""
        return report

    def on_simulator(self, cases: Sequence[Values]) -> None:
        if error := self.simulate(cases)[-1].error:
            raise error


def function_in(entry: Entry, namespace: Namespace) -> HostFunction:
    if entry.is_cpp:
        from simt.course.host.cpp import CppFunction

        return CppFunction(entry, namespace)
    from simt.course.host.python import PythonFunction

    return PythonFunction(entry, namespace)
