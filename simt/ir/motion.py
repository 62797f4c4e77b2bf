"""Where NVIDIA's compiler moves and merges work before it fuses, which decides what it finds side by side."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence

from simt.ir import instructions as ir
from simt.ir.nodes import Graph, Kind, Node, Region, Stage, Trips
from simt.ir.opcodes import Op

_SHORT = 5  # Instructions on both sides of an `if` that becomes a selection.
_VERY_SHORT = 2  # On the first of two sides, which then does not count.
_MOST_TRIED = 16  # Of equal nodes in other branches, which keeps the time linear.
_NEAR = 6  # Instructions.
_PLAIN_LOAD, _LOAD_IN_A_LOOP = 4, 7  # The same, with the work on a new address.


def lift_veils(graph: Graph, stage: Stage) -> None:
    """What the compiler could not see through, it now can."""
    for node in graph.nodes():
        if node.lifted is stage and not node.is_dead:
            node.give_way(node.args[0])


def close_seams(graph: Graph, stage: Stage) -> None:
    for region in graph.regions:
        if region.seam is stage:
            region.entries[0].absorb(region)


def drop_unneeded(graph: Graph) -> None:
    """Also values that only feed each other, round a loop."""
    nodes = graph.nodes()
    pending = [node for node in nodes if node.has_effect]
    needed = set(pending)
    while pending:
        fresh = set(pending.pop().args) - needed
        needed |= fresh
        pending += fresh
    for node in nodes:
        if node not in needed:
            node.drop()


def flatten(graph: Graph) -> None:
    """Runs both sides of each short `if`, and selects."""
    graph.nodes()
    for join in graph.regions:
        if len(join.parents) != 2 or not join.dominator:
            continue
        top = join.dominator.home
        sides = [side for side in join.entries if side is not top]
        if not all(side.entries == [top] and not side.seam for side in sides):
            continue
        if len(sides) == 2:
            _hoist_common_start(top, *sides)
        branch = next((node for node in reversed(top.nodes) if node.kind is Kind.BRANCH), None)
        if not branch or branch.is_dead or not _are_short(sides):
            continue
        for node in join.nodes:
            if node.kind is Kind.JOIN and len(node.args) == 2:
                node.kind, node.key = Kind.SELECT, ir.Select
                node.take([*branch.args, *node.args])
        branch.drop()
        for region in (*sides, join):
            top.absorb(region)


def _hoist_common_start(top: Region, one: Region, other: Region) -> None:
    for mine, theirs in zip(list(one.nodes), list(other.nodes), strict=False):
        if mine.key is None or (mine.key, mine.args) != (theirs.key, theirs.args):
            return
        mine.move(top)
        mine.origins = mine.origins + theirs.origins
        theirs.give_way(mine)


def _are_short(sides: list[Region]) -> bool:
    work = [[node for node in side.nodes if not node.is_dead] for side in sides]
    counted = work[1:] if len(work) == 2 and len(work[0]) <= _VERY_SHORT else work
    return sum(map(len, counted)) <= _SHORT and all(_is_cheap(node) for side in work for node in side)


def _is_cheap(node: Node) -> bool:
    if node.kind is Kind.LIBRARY:
        return False
    if isinstance(node.instruction, ir.Compute) and node.op is not Op.MULTIPLY:
        return node.instruction.operation.is_cheap
    return node.is_pure


def _identity(node: Node, args: list[Node]) -> Hashable:
    return node.key, frozenset(args) if node.is_a(Op.ADD, Op.MULTIPLY) else tuple(args)


def merge_equals(graph: Graph, scopes: Callable[[Node], Sequence[Hashable]], at_joins: bool = False) -> None:
    """A node gives way to an equal one that is made on the way to it.

    It looks in each of its `scopes`, and is itself found in the first.
    """
    known: dict[Hashable, list[Node]] = defaultdict(list)

    def find(node: Node, args: list[Node], region: Region) -> Node | None:
        identity = _identity(node, args)
        alike = (each for scope in scopes(node) for each in reversed(known[scope, identity][-_MOST_TRIED:]))
        return next((each for each in alike if not each.is_dead and each.region.dominates(region)), None)

    for node in graph.nodes():
        if node.is_dead or node.key is None or not (own := scopes(node)):
            continue
        if earlier := find(node, node.args, node.region):
            earlier.origins = earlier.origins + node.origins_if(bool(node.origins) and node.args != earlier.args)
            node.give_way(earlier)
            continue
        known[own[0], _identity(node, node.args)].append(node)
        if at_joins and len(node.region.parents) == 2 and (node.op or node.kind is Kind.LOAD):
            _make_on_both_sides(node, find)


def _make_on_both_sides(node: Node, find: Callable[[Node, list[Node], Region], Node | None]) -> None:
    """What one side of an `if` has made already is made on the other too, and not after they meet."""
    join, sides = node.region, node.region.entries
    if any(arg.region is join and (arg.kind is not Kind.JOIN or len(arg.args) != 2) for arg in node.args):
        return
    operands = [[arg.args[side] if arg.region is join else arg for arg in node.args] for side in (0, 1)]
    found = [find(node, args, side) for args, side in zip(operands, sides, strict=True)]
    if not any(found):
        return
    options = []
    for each, args, side in zip(found, operands, sides, strict=True):
        if not each:
            each = Node(node.kind, side, node.instruction, node.op, node.key, node.trips).take(args)
            side.nodes.append(each)
        options.append(each)
    node.hide()
    node.take(options)


def before_unrolling(node: Node) -> list[Trips]:
    """Loads are not merged yet, and no trip sees another's work."""
    return [] if node.kind is Kind.LOAD else [node.trips[:depth] for depth in range(len(node.trips), -1, -1)]


def across_trips(node: Node) -> list[ir.Instruction | None]:
    return [node.instruction]


def anywhere(node: Node) -> list[None]:
    return [None]


def with_hoisted(node: Node) -> list[Region]:
    """What has left a loop also serves the region just after it."""
    left = (each.loop for each in node.region.entries if each.loop is not node.region.loop)
    return [node.region, *(loop.before for loop in left if loop)]


def merge_near_loads(graph: Graph) -> None:
    """Until loops are unrolled, LLVM looks only a few instructions back for a load of the same cell."""
    graph.nodes()
    addresses = set()
    for region in graph.regions:
        places: dict[Hashable, tuple[int, Node]] = {}
        place = 0
        for node in region.nodes:
            if node.kind is Kind.LOAD:
                identity = _identity(node, node.args)
                if identity in places and place - places[identity][0] < _NEAR:
                    node.give_way(places[identity][1])
                    continue
                is_known = (node.trips, *node.args) in addresses
                place += 1 if is_known else _instructions_in(node)
                places[identity] = place, node
                addresses.add((node.trips, *node.args))
            elif node.writes:
                places.clear()
            elif not node.is_dead and node.op is not Op.CONVERT:
                place += 1


def _instructions_in(load: Node) -> int:
    """With the work on its address, of which rows 0 and 1 need less."""
    if load.trips or load.region.loop:
        return _LOAD_IN_A_LOOP
    row = load.args[2].constant if len(load.args) > 2 else None
    return _PLAIN_LOAD - (2 if row == 0 else 1 if row == 1 else 0)


def hoist(graph: Graph) -> None:
    """What is the same on every trip leaves its loop, unless it is needed only after the last."""
    nodes, late = graph.nodes(), set[Node]()

    def comes_after_loop(user: Node) -> bool:
        is_carried = user.kind is Kind.JOIN and not user.region.parents
        return all(each.region.loop is not user.region.loop for each in user.users) if is_carried else user in late

    for node in reversed(nodes):
        if node.region.loop and not node.has_effect and all(map(comes_after_loop, node.users)):
            late.add(node)
    for node in nodes:
        if node in late and node.is_power and node.args[0].region.loop is node.region.loop:
            node.hide()  # Its sum leaves the loop before it can.
        while (loop := node.region.loop) and (node.is_pure or (node.kind is Kind.LOAD and not loop.changes_memory)):
            regions = (arg.region for arg in node.args)
            if node in late or any(each.loop is loop or each.number > loop.before.number for each in regions):
                break
            node.move(loop.before)


def sink_differences(graph: Graph) -> None:
    """Last of all, a difference or a product moves to the region of its uses, if no more values are then live."""
    for node in reversed(graph.nodes()):
        if not node.is_a(Op.SUBTRACT, Op.MULTIPLY) or any(user.kind is Kind.JOIN for user in node.users):
            continue
        here, regions = node.region, {user.region for user in node.users}
        if len(regions) != 1 or (there := regions.pop()) is here or there.loop is not here.loop:
            continue
        ending = {arg for arg in node.args if arg.users and all(use.region.number <= here.number for use in arg.users)}
        if len(ending) <= 1:
            node.move(there, to_front=True)
            node.is_left_behind = False
            for arg in ending:
                arg.is_left_behind = True


def scale_before_joins(graph: Graph) -> None:
    """A constant times a choice with a constant, such as a total that began as 0, becomes a choice of products."""
    for node in graph.nodes():
        if not node.is_a(Op.MULTIPLY) or node.args[1].constant is None:
            continue
        choice = node.args[0]
        if choice.kind not in (Kind.JOIN, Kind.SELECT) or all(each.constant is None for each in choice.args[-2:]):
            continue
        is_final = choice.kind is Kind.SELECT or choice.region.parents or choice.region.loop is not node.region.loop
        if is_final and [each for each in choice.users if each.region.loop is node.region.loop] == [node]:
            node.hide()
