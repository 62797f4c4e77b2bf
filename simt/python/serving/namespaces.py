"""Switches a notebook over when it imported the real numba.cuda before asking for simt's."""

import warnings
from types import ModuleType
from typing import Any


def rebind(namespace: dict[str, Any], stand_ins: dict[ModuleType, ModuleType]) -> dict[str, Any]:
    """Points names at the stand-ins of the modules, or parts of them, that they hold. Returns the old values."""
    parts = {id(part): (ours, name) for real, ours in stand_ins.items() for name, part in _parts(real).items()}
    modules = {id(real): ours for real, ours in stand_ins.items()}
    replaced, stale = {}, []
    for name, value in list(namespace.items()):
        if id(value) in modules:
            replaced[name], namespace[name] = value, modules[id(value)]
        elif id(value) in parts and hasattr(*parts[id(value)]):
            replaced[name], namespace[name] = value, getattr(*parts[id(value)])
        elif type(value).__module__.startswith("numba.cuda.") and hasattr(value, "forall"):
            stale.append(name)
    if stale:
        message = f"Kernels defined before simt.install() still belong to numba. Define again: {', '.join(stale)}."
        warnings.warn(message, stacklevel=4)
    return replaced


def _parts(module: ModuleType) -> dict[str, Any]:
    """A module's public objects. Numbers and strings are left out: a user's own can be the very same object."""
    plain = int | float | str | None
    return {name: value for name, value in vars(module).items() if name[0] != "_" and not isinstance(value, plain)}
