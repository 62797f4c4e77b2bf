"""A launch's arguments as they were, from which any number of copies can be made for either machine."""

from collections.abc import Callable, Sequence
from itertools import chain, count
from typing import Any, NamedTuple

import numpy as np

from simt.machine.memory import Buffer
from simt.python.host.device_array import DeviceNDArrayBase, DeviceRecord, to_device
from simt.runtime.kernel import Kernel
from simt.runtime.snapshots import copied, tuple_like


class Copy(NamedTuple):
    """`args` is for the launch. `arrays` holds the arrays and records among them, by name."""

    args: Sequence[Any]
    arrays: dict[str, Any]


class Arguments:
    """Device arrays that share memory go on sharing it in each copy, and undefined cells stay undefined."""

    def __init__(self, kernel: Kernel, args: Sequence[Any]) -> None:
        names = chain(kernel.parameters, (f"argument {number}" for number in count(len(kernel.parameters) + 1)))
        self.arrays: dict[str, DeviceNDArrayBase] = {}
        self._fetched: dict[int, DeviceNDArrayBase] = {}
        self._args = [self._captured(name, arg) for name, arg in zip(names, args, strict=False)]

    def _captured(self, name: str, arg: Any) -> Any:
        if isinstance(arg, tuple):
            return tuple_like(arg, [self._captured(f"{name}[{k}]", item) for k, item in enumerate(arg)])
        if hasattr(arg, "copy_to_host") and not isinstance(arg, DeviceNDArrayBase):  # It is on the real GPU.
            arg = self._fetched.setdefault(id(arg), to_device(arg.copy_to_host()))
        if not isinstance(arg, np.ndarray | np.void | DeviceNDArrayBase) and not hasattr(type(arg), "on_device"):
            return arg
        self.arrays[name] = to_device(arg)
        return self.arrays[name]

    def for_simulator(self) -> Copy:
        return self._with(copied(list(self.arrays.values())))

    def for_gpu(self, cuda: Any) -> tuple[Copy, Callable[[], dict[str, np.ndarray]]]:
        """Also gives a function that fetches the arrays."""
        buffers = {array.buffer for array in self.arrays.values()}
        uploaded = {buffer: cuda.to_device(buffer.bytes) for buffer in buffers}

        def view(array: Any) -> Any:
            if array.size == 0:
                return cuda.device_array(array.shape, array.dtype)
            memory = uploaded[array.buffer].gpu_data.view(array.offset)
            if isinstance(array, DeviceRecord):
                return cuda.devicearray.DeviceRecord(array.dtype, gpu_data=memory)
            return cuda.devicearray.DeviceNDArray(array.shape, array.strides, array.dtype, gpu_data=memory)

        def fetch() -> dict[str, np.ndarray]:
            fetched = {buffer: Buffer(whole.copy_to_host()) for buffer, whole in uploaded.items()}
            return {
                name: fetched[array.buffer].window(array.offset, array.shape, array.strides, array.dtype)
                for name, array in self.arrays.items()
            }

        return self._with([view(array) for array in self.arrays.values()]), fetch

    def _with(self, twins: Sequence[Any]) -> Copy:
        """The arguments, with these in the places of their arrays."""
        twin_of = {id(array): twin for array, twin in zip(self.arrays.values(), twins, strict=True)}

        def placed(arg: Any) -> Any:
            return tuple_like(arg, list(map(placed, arg))) if isinstance(arg, tuple) else twin_of.get(id(arg), arg)

        return Copy(list(map(placed, self._args)), {name: placed(array) for name, array in self.arrays.items()})
