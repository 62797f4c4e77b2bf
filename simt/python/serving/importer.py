"""Makes every import of `numba.cuda` give simt's stand-in. The rest of numba stays numba, loaded only if asked for."""

import importlib
import importlib.util
import pkgutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from simt.errors import SimtError
from simt.loading import without_collecting
from simt.python.frontend.texts import start_remembering
from simt.python.serving.namespaces import rebind
from simt.python.serving.workers import calling_in_workers

# What is imported in place of each `numba.cuda` + suffix.
_STAND_INS = {
    **dict.fromkeys(("", ".api", ".args", ".decorators", ".stubs", ".intrinsics", ".cache_hints"), "simt.cuda"),
    ".errors": "simt.cuda.cudadrv.error",
    **{
        suffix: f"simt.cuda{suffix}"
        for suffix in (
            *(".cg", ".fp16", ".libdevice", ".random", ".testing", ".dispatcher", ".vectorizers", ".cudadrv.runtime"),
            *(".cudadrv", ".cudadrv.devicearray", ".cudadrv.devices", ".cudadrv.driver", ".cudadrv.error"),
        )
    },
    # numba-cuda has its own copies of these parts of numba.
    ".types": "numba.core.types",
    ".extending": "numba.extending",
    **{suffix: f"numba{suffix}" for suffix in (".core", ".core.config", ".core.errors", ".np", ".np.numpy_support")},
}


class ModuleLeftOutError(SimtError, ModuleNotFoundError):
    """A module that simt does not serve. A program that falls back to another on ImportError still can."""


def _left_out(name: str, reason: str) -> ModuleLeftOutError:
    error = ModuleLeftOutError(f"{name} is left out: {reason}.")
    error.name = name
    return error


def _is_cuda(name: str) -> bool:
    return name == "numba.cuda" or name.startswith("numba.cuda.")


def stand_in(name: str) -> ModuleType:
    """simt's module for `numba.cuda` or one of its submodules."""
    return importlib.import_module(_STAND_INS[name.removeprefix("numba.cuda")])


class _Importer:
    """A finder and loader, ahead of all others: numba-cuda puts one there too."""

    def __init__(self) -> None:
        self.undo = ExitStack()
        self.displaced: dict[str, ModuleType] = {}  # The real modules, while simt's have their names.

    def find_spec(self, name: str, path: Sequence[str] | None, target: Any = None) -> ModuleSpec | None:
        if name == "numba":
            return self._numba_spec()
        if name.partition(".")[0] == "numba_cuda_mlir":
            raise _left_out(
                name,
                "it types kernels differently, so simt's results would not be its own. "
                "To check the kernels as numba-cuda compiles them, write `from numba import cuda`",
            )
        if not _is_cuda(name):
            return None
        if name.removeprefix("numba.cuda") not in _STAND_INS:
            raise _left_out(name, "simt serves numba.cuda without it")
        return ModuleSpec(name, self)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        """Python's blank module will do, as it is replaced."""

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = stand_in(module.__name__)

    def _numba_spec(self) -> ModuleSpec | None:
        """The real numba, given its `cuda` as soon as it has loaded."""
        others = (finder.find_spec("numba", None) for finder in sys.meta_path if finder is not self)
        spec = next(filter(None, others), None)
        if spec is None or spec.loader is None:
            return spec
        execute = spec.loader.exec_module

        @without_collecting()
        def execute_and_attach(module: ModuleType) -> None:
            execute(module)
            if self in sys.meta_path:
                importlib.import_module("numba.cuda")  # Which makes it an attribute of numba.

        spec.loader.exec_module = execute_and_attach  # type: ignore[method-assign]
        return spec


_importer = _Importer()


def installed() -> bool:
    """Whether `numba.cuda` is simt's now."""
    return _importer in sys.meta_path


def install() -> None:
    """Serves `numba.cuda` from simt, from now on.

    Names that the calling module or notebook has already imported from the real one are switched too.
    """
    _install(sys._getframe(1).f_globals)


def _install(namespace: dict[str, Any]) -> None:
    if installed():
        return
    start_remembering()
    displaced = _importer.displaced = swap_cuda_modules({})
    _importer.undo.callback(swap_cuda_modules, displaced)
    sys.meta_path.insert(0, _importer)
    _importer.undo.callback(sys.meta_path.remove, _importer)
    _importer.undo.enter_context(calling_in_workers(install))
    if "numba" in sys.modules:
        importlib.import_module("numba.cuda")
    served = {real: stand_in(name) for name, real in displaced.items() if name in ("numba.cuda", "numba.cuda.random")}
    _importer.undo.callback(namespace.update, rebind(namespace, served))


def uninstall() -> None:
    """Gives `numba.cuda` back to numba. Whatever was imported from simt's in the meantime stays simt's."""
    _importer.undo.close()


@contextmanager
def serving() -> Iterator[None]:
    """Serves `numba.cuda` to the imports inside a `with` block."""
    with ExitStack() as afterwards:
        if not installed():
            afterwards.callback(uninstall)
            _install({})
        yield


@contextmanager
def suspended() -> Iterator[None]:
    """Gives `numba.cuda` back to numba inside a `with` block. numba-cuda imports itself by that name as it works."""
    if not installed():
        yield
        return
    importlib.import_module("numba")  # It is adapted as it loads.
    finders = sys.meta_path[:]
    sys.meta_path.remove(_importer)
    stand_ins = swap_cuda_modules(_importer.displaced)
    try:
        yield
    finally:
        _importer.displaced.update(swap_cuda_modules(stand_ins))  # numba-cuda cannot be imported twice.
        sys.meta_path[:] = finders


def swap_cuda_modules(modules: dict[str, ModuleType]) -> dict[str, ModuleType]:
    """Makes these the only loaded modules of `numba.cuda`, and returns those that were."""
    before = {name: sys.modules.pop(name) for name in list(sys.modules) if _is_cuda(name)}
    sys.modules.update(modules)
    if "numba" in sys.modules:
        vars(sys.modules["numba"]).pop("cuda", None)
        if "numba.cuda" in modules:
            vars(sys.modules["numba"])["cuda"] = modules["numba.cuda"]
    if decorators := sys.modules.get("numba.np.ufunc.decorators"):
        for decorator, builder in (("Vectorize", "CUDAVectorize"), ("GUVectorize", "CUDAGUFuncVectorize")):
            targets = getattr(decorators, decorator).target_registry
            if targets.pop("cuda", None):  # numba keeps the first that it has looked up.
                targets.ondemand["cuda"] = partial(pkgutil.resolve_name, f"numba.cuda.vectorizers:{builder}")
    return before
