"""Cuts the notes of one of clang's errors down to what helps a user, who has no need to read our headers."""

import re
from collections.abc import Callable

_NOTE = re.compile(r"^(?:In file included from .*\n)*(\S.*):\d+:\d+: note: (.*)\n(?: .*\n)*", re.MULTILINE)
_REFUSAL = re.compile(r"candidate [\w ]+ not viable: (.*)")
_CONVERSION = re.compile(r"(no known conversion from .*) to ('[^']*')(?: \(aka '[^']*'\))?( for .*)")
_MOST_REASONS = 3
_HINTS = {
    r"cannot use variable-length arrays": "give a constant size, or use `extern __shared__`, which the launch sizes",
    r"call to global function '(\w+)' not configured": r"launch a kernel as \1<<<blocks, threads>>>(...)",
    r"kernel call to non-global function '(\w+)'": r"to make \1 a kernel, put __global__ before its definition",
    r"'(?:const )?__simt_(threadIdx|blockIdx|blockDim|gridDim)'": r"add .x, .y or .z to \1",
    r"call to __host__ function from __(?:global|device)__": "a kernel can call only functions that are __device__",
}


def shortened(error: str, is_library: Callable[[str], bool]) -> str:
    """Of the notes in a library, only the reasons why its functions do not fit are kept, each once."""
    reasons: dict[tuple[str, str], dict[str, None]] = {}  # The words around the types that would have done.

    def kept(note: re.Match[str]) -> str:
        if not is_library(note[1]):
            return note[0]
        if refusal := _REFUSAL.match(note[2]):
            if conversion := _CONVERSION.match(refusal[1]):
                reasons.setdefault((f"{conversion[1]} to ", conversion[3]), {})[conversion[2]] = None
            else:
                reasons.setdefault((refusal[1], ""), {})
        return ""

    text = _NOTE.sub(kept, error + "\n")
    notes = [f"{before}{' or '.join(types)}{after}" for (before, after), types in reasons.items()][:_MOST_REASONS]
    notes += [found.expand(hint) for pattern, hint in _HINTS.items() if (found := re.search(pattern, error))]
    return "\n".join([text.rstrip(), *(f"note: {note}" for note in notes)])
