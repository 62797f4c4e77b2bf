"""What the function of a region calls to divide lanes and their values, and to put them together again.

Some of a set of lanes are given by their places in it, in order. None stands for all of them.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from simt.ir.patterns import MANY_PLACES, agreement, gathered
from simt.ir.values import LaneValues, Unusual
from simt.machine.lanes import Lanes

Places = np.ndarray | None
Part = tuple[Any, ...]  # Places, and then values. A value is None if it is still that of the whole set.

NOBODY = np.zeros(0, np.intp)


class HasShape(Unusual):
    """The lanes part into rectangles, whose values the machine keeps smaller than a region would."""


def sides(lanes: Lanes, condition: np.ndarray) -> tuple[Places, Places]:
    if (agreed := agreement(condition)) is not None:
        return (None, NOBODY) if agreed else (NOBODY, None)
    if not lanes.is_flat:
        if lanes.may_keep_shape(condition):
            raise HasShape
        condition = condition.ravel()
    return condition.nonzero()[0], (~condition).nonzero()[0]


@cache
def narrower(count: int) -> Callable[..., tuple[LaneValues, ...]]:
    """A function of lanes, places and so many values. A loop over the values would take longer than NumPy does."""

    def for_each(form: str) -> str:
        return "(" + "".join(f"{form.format(v=f'v{n}')} if v{n}.ndim else v{n}, " for n in range(count)) + ")"

    names: dict[str, Any] = {}
    exec(
        f"def narrowed(lanes, at, {''.join(f'v{n}, ' for n in range(count))}):\n"
        f"    if at.size > {MANY_PLACES}: return {for_each('{v}.take(at, None, None, WRAP)')} if lanes.is_flat else "
        f"{for_each('lanes.flat({v}).take(at, None, None, WRAP)')}\n"
        "    if at.size == 1: at = at.item()\n"  # One lane needs no arrays.
        f"    return {for_each('{v}[at]')} if lanes.is_flat else {for_each('lanes.flat({v})[at]')}",
        {"WRAP": "wrap"},
        names,
    )
    return names["narrowed"]


def some_of(lanes: Lanes, places: np.ndarray) -> Lanes:
    return Lanes(
        lanes.height, lanes.width, lanes.ids[places] if places.size <= MANY_PLACES else gathered(lanes.ids, places)
    )


def composed(inner: Places, outer: Places) -> Places:
    """Places in a subset of a subset, as places in the whole set."""
    return inner if outer is None else outer if inner is None else gathered(outer, inner)


def merged(lanes: Lanes, parts: list[Part], *before: Any) -> list[Any]:
    """The parts of these lanes that have come to one basic block, as one. The list is left empty."""
    if len(parts) == 1:
        result = [*parts.pop()]
        for number, old in enumerate(before, 1):
            if result[number] is None:
                result[number] = old if result[0] is None else narrower(1)(lanes, result[0], old)[0]
        return result
    places, *columns = zip(*parts, strict=False)
    parts.clear()
    together = None
    if sum(map(len, places)) < lanes.count:
        together = np.concatenate(places)
        together.sort(kind="stable")
    result = [together]
    for number, column in enumerate(columns):
        values = _assembled(lanes, places, column, before[number] if before else None)
        if values.ndim and together is not None:
            values = gathered(values, together)
        result.append(
            values if lanes.is_flat or together is not None or not values.ndim else values.reshape(lanes.shape)
        )
    return result


def _assembled(lanes: Lanes, places: tuple[np.ndarray, ...], column: tuple[Any, ...], old: Any) -> LaneValues:
    """A scalar if all the parts have the same. If not, flat."""
    first = old if column[0] is None else column[0]
    if not first.ndim:
        for each in column:
            each = old if each is None else each
            if each is not first and (each.ndim or each != first or each.tobytes() != first.tobytes()):
                break
        else:
            return first
    if old is None:
        values = np.empty(lanes.count, first.dtype)
    else:
        values = (old if lanes.is_flat else lanes.flat(old)).copy() if old.ndim else old.repeat(lanes.count)
    for number, each in enumerate(column):
        if each is not None:
            values[places[number]] = each
    return values
