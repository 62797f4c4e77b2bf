"""Slips in a notebook's calls, such as `course.check(1.1)`. Each message shows the call as it should be."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from numbers import Integral
from typing import Any

from simt.course import catalog
from simt.course.catalog import Entry
from simt.errors import SimtError


def puzzle_named(name: Any, call: str) -> Entry:
    if isinstance(name, str):
        entries = catalog.select(name, cpp=None)
        if len(entries) == 1:
            return entries[0]
        raise SimtError(f'That is a chapter. Name one of its puzzles, as in course.{call}("{entries[0].name}").')
    # A number, the kernel itself, or one of Python's own names, such as `map` and `zip`.
    word = str(getattr(name, "__name__", name))
    meant = catalog.lookup(word) or next((entry for entry in catalog.entries(None) if entry.kernel_name == word), None)
    lead, entry = (":", meant) if meant else (", as in", catalog.entries()[0])
    raise SimtError(f'Give the name of the puzzle, in quotes{lead} course.{call}("{entry.name}")')


def check_options(
    function: Callable[..., None], entry: Entry, unnamed: Sequence[Any], options: Mapping[str, Any]
) -> None:
    """The options of `function` are its parameters that have defaults: switches, and whole numbers."""
    parameters = inspect.signature(function).parameters.values()
    samples = {each.name: True if each.default is False else 1 for each in parameters if each.default is not each.empty}
    if unnamed or not all(name in samples and isinstance(value, Integral | None) for name, value in options.items()):
        forms = ["", *(f", {name}={sample}" for name, sample in samples.items())]
        calls = (f'  course.{function.__name__}("{entry.name}"{form})' for form in forms)
        raise SimtError("\n".join(["It cannot be called that way. Try one of these:", *calls]))
