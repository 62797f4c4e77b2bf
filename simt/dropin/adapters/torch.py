"""Tensors that ask for "cuda" live on the CPU, and reach kernels in place.

Their storage is marked, so views are too. An operation on a marked tensor marks its results, and Python is told that
their device is cuda:0. PyTorch's own operations count as done at once, on the default stream.
"""

import ctypes
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, nullcontext
from functools import partial
from types import SimpleNamespace
from typing import Any
from unittest.mock import patch

import numpy as np
import torch
from torch.overrides import TorchFunctionMode
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from simt import limits
from simt.cuda.cudadrv.devices import Device, get_context
from simt.errors import ArgumentError
from simt.python.host import streams
from simt.python.host.device_array import DeviceNDArray, device_view
from simt.python.host.left_out import FailsByName, LeftOut
from simt.runtime.callers import at_callers_line
from simt.runtime.device import DEFAULT_STREAM, DEVICE, DevicePointer
from simt.runtime.mirrors import handed_over

_GPU, _CPU = torch.device("cuda", 0), torch.device("cpu")
_TYPED = ("Float", "Double", "Half", "BFloat16", "Long", "Int", "Short", "Char", "Byte", "Bool")
_LEFT_OUT = ("Stream", "ExternalStream", "CUDAGraph", "graph", "memory_allocated", "max_memory_allocated")


def _is_on_gpu(tensor: Any) -> bool:
    with torch._C.DisableTorchFunction():
        is_dense = isinstance(tensor, torch.Tensor) and torch._C._has_storage(tensor)
        return is_dense and hasattr(tensor.untyped_storage(), "simt_buffer")


def _placed(tensor: Any, on_gpu: bool) -> Any:
    if isinstance(tensor, torch.Tensor) and _is_on_gpu(tensor) != on_gpu and torch._C._has_storage(tensor):
        with torch._C.DisableTorchFunction():
            marks = vars(tensor.untyped_storage())
        marks.update(simt_buffer=None) if on_gpu else marks.pop("simt_buffer")
    return tensor


def _names_gpu(device: Any) -> bool:
    if isinstance(device, int) or (device := torch.device(device)).type == "cuda":
        with at_callers_line:
            get_context(device if isinstance(device, int) else device.index)
        return True
    return False


def _memory_of(tensor: torch.Tensor) -> DevicePointer:
    """The Device knows the storage by its true address, so `data_ptr()` serves as a pointer."""
    with torch._C.DisableTorchFunction():
        storage: Any = tensor.untyped_storage()
        start, size, buffer = storage.data_ptr(), storage.nbytes(), storage.simt_buffer
        if buffer is None or (buffer.address, buffer.size) != (start, size):  # It may have been resized.
            if buffer:
                buffer.free()
            memory = np.frombuffer((ctypes.c_char * size).from_address(start), np.uint8)
            buffer = storage.simt_buffer = DEVICE.adopt(memory, start)
            vars(buffer)["owner"] = storage  # A device array may outlive its tensor.
        return DevicePointer(buffer, int(tensor.storage_offset()) * tensor.element_size())


def _on_device(tensor: torch.Tensor) -> DeviceNDArray | None:
    if not _is_on_gpu(tensor):
        return None
    if tensor.requires_grad:
        raise ArgumentError("a tensor that requires grad cannot be given to a kernel. Pass its .detach().")
    name = str(tensor.dtype).removeprefix("torch.")
    dtype = np.dtype(name if hasattr(np, name) else f"V{tensor.element_size()}")
    strides = [stride * dtype.itemsize for stride in tensor.stride()]
    return DeviceNDArray(tuple(tensor.shape), strides, dtype, gpu_data=_memory_of(tensor))


def _array_interface(tensor: torch.Tensor) -> dict[str, Any]:
    with at_callers_line:
        if (array := _on_device(tensor)) is None:
            raise AttributeError("Can't get __cuda_array_interface__ on a tensor that is on the CPU.")
        return array.__cuda_array_interface__


class _Move(torch.autograd.Function):
    """A copy to the other side, whose gradient comes back."""

    @staticmethod
    def forward(context: Any, tensor: torch.Tensor, to_gpu: bool) -> torch.Tensor:
        context.to_gpu = to_gpu
        DEVICE.synchronize(DEFAULT_STREAM)
        return _placed(tensor.clone(), to_gpu)

    @staticmethod
    def backward(context: Any, *gradients: Any) -> tuple[torch.Tensor, None]:
        return _moved(gradients[0], not context.to_gpu), None


def _moved(tensor: torch.Tensor, to_gpu: bool) -> torch.Tensor:
    return tensor if _is_on_gpu(tensor) == to_gpu else _Move.apply(tensor, to_gpu)


class _Operations(TorchDispatchMode):
    """Below autograd, so it sees the backward pass too."""

    @classmethod
    def _should_skip_dynamo(cls) -> bool:
        return False  # Which would take seconds to import.

    def __torch_dispatch__(self, func: Any, types: Any, args: Sequence[Any] = (), kwargs: Any = None) -> Any:
        result = func(*args, **kwargs or {})
        if func is not torch.ops.aten.copy_.default and any(map(_is_on_gpu, tree_leaves(args))):
            for each in tree_leaves(result):
                _placed(each, True)
        return result


class _Calls(TorchFunctionMode):
    """Turns each request for the GPU into one for the CPU."""

    def __torch_function__(self, func: Any, types: Any, args: Sequence[Any] = (), kwargs: Any = None) -> Any:
        keywords, name = dict(kwargs or {}), getattr(func, "__name__", "")
        on_gpu = bool(args) and _is_on_gpu(args[0])
        if name == "__get__" and on_gpu:
            answers = {"device": _GPU, "is_cuda": True, "is_cpu": False}
            if (field := getattr(func.__self__, "__name__", "")) in answers:
                return answers[field]
        if name in ("cuda", "cpu"):
            return _moved(args[0], name == "cuda" and _names_gpu([*args[1:], keywords.get("device")][0] or 0))
        if name in ("to", "type_as"):
            return _converted(*args, **keywords)
        if name == "type":
            return _retyped(*args, **keywords)
        if on_gpu and name in ("numpy", "__array__"):
            with at_callers_line:
                raise ArgumentError("can't convert cuda:0 device type tensor to numpy. Use Tensor.cpu() first.")
        if on_gpu and name == "get_device":
            return 0
        if on_gpu and name == "data_ptr":
            _memory_of(args[0])
        if on_gpu and name in ("item", "tolist", "__bool__", "__float__", "__int__"):
            DEVICE.synchronize(DEFAULT_STREAM)
        if name in ("as_tensor", "asarray", "tensor") and args and not isinstance(args[0], torch.Tensor):
            args = (_shared(args[0]), *args[1:])
        if keywords.pop("pin_memory", None) is None and name == "pin_memory":
            return args[0]
        if keywords.get("device") is None or name in ("device", "_parse_to"):
            is_new = on_gpu and name.startswith(("new", "__deepcopy__"))  # Made with no operation on the tensor.
            return _placed(func(*args, **keywords), True) if is_new else func(*args, **keywords)
        to_gpu = _names_gpu(keywords["device"])
        result = func(*args, **keywords | {"device": _CPU} if to_gpu else keywords)
        if name in ("as_tensor", "asarray"):  # These may give the very memory that they were given.
            return _moved(result, to_gpu)
        return _placed(result, to_gpu)


def _shared(value: Any) -> Any:
    """A tensor over another library's device array. Its writes are not seen, so the memory counts as defined."""
    if (view := device_view(value)) is None:
        return value
    view.buffer.undefined = view.buffer.origins = None
    return _placed(torch.from_numpy(handed_over(view)), True)


def _converted(tensor: torch.Tensor, *args: Any, **keywords: Any) -> torch.Tensor:
    copy, like = keywords.pop("copy", False), [*args, keywords.get("other")][0]
    args = (torch.device("cuda", like), *args[1:]) if type(like) is int else args
    device, dtype, _, layout = torch._C._nn._parse_to(*args, **keywords)
    converted = tensor.to(dtype=dtype, copy=copy, memory_format=layout or torch.preserve_format)
    if device is None:
        return converted
    to_gpu = _is_on_gpu(like) or _names_gpu(device)
    return _moved(converted, to_gpu) if to_gpu or device == _CPU else converted.to(device)


def _retyped(tensor: torch.Tensor, dtype: Any = None, non_blocking: bool = False) -> Any:
    if dtype is None:
        return tensor.type().replace("torch.", "torch.cuda." if _is_on_gpu(tensor) else "torch.")
    if isinstance(dtype, torch.dtype):
        return tensor.type(dtype)
    plain = dtype.replace("cuda.", "") if isinstance(dtype, str) else getattr(dtype, "on_cpu", dtype)
    return _moved(tensor.type(plain), plain != dtype)


class _TypedTensor(type):
    """Such as torch.cuda.FloatTensor."""

    on_cpu: Any

    def __call__(cls, *args: Any, device: Any = None) -> torch.Tensor:
        return _moved(cls.on_cpu(*args), True)

    def __instancecheck__(cls, tensor: Any) -> bool:
        return _is_on_gpu(tensor) and isinstance(tensor, cls.on_cpu)


class _CpuGenerator(type):
    def __call__(cls, device: Any = None) -> Any:
        return torch._C.Generator()

    def __instancecheck__(cls, generator: Any) -> bool:
        return isinstance(generator, torch._C.Generator)


class _Stream(FailsByName):
    cuda_stream, device = 0, _GPU
    synchronize = staticmethod(partial(DEVICE.synchronize, DEFAULT_STREAM))


class _Event(streams.Event):
    def __init__(self, enable_timing: bool = False, **options: Any) -> None:
        super().__init__(enable_timing)

    def record(self, stream: Any = 0) -> None:
        super().record()


def _restored(storage: Any, location: str) -> Any:
    """For `torch.load`."""
    if location.startswith("cuda"):
        storage.simt_buffer = None
        return storage
    return None


def _answering(answer: Any) -> Callable[..., Any]:
    return lambda *args, **keywords: answer


def _cuda_module() -> dict[str, Any]:
    major, minor = Device.compute_capability
    card = {"name": Device.name, "major": major, "minor": minor, "total_memory": limits.MEMORY_BYTES}
    answers = {
        "is_available": True,
        "device_count": 1,
        "current_device": 0,
        "current_stream": _Stream(),
        "default_stream": _Stream(),
        "get_device_name": Device.name,
        "get_device_capability": Device.compute_capability,
        "get_device_properties": SimpleNamespace(**card, multi_processor_count=limits.MULTIPROCESSORS),
        "mem_get_info": (limits.MEMORY_BYTES, limits.MEMORY_BYTES),
        "is_current_stream_capturing": False,
        **dict.fromkeys(("init", "empty_cache", "reset_peak_memory_stats")),
    }
    typed = {
        f"{name}Tensor": {"on_cpu": getattr(torch, f"{name}Tensor"), "__module__": "torch.cuda"} for name in _TYPED
    }
    return {
        **{name: _answering(answer) for name, answer in answers.items()},
        **{name: _TypedTensor(name, (), members) for name, members in typed.items()},
        **{
            name: LeftOut(f"torch.cuda.{name}", "simt's adapter has one stream, and counts no memory")
            for name in _LEFT_OUT
        },
        **{name: type(name, (nullcontext,), {}) for name in ("device", "device_of", "stream")},
        "Event": _Event,
        "set_device": _names_gpu,
        "synchronize": lambda device=None: DEVICE.synchronize(),
    }


@contextmanager
def adapting() -> Iterator[None]:
    usual = torch.autograd._engine_run_backward

    def run_backward(*args: Any, **keywords: Any) -> Any:
        with _Calls():  # PyTorch lifts a mode for the call that it handles, and `backward` runs the user's code.
            return usual(*args, **keywords)

    def set_default_device(device: Any) -> None:
        default.close()
        if device is not None:
            default.enter_context(torch.device(device))  # PyTorch's own would act below these modes.

    tensor: dict[str, Any] = {"on_device": _on_device, "__cuda_array_interface__": property(_array_interface)}
    with ExitStack() as undo, ExitStack() as default:
        generator = _CpuGenerator("Generator", (), {})
        undo.enter_context(patch.multiple(torch, set_default_device=set_default_device, Generator=generator))
        undo.enter_context(patch.multiple(torch.cuda, **_cuda_module()))
        undo.enter_context(patch.multiple(torch.Tensor, create=True, **tensor))
        undo.enter_context(patch.object(torch.autograd, "_engine_run_backward", run_backward))
        places = [(0, _answering(None), _restored), *torch.serialization._package_registry]
        undo.enter_context(patch.object(torch.serialization, "_package_registry", places))
        undo.enter_context(_Operations())
        undo.enter_context(_Calls())
        yield
