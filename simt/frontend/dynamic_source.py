"""The text of functions made by `exec`, which Python throws away. numba reads bytecode and never needs it."""

import sys
from collections import deque
from collections.abc import Iterator
from functools import cache
from types import CodeType
from typing import Any

_texts: deque[str | bytes] = deque(maxlen=4096)


@cache
def start_remembering() -> None:
    """From now on keeps the text of whatever is compiled from a string. Python cannot remove such a hook."""

    def hook(event: str, args: tuple[Any, ...]) -> None:
        if event == "compile" and args[1] == "<string>" and isinstance(args[0], str | bytes):
            _texts.append(args[0])

    sys.addaudithook(hook)


def lines_of(code: CodeType) -> list[str] | None:
    if code.co_filename != "<string>":
        return None
    command = sys.orig_argv[-len(sys.argv) :][:1] if sys.argv[:1] == ["-c"] else []
    for each in [*reversed(_texts), *command]:
        text = each.decode() if isinstance(each, bytes) else each
        if code.co_name.strip("<>") in text and code in _functions_in(text):
            return text.splitlines(keepends=True)
    return None


def _functions_in(text: str) -> Iterator[CodeType]:
    try:
        pending = [compile(text, "<remembered>", "exec", dont_inherit=True)]
    except (SyntaxError, ValueError):
        return
    while pending:
        yield pending[-1]
        pending += [each for each in pending.pop().co_consts if isinstance(each, CodeType)]
