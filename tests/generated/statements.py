"""Random statements that diverge, communicate and exit, and yet have no race and no undefined value.

What a statement may do depends on who is known to reach it:

- the whole block (`mask` is "alive", the lanes that have not returned): barriers, and everything below;
- the lanes of a warp that a mask variable names: shuffles, votes and syncwarp, and everything below;
- anybody (`mask` is None): only what needs no partner.
"""

from itertools import count

from tests.generated.expressions import FLOATS, SIGNED, UNSIGNED, Expressions

WHOLE_BLOCK = "alive"
SHUFFLED_TYPES = ("int32", "int64", *FLOATS)
SOURCE_LANES = {
    "shfl_sync": "{}",
    "shfl_up_sync": "cuda.laneid - {}",
    "shfl_down_sync": "cuda.laneid + {}",
    "shfl_xor_sync": "cuda.laneid ^ {}",
}
# Each has its own row of `totals`, since two of them on one cell would not commute.
COMMUTING_ATOMICS = ("add", "max", "min", "and_", "or_", "xor")


def indented(lines):
    return [f"    {line}" for line in lines]


def in_mask(mask, lane):
    return f"0 <= {lane} < 32 and ({mask} >> {lane}) & 1"


class Statements(Expressions):
    """Each method returns lines. `depth` limits the nesting of blocks."""

    def __init__(self, rng, variables, shared_type):
        super().__init__(rng, variables)
        self.shared_type = shared_type
        self.numbers = count()

    def fresh(self, prefix):
        return f"{prefix}{next(self.numbers)}"

    def statement(self, mask, depth):
        forms = [self.assignment] * 3 + [self.atomic, self.private_memory]
        if depth:
            forms += [self.branch, self.divergent_loop]
        if mask:
            forms += [self.shuffle, self.shuffle, self.vote, self.warp_exchange]
        if mask and depth:
            forms += [self.masked_branch, self.masked_loop]
        if mask == WHOLE_BLOCK:
            forms += [self.block_exchange, self.shared_atomic, self.barrier_vote, self.early_exit]
        if mask == WHOLE_BLOCK and depth:
            forms += [self.uniform_loop]
        return self.pick(*forms)(mask, depth - 1)

    def body(self, mask, depth):
        return indented(line for _ in range(self.pick(1, 1, 2)) for line in self.statement(mask, depth))

    def mixed_in(self, value):
        """Folds an integer into a variable, so that neither it nor the variable's past is lost."""
        name = self.variable(SIGNED | UNSIGNED)
        return f"{name} = {self.variables[name]}(int64({name}) ^ int64({value}))"

    def kept(self, value, dtype):
        name = self.variable(FLOATS)
        return f"{name} = {self.variables[name]}({value})" if dtype in FLOATS else self.mixed_in(value)

    def assignment(self, mask, depth):
        name = self.pick(*self.variables)
        plain = f"{name} = {self.of_type(self.variables[name], self.pick(1, 2, 2))}"
        return [self.pick(plain, self.mixed_in(self.integer(2)), self.kept(self.real(2), "float64"))]

    def private_memory(self, mask, depth):
        value, other = (f"uint32({self.below(9, 0)})" for _ in range(2))
        operation = self.pick("exch", "inc", "dec", "add", "cas")
        operands = f"{other}, {value}" if operation == "cas" else value
        return self.pick(
            [f"scratch[{self.below(4)}] = {self.signed(1).text}", self.mixed_in(f"scratch[{self.below(8, 0)} - 4]")],
            [self.mixed_in(f"cuda.atomic.{operation}(own, i, {operands})")],
        )

    def atomic(self, mask, depth):
        row = self.rng.randrange(len(COMMUTING_ATOMICS))
        cell = f"({row}, {self.below(4, 0)})"
        return [f"cuda.atomic.{COMMUTING_ATOMICS[row]}(totals, {cell}, int32({self.integer(1)}))"]

    def branch(self, mask, depth):
        otherwise = self.pick([], ["else:"], [f"elif {self.condition(0)}:"])
        return [
            f"if {self.condition(1)}:",
            *self.body(None, depth),
            *(otherwise and otherwise + self.body(None, depth)),
        ]

    def divergent_loop(self, mask, depth):
        k, limit = self.fresh("k"), self.below(6)
        head = self.pick(
            [f"for {k} in range({limit}):"],
            [f"for {k} in range({limit}, -3, -2):"],
            [f"{k} = {limit}", f"while {k} > 0:", f"    {k} -= 1"],
        )
        escape = [self.mixed_in(k), f"if {self.condition(0)}:", f"    {self.pick('break', 'continue')}"]
        otherwise = self.pick([], [], ["else:", *self.body(None, 0)])
        return [*head, *indented(escape), *self.body(None, depth), *otherwise]

    def shuffle(self, mask, depth):
        """Every lane shuffles, but keeps the value only if it came from a lane that took part."""
        name, dtype = self.pick(*SOURCE_LANES), self.pick(*SHUFFLED_TYPES)
        amount, source, got = self.fresh("d"), self.fresh("source"), self.fresh("got")
        return [
            f"{amount} = {self.pick(1, 2, 5, 16, 31, self.below(32, 0))}",
            f"{source} = {SOURCE_LANES[name].format(amount)}",
            f"{got} = cuda.{name}({mask}, {self.of_type(dtype, 1)}, {amount})",
            f"if {in_mask(mask, source)}:",
            f"    {self.kept(got, dtype)}",
        ]

    def vote(self, mask, depth):
        vote = f"cuda.{self.pick('all', 'any', 'eq', 'ballot', 'ballot')}_sync({mask}, {self.condition(0)})"
        match = f"cuda.match_any_sync({mask}, {self.pick('int32', 'int64')}({self.below(3)}))"
        return [self.mixed_in(self.pick(vote, vote, match))]

    def warp_exchange(self, mask, depth):
        flip, source = self.pick(1, 3, 8, 21), self.fresh("source")
        return [
            f"posts[thread] = {self.of_type(self.shared_type, 1)}",
            f"cuda.syncwarp({mask})",
            f"{source} = cuda.laneid ^ {flip}",
            f"if {in_mask(mask, source)}:",
            f"    {self.kept(f'posts[thread ^ {flip}]', self.shared_type)}",
            f"cuda.syncwarp({mask})",
        ]

    def masked_branch(self, mask, depth):
        test, taken, others = self.fresh("test"), self.fresh("mask"), self.fresh("mask")
        return [
            f"{test} = {self.condition(1)}",
            f"{taken} = cuda.ballot_sync({mask}, {test})",
            f"{others} = {mask} & ~{taken}",
            *(f"if {test}:", *self.body(taken, depth), "else:", *self.body(others, depth)),
        ]

    def masked_loop(self, mask, depth):
        k, looping = self.fresh("k"), self.fresh("mask")
        again = [f"{k} -= 1", f"{looping} = cuda.ballot_sync({looping}, {k} > 0)"]
        head = [f"{k} = {self.below(4)}", f"{looping} = cuda.ballot_sync({mask}, {k} > 0)", f"while {k} > 0:"]
        return [*head, *self.body(looping, depth), *indented(again)]

    def block_exchange(self, mask, depth):
        write = f"tile[thread] = {self.of_type(self.shared_type, 1)}"
        read = self.kept(f"tile[{self.below('cuda.blockDim.x')}]", self.shared_type)
        return [write, "cuda.syncthreads()", read, "cuda.syncthreads()"]

    def shared_atomic(self, mask, depth):
        write = f"cuda.atomic.{self.pick(*COMMUTING_ATOMICS)}(bins, {self.below(8, 0)}, int32({self.integer(1)}))"
        return [write, "cuda.syncthreads()", self.mixed_in(f"bins[{self.below(8, 0)}]"), "cuda.syncthreads()"]

    def barrier_vote(self, mask, depth):
        return [self.mixed_in(f"cuda.syncthreads_{self.pick('count', 'and', 'or')}(int32({self.condition(0)}))")]

    def early_exit(self, mask, depth):
        stays = self.fresh("stays")
        return [
            f"{stays} = {self.condition(0)} or {self.below(3, 0)} != 0",
            f"alive = cuda.ballot_sync(alive, {stays})",
            f"if not {stays}:",
            *indented([f"whole[0, i] = {self.variable(SIGNED)}", f"real[0, i] = {self.variable(FLOATS)}", "return"]),
        ]

    def uniform_loop(self, mask, depth):
        return [f"for {self.fresh('k')} in range({self.pick('n', 2, 'cuda.blockIdx.x + 1')}):", *self.body(mask, depth)]
