"""Generated host programs, with a brute-force oracle for their races and their results.

The oracle keeps, for each step, the set of all steps that are sure to be over before it, and the set of its bytes.
"""

import random
from typing import NamedTuple

import numpy as np

CELLS = 12
DEFAULT = "0"
STREAMS = (DEFAULT, "s1", "s2", "s3", "cuda.per_thread_default_stream()")
ON_DEVICE, SHARED = ("a", "b"), ("pinned", "managed")
PREAMBLE = f"""\
s1, s2, s3, e1, e2 = cuda.stream(), cuda.stream(), third_stream(), cuda.event(), cuda.event()
a, b = (cuda.to_device(np.arange({CELLS}, dtype=np.int32)) for _ in range(2))
pinned, managed = cuda.pinned_array({CELLS}, np.int32), cuda.managed_array({CELLS}, np.int32)
pinned[:] = managed[:] = np.arange({CELLS}); cuda.synchronize()
"""


class View(NamedTuple):
    array: str
    dtype: str
    part: slice

    def __str__(self):
        return f"{self.array}.view(np.{self.dtype})[{self.part.start}:{self.part.stop}:{self.part.step}]"

    def bytes(self, count=None):
        width, part = np.dtype(self.dtype).itemsize, self.part
        cells = range(part.start, part.stop, part.step)[:count]
        return {(self.array, cell * width + byte) for cell in cells for byte in range(width)}


class Step(NamedTuple):
    line: int
    stream: str | None
    after: frozenset[int]
    reads: set
    writes: set
    updates: set

    def clashes_with(self, other):
        pairs = (self, other), (other, self)
        return any(x.writes & (y.reads | y.writes | y.updates) or x.updates & y.reads for x, y in pairs)


class Program:
    """It ends at its first race: `racers` are the earlier lines that its last line races with."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.non_blocking = {"s3"} if self.random.random() < 0.4 else set()
        self.lines, self.steps, self.racers = PREAMBLE.splitlines(), [], set()
        self.waited, self.events = frozenset(), {}
        self.memory = {name: np.arange(CELLS, dtype=np.int32) for name in (*ON_DEVICE, *SHARED)}
        kinds = (
            self.relay,
            self.launch,
            self.atomics,
            self.copy,
            self.pageable,
            self.host,
            self.record,
            self.wait,
            self.block,
        )
        for _ in range(self.random.randint(6, 24)):
            if not self.racers:
                self.random.choices(kinds, (2, 3, 2, 4, 1, 2, 2, 2, 3))[0](self.random.choice(STREAMS))

    # ---- the oracle

    def step(self, text, stream, reads=(), writes=(), updates=(), awaited=frozenset(), blocks=False):
        self.lines.append(text)
        after = set(self.waited | awaited)
        for number, earlier in enumerate(self.steps):
            pair = {stream, earlier.stream}
            if None not in pair and (len(pair) == 1 or (DEFAULT in pair and not pair & self.non_blocking)):
                after |= {number, *earlier.after}
        step = Step(len(self.lines), stream, frozenset(after), set(reads), set(writes), set(updates))
        self.racers |= {old.line for n, old in enumerate(self.steps) if n not in after and old.clashes_with(step)}
        done = step.after | {len(self.steps)}
        self.steps.append(step)
        if blocks or stream is None:
            self.waited = done
        return done

    def cells(self, view):
        return self.memory[view.array].view(view.dtype)[view.part]

    # ---- the generator

    def views(self, *choices, strided=True, dtypes=("int32", "int32", "int16", "uint8")):
        """Of one type and length, each in another array."""
        dtype, length, views = self.random.choice(dtypes), self.random.randint(1, 4), []
        for names in choices:
            name = self.random.choice([name for name in names if name not in {view.array for view in views}])
            step = self.random.randint(1, 3) if strided else 1
            reach = (length - 1) * step + 1
            start = self.random.randint(0, CELLS * 4 // np.dtype(dtype).itemsize - reach)
            views.append(View(name, dtype, slice(start, start + reach, step)))
        return views

    def relay(self, stream):
        """Launches on the same cells, with events between them that are mostly the right ones."""
        views = self.views(*[(*ON_DEVICE, "managed")] * 2)
        self.launch(stream, views)
        while not self.racers and self.random.random() < 0.7:
            event = self.record(stream)
            stream = self.random.choice(STREAMS)
            self.wait(stream, event if self.random.random() < 0.8 else None)
            self.launch(stream, self.random.sample(views, 2))

    def launch(self, stream, views=None):
        target, source = views or self.views(*[(*ON_DEVICE, "managed")] * 2)
        count = self.random.randint(0, len(self.cells(target)))
        self.cells(target)[:count] = self.cells(source)[:count]
        text = f"move[2, 2, {stream}]({target}, {source}, {count})"
        self.step(text, stream, source.bytes(count), target.bytes(count))

    def atomics(self, stream):
        (target,) = self.views((*ON_DEVICE, "managed"), dtypes=("int32",))
        self.cells(target)[:] += 1
        self.step(f"count[1, 4, {stream}]({target})", stream, updates=target.bytes())

    def copy(self, stream):
        target, source = self.views(*[(*ON_DEVICE, "pinned")] * 2, strided=False)
        self.cells(target)[:] = self.cells(source)
        text = f"{target}.copy_to_device({source}, {stream})"
        if target.array == "pinned":
            text = f"{source}.copy_to_host({target}, {stream})"
        blocks = stream == DEFAULT and "pinned" in (target.array, source.array)
        self.step(text, stream, source.bytes(), target.bytes(), blocks=blocks)

    def pageable(self, stream):
        (view,) = self.views(ON_DEVICE, strided=False)
        if self.random.random() < 0.5:
            text = f"assert {view}.copy_to_host(stream={stream}).tolist() == {self.cells(view).tolist()}"
            self.step(text, stream, view.bytes(), blocks=True)
        else:
            self.cells(view)[:] = 7
            text = f"{view}.copy_to_device(np.full({len(self.cells(view))}, 7, np.{view.dtype}), {stream})"
            self.step(text, stream, writes=view.bytes(), blocks=stream == DEFAULT)

    def host(self, _):
        (view,) = self.views(SHARED)
        if self.random.random() < 0.5:
            self.step(f"assert {view}.tolist() == {self.cells(view).tolist()}", None, view.bytes())
        else:
            self.cells(view)[:] = len(self.lines)
            self.step(f"{view}[:] = {len(self.lines)}", None, writes=view.bytes())

    def record(self, stream):
        event = self.random.choice(("e1", "e2"))
        self.events[event] = self.step(f"{event}.record({stream})", stream)
        return event

    def wait(self, stream, event=None):
        event = event or self.random.choice(("e1", "e2"))
        self.step(f"{event}.wait({stream})", stream, awaited=self.events.get(event, frozenset()))

    def block(self, stream):
        choice = self.random.choice(("e1", "e2", "stream", "stream", "device"))
        if choice == "stream":
            self.step(f"({stream} or cuda.default_stream()).synchronize()", stream, blocks=True)
        elif choice == "device":
            self.step("cuda.synchronize()", None, awaited=frozenset(range(len(self.steps))))
        else:
            self.step(f"{choice}.synchronize()", None, awaited=self.events.get(choice, frozenset()))
