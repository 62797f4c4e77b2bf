"""Plain functions that `numba.extending.register_jitable` or `overload` has made callable from a kernel."""

import sys
from types import FunctionType

from simt.python.frontend.emitter import Emitter
from simt.python.frontend.type_names import TypeName
from simt.python.frontend.values import Value, describe


def implementation(
    b: Emitter, function: FunctionType, name: str, args: list[Value], keywords: dict[str, Value]
) -> FunctionType:
    """What to inline for these arguments. Each overload is shown their numba types, and may decline."""
    registry = sys.modules.get("numba.core.typing.templates")  # If it is not loaded, nothing is registered.
    registered = [of for key, of in registry.builtin_registry.globals if key is function] if registry else []
    overloads = [
        template._overload_func
        for of in registered
        for template in of.templates
        if hasattr(template, "_overload_func") and template.metadata.get("target") != "cpu"
    ]
    if not overloads:
        b.fail(f"{name} is a plain Python function. Decorate it with @cuda.jit(device=True) to call it from a kernel.")
    types = [TypeName(arg.type).in_numba() for arg in args]
    keyword_types = {key: TypeName(value.type).in_numba() for key, value in keywords.items()}
    objection = ""
    for overload in overloads:
        try:
            if isinstance(chosen := overload(*types, **keyword_types), FunctionType):
                return chosen
        except Exception as error:
            objection = f" One raised {type(error).__name__}: {error}"
    b.fail(f"No overload of {name} takes ({', '.join(describe(arg.type) for arg in args)}).{objection}")
