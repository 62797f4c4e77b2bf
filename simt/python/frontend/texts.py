"""The text that a function was compiled from. numba reads bytecode; simt needs the source, which Python does not keep.

It is usually still in the file or the notebook cell. But the function may have come from `exec`, or its file may
have been edited since, so earlier texts are remembered, and one is trusted only if it compiles to the same code.
"""

import io
import linecache
import os
import re
import sys
import time
import warnings
from collections import deque
from functools import cache, lru_cache
from importlib.util import decode_source
from types import CodeType, FunctionType
from typing import Any

_STARTED = time.time()
_remembered: deque[tuple[str, str | bytes | list[str]]] = deque(maxlen=4096)  # Each with its file's name.


@cache
def start_remembering() -> None:
    """From now on keeps compiled text that may define a kernel.

    Python cannot remove such a hook, so only a program that asks for numba.cuda's stand-in gets it. It raises nothing
    and changes nothing, and of files, which can be read again unless they are edited, it keeps those that name cuda.
    """

    def hook(event: str, args: tuple[Any, ...]) -> None:
        if event != "compile" or not isinstance(args[0], str | bytes) or args[1] == "<unknown>":  # As in ast.parse.
            return
        text = args[0].decode("latin-1") if isinstance(args[0], bytes) else args[0]
        if ("def" in text or "lambda" in text) and ("cuda" in text or not os.path.isfile(args[1])):
            _remembered.append((args[1], args[0]))

    sys.addaudithook(hook)


class Text:
    """A function's file as it is now, to be read later."""

    def __init__(self, function: FunctionType) -> None:
        self._code = function.__code__
        filename = self._code.co_filename
        linecache.checkcache(filename)
        self._lines = linecache.getlines(filename, function.__globals__)
        modified = linecache.cache[filename][1] if self._lines else None  # type: ignore[misc]  # None for a cell.
        self._edited = modified is not None and modified > _STARTED
        _remembered.append((filename, self._lines))

    def lines(self) -> list[str]:
        """Empty if the text is lost."""
        code = self._code
        # pytest compiles `assert` in its own way, so such code matches no text.
        if self._lines and (not self._edited or "@pytest_ar" in code.co_names):
            return self._lines
        command = sys.orig_argv[-len(sys.argv) :][:1] if sys.argv[:1] == ["-c"] else []
        earlier = [text for filename, text in list(_remembered) if filename == code.co_filename]
        for each in [self._lines, *reversed(earlier), *command, *_bodies_of_cell_magics()]:
            text = decode_source(each) if isinstance(each, bytes) else "".join(each)
            if code.co_name.strip("<>") in text and _fingerprint(code) in _functions_in(text):
                return io.StringIO(text, newline=None).readlines()
        return []


def _bodies_of_cell_magics() -> list[str]:
    """IPython keeps no source for the code below `%%time` and its kin, but its history has the whole cell."""
    shell: Any = (ipython := sys.modules.get("IPython")) and ipython.get_ipython()
    cells = reversed(shell.history_manager.input_hist_raw) if shell else ()
    return [shell.transform_cell(cell[head.end() :]) for cell in cells if (head := re.match(r"(\s*%%.*\n)+", cell))]


def _fingerprint(code: CodeType) -> tuple[Any, ...]:
    """Leaves out the flags, which `exec` inherits from its caller."""
    constants = (_fingerprint(each) if isinstance(each, CodeType) else repr(each) for each in code.co_consts)
    return code.co_name, code.co_firstlineno, code.co_code, code.co_names, code.co_varnames, *constants


@lru_cache(maxsize=64)
def _functions_in(text: str) -> set[tuple[Any, ...]]:
    try:
        with warnings.catch_warnings(action="ignore"):
            found = [compile(text, "<unknown>", "exec", dont_inherit=True)]
    except (SyntaxError, ValueError):
        return set()
    for code in found:
        found += [each for each in code.co_consts if isinstance(each, CodeType)]
    return set(map(_fingerprint, found[1:]))
