"""Random kernels on the edge of a race: two accesses, joined by a chain of synchronisation that may lack a link."""

import random
from contextlib import contextmanager

HEAD = """\
def kernel(g, alias, halves, other, flags, out):
    t, b, i, lane = cuda.threadIdx.x, cuda.blockIdx.x, cuda.grid(1), cuda.laneid
    s = cuda.shared.array(128, int32)
    words, doubles = cuda.shared.array(0, int32), cuda.shared.array(0, int64)
    signals = cuda.shared.array(64, int32)
    j = 0
"""
# The names of each memory, with the elements that overlap its second 32-bit word.
GLOBAL = [{"g": [1], "alias": [0], "halves": [2, 3]}, {"other": [1]}]
SHARED = [{"s": [1]}, {"words": [1], "doubles": [0]}]


class Generator:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.blocks, self.width = self.random.choice([1, 2, 2, 3]), self.random.choice([4, 4, 6, 8, 34, 36])
        self.live = list(range(self.blocks * self.width))
        self.lines, self.depth, self.flags, self.signals = [], 1, 0, []
        self.whole_grid = True  # Whether every block runs the code being written.
        for _ in range(self.random.choice([1, 1, 1, 2, 3])):
            self.episode()
        clears = "".join(f"    if t == 0:\n        signals[{cell}] = 0\n" for cell in self.signals)
        self.source = HEAD + (clears and clears + "    cuda.syncthreads()\n") + "".join(self.lines)

    def emit(self, *lines):
        self.lines += ["    " * self.depth + line + "\n" for line in lines]

    @contextmanager
    def under(self, header):
        self.emit(header)
        self.depth += 1
        yield
        self.depth -= 1

    def chance(self, probability):
        return self.random.random() < probability

    def near(self, thread):
        """A live thread of the same warp, of the same block, or anywhere."""
        block = [each for each in self.live if each // self.width == thread // self.width]
        warp = [each for each in block if each % self.width // 32 == thread % self.width // 32]
        return self.random.choice(self.random.choice([warp, warp, block, self.live]) or self.live)

    def episode(self):
        story = self.random.choice([self.relay] * 5 + [self.crowd] * 3 + [self.lock, self.last_one_done])
        memory = self.random.choice(GLOBAL + SHARED)
        if self.chance(0.15):
            with self.under("for j in range(2):"):
                story(memory)
                self.meeting()
            self.emit("j = 0")
        elif self.chance(0.2) and (chosen := [each for each in self.live if each // self.width % 2]):
            others = sorted(set(self.live) - set(chosen))
            self.live, self.whole_grid = chosen, False
            with self.under("if b % 2:"):
                story(memory)
            self.live, self.whole_grid = others + self.live, True
        else:
            story(memory)
        if self.chance(0.5):
            self.meeting()

    def access(self, memory, index=None):
        name = self.random.choice(list(memory))
        index = index or self.random.choice(memory[name])
        kinds = (
            ["load", "store", "store"] + ["atomic"] * (name != "halves") + ["used", "swap"] * (name in ("g", "other"))
        )
        match self.random.choice(kinds):
            case "load":
                self.emit(f"v = {name}[{index}]")
            case "store":
                self.emit(f"{name}[{index}] = {self.random.choice(['1', '2', 'i', 'i', 'i + j'])}")
            case "atomic":
                self.emit(f"cuda.atomic.max({name}, {index}, 1)")
            case "used":
                self.emit(f"if cuda.atomic.add({name}, {index}, 1) < 0:  # used", "    out[i] = 1")
            case "swap":
                self.emit(f"old = {name}[{index}]  # guess", f"cuda.atomic.cas({name}, {index}, old, 7)")

    def relay(self, memory):
        """Threads take turns at one cell, each passing the turn on, perhaps through others."""
        thread = self.random.choice(self.live)
        for turn in range(self.random.choice([2, 2, 3])):
            for _ in range(self.random.choice([1, 1, 2, 3]) if turn else 0):
                following = self.near(thread)
                self.link(thread, following)
                thread = following
            with self.under(f"if i == {thread}:"):
                self.access(memory)

    def crowd(self, memory):
        """Many threads use cells of their own, of their neighbours, or one for all."""
        base = "" if memory in SHARED else f"b * {self.width} + "
        name = self.random.choice(list(memory))
        for turn in range(self.random.choice([2, 2, 3])):
            if turn:
                self.meeting()
            index = self.random.choice(["t", "t", "t", "(t ^ 1)", "(t ^ 2)", f"(t + 2) % {self.width}", "t // 4"])
            guard = self.random.choice(["t < 99", "t % 4 == 0", "lane < 4", "(t + b) % 4 == 1", "b != 1"])
            with self.under(f"if {guard}:"):
                self.access(memory if self.chance(0.15) else {name: None}, base * self.chance(0.9) + index)

    def meeting(self):
        mask = self.random.choice(["0xFFFFFFFF", "0xF << (lane & 28)", "3 << (lane & 30)", "0x55555555 << lane % 2"])
        grid = ["cuda.cg.this_grid().sync()"] * (self.whole_grid and self.chance(0.5))
        barriers = ["cuda.syncthreads()", "cuda.syncthreads()", "cuda.syncthreads_or(t)", *grid]
        call = self.random.choice([*barriers, *[f"cuda.syncwarp({mask})"] * 3, "cuda.shfl_xor_sync(-1, t, 1)"])
        if self.chance(0.15) and "grid" not in call:
            self.emit(f"if {self.random.choice(['b != 1', 'b == 0', 't < 32' if 'warp' in call else 'b < 2'])}:")
            call = "    " + call
        self.emit(call)

    def link(self, source, target):
        same_block = source // self.width == target // self.width
        if source == target:
            return
        if same_block and self.chance(0.6):
            self.leave(source)
            self.local_link(source, target)
        elif self.chance(0.15):
            self.meeting()
        else:
            self.hand_over(source, target)

    def leave(self, thread):
        """A block's first thread stays, for the sake of grid syncs; a loop's second trip needs everyone."""
        if self.chance(0.25) and thread % self.width and self.depth == 1 + (not self.whole_grid):
            self.emit(f"if i == {thread}:", "    return")
            self.live.remove(thread)

    def local_link(self, source, target):
        a, b = source % self.width, target % self.width
        if a // 32 != b // 32 or self.chance(0.25):
            return self.meeting()
        mask = self.chance(0.9) << a % 32 | 1 << b % 32 | self.chance(0.3) << self.random.randrange(4)
        self.emit(f"if {mask} >> lane & 1 and b {self.random.choice(['>= 0', f'== {target // self.width}'])}:")
        self.emit(f"    cuda.syncwarp({mask})")

    def fence(self, across_blocks):
        block_only = self.chance(0.08 if across_blocks else 0.5)
        return "pass" if self.chance(0.07) else f"cuda.threadfence{'_block' * block_only}()"

    def flag(self, across_blocks):
        self.flags += 1
        if across_blocks or self.chance(0.5):
            return f"flags, {self.flags}"
        self.signals.append(self.flags)
        return f"signals, {self.flags}"

    def deputy(self, thread):
        same_block = [each for each in self.live if each // self.width == thread // self.width]
        return self.random.choice(same_block) if self.chance(0.3) else thread

    def hand_over(self, source, target):
        """The threads that signal and wait need not be those that fence."""
        far = source // self.width != target // self.width
        flag, sender, receiver = self.flag(far), self.deputy(source), self.deputy(target)
        self.emit(f"if {self.random.choice([f'i == {source}', 'lane < 8'])}:", f"    {self.fence(far)}")
        if sender != source:
            self.local_link(source, sender)
        self.emit(f"if i == {sender}:", f"    cuda.atomic.add({flag}, 1)")
        with self.under(f"if i == {receiver}:"):
            if self.chance(0.9):
                self.emit(f"while cuda.atomic.add({flag}, 0) <= j:  # used", "    pass")
            else:
                self.emit(f"cuda.atomic.add({flag}, 0)")
        if receiver != target:
            self.local_link(receiver, target)
        self.emit(f"if i == {target}:", f"    {self.fence(far)}")

    def lock(self, memory):
        far = memory in GLOBAL and self.chance(0.9)
        flag = self.flag(far)
        with self.under("if t % 32 < 2:"):
            self.emit(f"while cuda.atomic.cas({flag}, 0, 1):  # used", "    pass", self.fence(far))
            self.access(memory)
            self.emit(self.fence(far), f"cuda.atomic.exch({flag}, 0)")

    def last_one_done(self, memory):
        name, flag = next(iter(memory)), self.flag(True)
        last = sum(thread % self.width < 2 for thread in self.live) - 1
        with self.under("if t < 2:"):
            self.access({name: None}, "b * 2 + t")
            self.emit(self.fence(True))
            with self.under(f"if cuda.atomic.add({flag}, 1) == {last}:  # used"):
                self.emit(self.fence(True), f"flags[{self.flags}] = 0")
                self.access(memory)
