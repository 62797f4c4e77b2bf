"""What the function of a region calls to divide lanes and their values, and to put them together again.

Some of a set of lanes are given by their places in it, in order. None stands for all of them.
"""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np

from simt.ir.patterns import MANY_PLACES, agreement, gathered
from simt.ir.values import LaneValues, Unusual
from simt.machine.lanes import Lanes

Places = np.ndarray | None
Part = tuple[Any, ...]  # Places, and then values. One that has not changed is still that of the whole set.

NOBODY = np.zeros(0, np.intp)


class HasShape(Unusual):
    """The lanes part into rectangles, whose values the machine keeps smaller than a region would."""


def sides(lanes: Lanes, condition: np.ndarray, wants_true: bool, wants_false: bool) -> tuple[Places, Places]:
    if (agreed := agreement(condition)) is not None:
        return (None, NOBODY) if agreed else (NOBODY, None)
    if not lanes.is_flat:
        if lanes.may_keep_shape(condition):
            raise HasShape
        condition = condition.ravel()
    return condition.nonzero()[0] if wants_true else NOBODY, (~condition).nonzero()[0] if wants_false else NOBODY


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


class Some(Lanes):
    """Some of a set of lanes. Their numbers are looked up only if asked for, which most basic blocks do not."""

    parent = None
    _ids: Any = None

    def __init__(self, among: Lanes, places: np.ndarray) -> None:
        self.height, self.width, self.count, self.shape = among.height, among.width, places.size, places.shape
        self.all_blocks = among.height == 1
        self._source: Any = among, places

    @property
    def ids(self) -> np.ndarray:  # type: ignore[override]
        if self._ids is None:
            among, places = self._source
            self._ids, self._source = gathered(among.ids, places), None
        return self._ids

    def listed(self) -> Lanes:
        """For the machine, in whose hands sets that refer to earlier ones would make ever longer chains."""
        return Lanes(self.height, self.width, self.ids)

    def count_among(self, outer: Lanes, places: np.ndarray) -> None:
        """Or each trip's lanes would keep the last one's alive."""
        if self._ids is None:
            self._source = outer, places


def composed(inner: Places, outer: Places) -> Places:
    """Places in a subset of a subset, as places in the whole set."""
    return inner if outer is None else outer if inner is None else gathered(outer, inner)


def merged(lanes: Lanes, parts: list[Part], *before: Any) -> list[Any]:
    """The parts of these lanes that have come to one basic block, as one. The list is left empty.

    `before` has the whole set's value of each register that some part may not have changed, and None for the others.
    """
    if len(parts) == 1:
        places, *columns = parts.pop()
        for number, old in enumerate(before):
            if columns[number] is old:
                (columns[number],) = narrower(1)(lanes, places, old)
        return [places, *columns]
    everyone = [part[0] for part in parts]
    if sum(map(len, everyone)) == lanes.count:
        return filled(lanes, parts, *before)
    places = np.concatenate(everyone)
    places.sort(kind="stable")
    return [places, *(gathered(each, places) if each.ndim else each for each in _columns(lanes, parts, before))]


def filled(lanes: Lanes, parts: list[Part], *before: Any) -> list[Any]:
    """Likewise, if all the lanes have come. Those that are in no part have changed nothing."""
    columns = _columns(lanes, parts, before)
    return [
        None,
        *(columns if lanes.is_flat else (each.reshape(lanes.shape) if each.ndim else each for each in columns)),
    ]


def _columns(lanes: Lanes, parts: list[Part], before: Sequence[Any]) -> list[LaneValues]:
    """Each register's values in all the lanes: flat, or a scalar if all have the same."""
    columns = []
    for number, old in enumerate(before, 1):
        first = parts[0][number] if old is None else old
        if not first.ndim and _all_have(first, parts, number):
            columns.append(first)
            continue
        if old is None:
            values = np.empty(lanes.count, first.dtype)
        else:
            values = (old if lanes.is_flat else lanes.flat(old)).copy() if old.ndim else old.repeat(lanes.count)
        for part in parts:
            if part[number] is not old:
                values[part[0]] = part[number]
        columns.append(values)
    parts.clear()
    return columns


def _all_have(scalar: LaneValues, parts: list[Part], number: int) -> bool:
    for part in parts:
        each = part[number]
        if each is not scalar and (each.ndim or each != scalar or each.tobytes() != scalar.tobytes()):
            return False
    return True
