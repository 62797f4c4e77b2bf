"""Where NVIDIA's compiler moves work before it fuses, which decides what it finds side by side."""

from collections import Counter, defaultdict

from simt.ir import instructions as ir
from simt.ir.graph import Node, Region
from simt.ir.opcodes import Op

_SHORT_AT_FIRST, _SHORT_AT_LAST = 3, 6  # Instructions on each side of an `if` that becomes a selection.

Ranks = dict[ir.Instruction | None, tuple[int, ...]]


def operand_ranks(nodes: list[Node]) -> Ranks:
    """LLVM's measure of how late each operand is known. It is taken once, before loops are unrolled.

    What cannot move, such as a load, ranks by its place. Arithmetic ranks just above its operands.
    """
    conditions = _flatten(nodes, _SHORT_AT_FIRST)
    nodes = _sunk(nodes)
    conditions |= _flatten(nodes, _SHORT_AT_FIRST)
    selects = {select: branch for branch, joins in conditions.items() for select in joins}
    for branch, joins in conditions.items():
        branch.has_effect = bool(joins)
    needed = set(_needed(nodes))
    ranks: dict[Node, int] = {}
    counts = Counter[Region]()
    found: Ranks = {}
    for node in nodes:
        found[node.instruction] = operands = tuple(ranks.get(arg.value, arg.rank) for arg in node.args)
        if node.value in ranks or node.value not in needed:
            continue
        if node in selects:
            ranks[node] = max(*operands, ranks.get(selects[node], 0)) + 1
        elif node in conditions:
            ranks[node] = operands[0]
        elif _is_arithmetic(node) and not node.is_root:
            ranks[node.value] = max(operands, default=0) + (node.op is not Op.NEGATE)
        else:
            counts[node.region.home] += 1
            ranks[node.value] = (node.region.home.number << 16) + counts[node.region.home]
    return found


def settled(nodes: list[Node]) -> list[Node]:
    """The distinct nodes that are needed, each in the region where it ends up."""
    _flatten(nodes, _SHORT_AT_FIRST)
    _flatten(nodes := _sunk(_needed(nodes)), _SHORT_AT_FIRST)
    choices = _shared_sums(nodes)
    _flatten(nodes, _SHORT_AT_LAST)
    _hoist(nodes)
    return nodes + choices + _merged_at_joins(nodes) + _scaled_before_joins(nodes)


def _is_arithmetic(node: Node) -> bool:
    return isinstance(node.instruction, ir.Compute | ir.Select | ir.Locate)


def _needed(nodes: list[Node]) -> list[Node]:
    pending = [node for node in nodes if node.has_effect]
    needed = set(pending)
    while pending:
        fresh = {arg.value for arg in pending.pop().args} - needed
        needed |= fresh
        pending += fresh
    return [node for node in nodes if node in needed]


def _users(nodes: list[Node]) -> dict[Node, list[Node]]:
    users = defaultdict(list)
    for node in nodes:
        for arg in () if node.equal else node.args:
            users[arg.value].append(node)
    return users


def _sunk(nodes: list[Node]) -> list[Node]:
    """A value with one use goes to the top of the next region, if the use is there. A load does not pass a store."""
    users, movable, blocked = _users(nodes), set(), set()
    for node in reversed(nodes):
        if node.has_effect and not isinstance(node.instruction, ir.Branch):
            blocked.add(node.region.home)
        if _is_arithmetic(node) or (isinstance(node.instruction, ir.Load) and node.region.home not in blocked):
            movable.add(node)
    moved = set()
    pending = nodes[::-1]
    while pending:
        node = pending.pop()
        if node in movable and len(users[node]) == 1 and (user := users[node][0]).instruction:
            there = user.region.home
            if [parent.home for parent in there.parents] == [node.region.home]:
                node.region = there
                moved.add(node)
                pending += (arg.value for arg in node.args)
    return sorted(nodes, key=lambda node: (node.region.number, node not in moved))


def _flatten(nodes: list[Node], most: int) -> dict[Node, list[Node]]:
    """Runs both sides of each short `if`. Returns those branches, with the joins that have become selections."""
    members: dict[Region, list[Node]] = defaultdict(list)
    for node in nodes:
        if not node.equal or isinstance(node.instruction, ir.Load):
            members[node.region.home].append(node)
    branches = {node.region: node for node in nodes if isinstance(node.instruction, ir.Branch)}
    flattened = {}
    for join in list(members):
        if len(join.parents) != 2 or not join.dominator or join.merged:
            continue
        top = join.dominator.home
        sides = {parent.home for parent in join.parents} - {top}
        if all([each.home for each in side.parents] == [top] and _is_short(members[side], most) for side in sides):
            if join.dominator in branches:
                flattened[branches[join.dominator]] = [node for node in members[join] if node.instruction is None]
            for region in (*sides, join):
                region.merged = top
                members[top] += members.pop(region)
    return flattened


def _is_short(nodes: list[Node], most: int) -> bool:
    cheap = all(isinstance(node.instruction, ir.Compute) and node.instruction.operation.is_cheap for node in nodes)
    return cheap and sum(node.op is not Op.NEGATE for node in nodes) <= most


def _shared_sums(nodes: list[Node]) -> list[Node]:
    """A choice between `x + a` and `x + b` becomes one sum, of x and a choice. Neither a nor b is then fused.

    If they are products with a common factor, the choice moves on to the other factors, and they are fused after all.
    Returns the new choices.
    """
    users, choices = _users(nodes), []

    def is_only_here(node: Node, *ops: Op) -> bool:
        return node.op in ops and len(users[node]) == 1

    for node in nodes:
        is_join = _is_join(node) and len(node.region.parents) == 2
        options = [arg.value for arg in node.args[-2:]] if is_join or isinstance(node.instruction, ir.Select) else []
        if not (options and all(is_only_here(each, Op.ADD, Op.SUBTRACT) for each in options)):
            continue
        alike = _subtracts(options[0]) == _subtracts(options[1])
        mine, theirs = ([arg.value for arg in each.args] for each in options)
        shared = [x for x in mine[: 1 + (options[0].op is Op.ADD)] if x in theirs[: 1 + (options[1].op is Op.ADD)]]
        if not shared or not (alike or node.instruction or node.region.merged):
            continue
        a, b = (side[side[0] is shared[0]] for side in (mine, theirs))
        products = alike and is_only_here(a, Op.MULTIPLY) and is_only_here(b, Op.MULTIPLY)
        if not (products and {x.value for x in a.args} & {x.value for x in b.args}):
            choices.append(Node(None, [a, b], node.region))
    return choices


def _subtracts(node: Node) -> bool:
    """Once signs have moved out of its operands."""

    def is_negative(each: Node) -> bool:
        if each.op is Op.MULTIPLY:
            is_scaled = any(arg.constant is not None for arg in each.args)
            return not is_scaled and sum(arg.op is Op.NEGATE for arg in each.args) == 1
        return each.op is Op.NEGATE

    return (node.op is Op.SUBTRACT) != is_negative(node.args[1]) or is_negative(node.args[0])


def _hoist(nodes: list[Node]) -> None:
    """What is the same on every trip leaves its loop, unless it is needed only after the last."""
    users, late = _users(nodes), set[Node]()

    def comes_after_loop(user: Node) -> bool:
        is_carried = user.instruction is None and not user.region.parents
        return all(each.region.loop is not user.region.loop for each in users[user]) if is_carried else user in late

    for node in reversed(nodes):
        if node.region.loop and not node.has_effect and all(map(comes_after_loop, users[node])):
            late.add(node)
    for node in nodes:
        is_load = isinstance(node.instruction, ir.Load)
        while (loop := node.region.loop) and (_is_arithmetic(node) or (is_load and not loop.changes_memory)):
            regions = (arg.value.region for arg in node.args)
            if node in late or any(each.loop is loop or each.number > loop.before.number for each in regions):
                break
            node.region = loop.before


def _merged_at_joins(nodes: list[Node]) -> list[Node]:
    """A product that one side of an `if` has made already is made on the other too. Returns the joins of such pairs."""

    def identity(factor: Node) -> object:
        """Signs aside. A load is made on the other side too."""
        factor = (factor.args[0] if factor.op is Op.NEGATE else factor).value
        return tuple(arg.value for arg in factor.args) if isinstance(factor.instruction, ir.Load) else factor

    made: dict[frozenset[object], list[Node]] = defaultdict(list)
    joins = []
    for node in (node for node in nodes if node.op is Op.MULTIPLY):
        join, factors = node.region.home, [(x.args[0] if x.op is Op.NEGATE else x).value for x in node.args]
        for side, parent in enumerate(join.parents if len(join.parents) == 2 else ()):
            there = (x.args[side] if _is_join(x) and x.region.home is join else x for x in factors)
            earlier = (each for each in made[frozenset(map(identity, there))] if each.region.dominates(parent))
            joins += [Node(None, [each, node], join) for each in earlier if not each.region.dominates(join)]
        made[frozenset(map(identity, factors))].append(node)
    return joins


def _is_join(node: Node) -> bool:
    return node.instruction is None and len(node.args) == 2


def _scaled_before_joins(nodes: list[Node]) -> list[Node]:
    """A constant times a choice with a constant, such as a total that began as 0, becomes a choice of products."""
    users, joins = _users(nodes), []
    for node in (node for node in nodes if node.op is Op.MULTIPLY):
        for scale, choice in (node.args, node.args[::-1]):
            if scale.constant is None or not _is_join(choice) or all(x.constant is None for x in choice.args):
                continue
            is_final = choice.region.parents or choice.region.loop is not node.region.loop
            if is_final and [each for each in users[choice] if each.region.loop is node.region.loop] == [node]:
                joins.append(Node(None, [node], node.region))
    return joins
