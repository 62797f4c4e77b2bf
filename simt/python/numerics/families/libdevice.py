"""`cuda.libdevice`: the IR's library, less dsub, which numba lacks. Any argument is converted to the one signature."""

from simt.ir.library import FUNCTIONS
from simt.python.numerics.rules import Rule, only, overload_of

RULES: dict[str, Rule] = {
    f"cuda.libdevice.{name}": only(overload_of(*each))
    for name, each in FUNCTIONS.items()
    if not name.startswith("dsub")
}
