"""The one place where a case becomes launches, whichever machine then runs them."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from simt.course import catalog
from simt.course.cases import Case
from simt.course.catalog import Entry
from simt.errors import SimtError
from simt.runtime.kernel import Kernel, Launch
from simt.runtime.snapshots import copied

if TYPE_CHECKING:
    from simt.gpu.targets import Target

# The globals of an answer: its kernels and whatever they use.
Namespace = Mapping[str, Any]


@dataclass(frozen=True)
class Call:
    """A launch that has not run yet. `name` is what the puzzle calls its kernel."""

    name: str
    launch: Launch
    args: tuple[Any, ...]

    def copy(self) -> "Call":
        return Call(self.name, self.launch, copied(self.args))


# Runs a call, leaving the results in its arrays.
Machine = Callable[[Call], None]


def as_answered(entry: Entry, namespace: Namespace) -> Entry:
    """The puzzle in the language of the kernel that answers it."""
    kernel = namespace.get(entry.kernel_name)
    has_choice = isinstance(kernel, Kernel) and entry in catalog.entries(cpp=True)
    return entry.written_in(cpp=namespace[entry.kernel_name].language.name == "cuda") if has_choice else entry


def kernel_named(namespace: Namespace, name: str) -> Kernel:
    if name not in namespace:
        raise SimtError(f"There is no kernel called `{name}`. The grader looks for it by that name.")
    kernel = namespace[name]
    if not isinstance(kernel, Kernel):
        raise SimtError(f"`{name}` is not a kernel. It needs `@cuda.jit` above it, with `from simt import cuda`.")
    return kernel


class _Launcher:
    def __init__(self, entry: Entry, name: str, kernel: Kernel, machine: Machine) -> None:
        self.entry, self.name, self.kernel, self.machine = entry, name, kernel, machine

    def __getitem__(self, configuration: Any) -> Callable[..., None]:
        def launch(*args: Any) -> None:
            extents = self.entry.extents(self.name, args).values()
            self.machine(Call(self.name, self.kernel[configuration], (*args, *extents)))

        return launch


class Kernels:
    """What a driver is handed: `kernels.name[grid, block](*args)` sends that launch to the machine."""

    def __init__(self, entry: Entry, namespace: Namespace, machine: Machine) -> None:
        self._entry, self._namespace, self._machine = entry, namespace, machine

    def __getattr__(self, name: str) -> _Launcher:
        return _Launcher(self._entry, name, kernel_named(self._namespace, name), self._machine)


def run_case(entry: Entry, namespace: Namespace, case: Case, values: Mapping[str, Any], machine: Machine) -> None:
    """Makes the case's launches on `values`, which are its arguments by name."""
    kernels = Kernels(entry, namespace, machine)
    if entry.puzzle.driver:
        entry.puzzle.driver(kernels, **values)
    else:
        getattr(kernels, entry.kernel_name)[case.grid, case.block, 0, case.shared_bytes](*values.values())


class _Enough(Exception):
    """Stops a driver early."""


def calls_of(entry: Entry, namespace: Namespace, case: Case, count: int | None = None) -> list[Call]:
    """A case's launches, or its first `count`, each with the arguments that the launches before it left."""
    calls = []

    def record(call: Call) -> None:
        calls.append(call.copy())
        if len(calls) == count:
            raise _Enough
        call.launch.run(call.args, step_limit=entry.puzzle.step_limit, quiet=True)

    with suppress(_Enough):
        run_case(entry, namespace, case, case.fresh_values(), record)
    return calls


def on_gpu(call: Call) -> None:
    """The machine that is a real GPU. Use it only for a call in which the simulator found no fault."""
    from simt.gpu.targets import GpuTarget  # It brings numba's front end, which C++ has no use for.

    launch_on(GpuTarget(), call)


def launch_on(target: "Target", call: Call) -> None:
    """Host arrays are copied there and back, since a C++ kernel takes none on a GPU."""
    geometry, arrays = call.launch.geometry, {id(arg): arg for arg in call.args if isinstance(arg, np.ndarray)}
    uploaded = {key: target.upload(array) for key, array in arrays.items()}
    args = [uploaded.get(id(arg), arg) for arg in call.args]
    target.launch(call.launch.kernel, geometry.grid, geometry.block, *args, shared_bytes=geometry.shared_bytes)
    for key, array in arrays.items():
        array[...] = target.download(uploaded[key])
