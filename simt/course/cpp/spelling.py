"""Respells the code in a lesson's prose, from numba.cuda to CUDA C++. It handles only the forms that lessons use."""

import re
from collections.abc import Callable, Mapping

Rules = list[tuple[str, str | Callable[[re.Match[str]], str]]]

_INTRINSICS = r"syncthreads|syncwarp|threadfence|shfl\w*_sync|ballot_sync|all_sync|match_any_sync|activemask|popc|ffs"
_ATOMICS = {"cas": "CAS"}
_IN_GRID = "blockIdx.x * blockDim.x + threadIdx.x"
# What a learner of C++ still types in Python: a call of ours, one of its options, or a launch.
_STAYS_PYTHON = re.compile(r"(`(?:(?:simt|course)\.[^`\n]*|\w+=\w+|\w+\[[^\]`]*\]\([^`\n]*\))`)")


def _atomic(call: re.Match[str]) -> str:
    name = f"atomic{_ATOMICS.get(call[1], call[1].capitalize())}"
    if not call[2]:
        return name
    return f"{name}({call[2]}," if call[3] == "0" else f"{name}(&{call[2]}[{call[3]}],"


def _loop(header: re.Match[str]) -> str:
    name, bounds = header[1], header[2].split(", ")
    start, stop, step = (*(["0"] if len(bounds) == 1 else []), *bounds, "")[:3]
    return f"for (int {name} = {start}; {name} < {stop}; {f'{name} += {step}' if step else f'++{name}'})"


_NAMES: Rules = [
    (r"cuda\.atomic\.([a-z]+)_?(?:\((\w+), ([^,]+),)?", _atomic),
    (rf"(?:cuda\.|(?<=`))({_INTRINSICS})\b", r"__\1"),
    (r"cuda\.(threadIdx|blockIdx|blockDim|gridDim)", r"\1"),
    (r"cuda\.grid\(1\)(?= [/%*])", f"({_IN_GRID})"),
    (r"cuda\.grid\(1\)", _IN_GRID),
    (r"cuda\.gridsize\(1\)", "gridDim.x * blockDim.x"),
    (r"cuda\.laneid", "lane"),
    (r"cuda\.lanemask_lt\(\)", "((1u << lane) - 1)"),
    (r"np\.inf", "INFINITY"),
    (r"math\.exp\b", "expf"),
    (r"math\.isnan", "isnan"),
]
_STATEMENTS: Rules = [
    (r"^for (\w+) in range\((.*)\):$", _loop),
    (r"^(.+ = )(.+) if (.+) else (.+)$", r"\1\3 ? \2 : \4"),
    (r"^(if|while) ([^:]+):?", r"\1 (\2)"),
    (r" and ", " && "),
    (r" or ", " || "),
    (r"\b(True|False)\b", lambda word: word[0].lower()),
    (r"(\(.+\)|\w+) & (\w+) ([!=]= 0)", r"(\1 & \2) \3"),  # In C++, a comparison binds more tightly than &.
]


def _apply(rules: Rules, text: str) -> str:
    for pattern, replacement in rules:
        text = re.sub(pattern, replacement, text)
    return text


def names_respelt(text: str) -> str:
    return _apply(_NAMES, text)


def respelt(text: str, spans: Mapping[str, str], extents: Mapping[str, str]) -> str:
    """`spans` gives whole pieces of code in backticks. `extents` gives C++'s name for such as `a.shape[1]`."""
    parts = _STAYS_PYTHON.split(re.sub(r"`([^`\n]+)`", lambda span: f"`{spans.get(span[1], span[1])}`", text))
    parts[::2] = (_in_cpp(part, extents) for part in parts[::2])
    return "".join(parts)


def _in_cpp(text: str, extents: Mapping[str, str]) -> str:
    def index(cell: re.Match[str]) -> str:
        array, row, column = cell.groups()
        if not (width := extents.get(f"{array}.shape[1]")):
            return f"{array}[{row}][{column}]"
        return f"{array}[{f'({row})' if ' ' in row else row} * {width} + {column}]"

    text = re.sub(r"\b\w+\.(?:size\b|shape\[\d\])", lambda extent: extents.get(extent[0], extent[0]), text)
    text = re.sub(r"\b(\w+)\[([^\[\],]+), ([^\[\],]+)\]", index, names_respelt(text))
    text = re.sub(r"(?<= )//(?=[ =])|(?<=`)//(?=`)", "/", text)
    return re.sub(r"`([^`\n]+)`", lambda span: f"`{_apply(_STATEMENTS, span[1])}`", text)
