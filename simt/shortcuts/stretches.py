"""Which basic blocks may make one region: a run of them with one way in, in which no lane waits for another."""

from collections import defaultdict

from simt.ir.analysis import Analysis
from simt.ir.instructions import Branch, Exit, Jump, Unset
from simt.ir.loops import Loop

_MOST_BLOCKS, _MOST_LOOPS = 64, 16  # Python has limits on nesting.


def _blocks(loop: Loop) -> range:
    return range(loop.first, loop.last + 1)


class Stretches:
    def __init__(self, known: Analysis) -> None:
        self.known, self._code, self._loops = known, known.program.code, known.loops
        self.sources: dict[int, list[int]] = defaultdict(list)
        for pc, block in enumerate(self._code):
            for target in block.end.targets:
                self.sources[target].append(pc)

    def around(self, pc: int) -> range:
        """The innermost loop with this basic block, or else the longest stretch. It is empty if there is neither."""
        top = max((first for first, loop in self._loops.items() if pc in _blocks(loop)), default=None)
        if top is not None and self._is_closed(self._loops[top]):
            return _blocks(self._loops[top])
        stretch = self.onward_from(top or 0)
        while stretch.stop <= pc:
            stretch = self.onward_from(max(stretch.stop, stretch.start + 1))
        return stretch if pc in stretch else range(0)

    def onward_from(self, first: int) -> range:
        """It holds a loop whole or not at all, except that it may begin at the top of one."""
        pc = first
        while pc < len(self._code) and (pc == first or self._is_led_to(pc, first)):
            if (loop := self._loops.get(pc)) and self._is_closed(loop):
                stop = loop.last + 1
            elif (not loop or pc == first) and self._is_plain(pc) and all(to > pc for to in self._code[pc].end.targets):
                stop = pc + 1
            else:
                break
            if not self._fits(range(first, stop)):
                break
            pc = stop
        return range(first, pc)

    def _is_led_to(self, pc: int, first: int) -> bool:
        """From the basic blocks since the first, and from none before. Dead code may be led to by none."""
        return first <= min(self.sources[pc], default=pc) < pc

    def _fits(self, stretch: range) -> bool:
        return len(stretch) <= _MOST_BLOCKS and sum(pc in self._loops for pc in stretch) <= _MOST_LOOPS

    def _is_plain(self, pc: int) -> bool:
        """No lane waits at its end, or begins to, and it leaves nothing undefined."""
        block = self._code[pc]
        return (
            type(block.end) in (Branch, Jump, Exit)
            and not any(to in self._loops and self._loops[to].polls for to in block.end.targets)
            and not any(isinstance(each, Unset) for each in block.body)
        )

    def _is_closed(self, outer: Loop) -> bool:
        """Whether a region can hold it, with its inner loops."""
        inside = _blocks(outer)
        return (
            self._fits(inside)
            and all(self._is_plain(pc) and min(self._code[pc].end.targets, default=pc) >= outer.first for pc in inside)
            and all(
                each.last in inside and self._is_regular(each) for each in self._loops.values() if each.first in inside
            )
        )

    def _is_regular(self, loop: Loop) -> bool:
        """Lanes come in only at its top, and go back only by a jump from its end."""
        inside = _blocks(loop)
        return (
            type(self._code[loop.last].end) is Jump
            and sum(source >= loop.first for source in self.sources[loop.first]) == 1
            and all(self._is_led_to(pc, loop.first) and max(self.sources[pc]) in inside for pc in inside[1:])
        )
