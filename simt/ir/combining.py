"""The small rewrites of float32 arithmetic that LLVM 7, on which NVVM is built, calls InstCombine and Reassociate.

They change no value, but they decide which operand of a sum comes first, and whether it is an addition.
"""

from collections import defaultdict

import numpy as np

from simt.ir.graph import is_product
from simt.ir.nodes import SUMS, Graph, Kind, Node, Region, Stage
from simt.ir.opcodes import Op, operation

_COMMUTING = (Op.ADD, Op.MULTIPLY)


def combine(graph: Graph, inlined: bool = True) -> None:
    """Rewrites until nothing changes. The order matters, so a changed node's neighbours are looked at next."""
    changed = True
    while changed:
        changed, pending = False, dict.fromkeys(reversed(_depth_first(graph)))
        while pending:
            node = pending.popitem()[0]
            if node.is_dead or node.has_effect or node.kind is Kind.GIVEN:
                continue
            if not node.users:
                node.drop()
                continue
            if _sink(node, inlined):
                pending.update(dict.fromkeys(node.args))
                changed = True
            rewrite = _REWRITES.get(node.kind)
            if rewrite and (inlined or not _is_called(node)):
                users = dict.fromkeys(node.users)
                if rewrite(graph, node):
                    pending.update(dict.fromkeys([*users, node, *node.args]))
                    changed = True


def _depth_first(graph: Graph) -> list[Node]:
    """As LLVM goes: an `else` and all that follows it come before the first side of the `if`."""
    graph.nodes()
    after = defaultdict(list)
    for region in graph.regions:
        for earlier in region.entries or ([region.dominator.home] if region.dominator else []):
            after[earlier].append(region)
    pending, seen = graph.regions[:1], dict[Region, None]()
    while pending:
        if (region := pending.pop()) not in seen:
            seen[region] = None
            pending += after[region]
    return [node for region in seen for node in region.nodes]


def _is_called(node: Node) -> bool:
    return bool(node.instruction and node.instruction.span.caller)


def _sink(node: Node, inlined: bool) -> bool:
    """A value with one use goes to the top of the next region, if the use is there and no more values are then live.

    A load does not pass a store.
    """
    if not node.has_one_use or (node.op and sum(arg.constant is None for arg in node.args) > 1):
        return False
    user, here = node.users[0], node.region
    there = user.region
    if user.kind is Kind.JOIN and len(there.parents) == len(user.args):
        there = there.entries[user.args.index(node)]
    elif user.kind is Kind.VEIL and not user.writes:
        return False
    if there is here or there.entries != [here] or not (node.is_pure or node.kind is Kind.LOAD):
        return False
    if there.seam is Stage.UNROLLING and (inlined or not there.follows_call):
        return False
    if node.kind is Kind.LOAD and any(
        each.writes and not each.is_dead for each in here.nodes[here.nodes.index(node) :]
    ):
        return False
    node.move(there, to_front=True)
    return True


def _complexity(node: Node) -> int:
    if node.kind is Kind.GIVEN:
        return node.constant is None
    return 2 if node.op in (Op.NEGATE, Op.CONVERT) else 3


def _negated(node: Node) -> Node | None:
    return node.args[0] if node.is_a(Op.NEGATE) else None


def _arithmetic(graph: Graph, node: Node) -> bool:
    assert node.op
    if all(arg.constant is not None for arg in node.args):
        with np.errstate(all="ignore"):
            value = operation(node.op, node.args[0].constant.dtype).function(*(arg.constant for arg in node.args))
        node.give_way(graph.constant(value))
        return True
    if node.op is Op.NEGATE:
        if x := _negated(node.args[0]):
            node.give_way(x)
        return bool(x)
    if node.op in _COMMUTING and _complexity(node.args[0]) < _complexity(node.args[1]):
        node.swap()
    return _sum(graph, node) if node.op in SUMS else _product(graph, node)


def _sum(graph: Graph, node: Node) -> bool:
    a, b = node.args
    if node.op is Op.ADD and (x := _negated(a)):
        node.become(Op.SUBTRACT, b, x, swapped=True)
    elif node.op is Op.ADD and (y := _negated(b)):
        node.become(Op.SUBTRACT, a, y)
    elif node.op is Op.ADD:
        return False
    elif _is_never_minus_zero(a) and b.has_one_use and b.is_a(Op.SUBTRACT):
        b.swap()
        node.become(Op.ADD, a, b)
    elif _is_never_minus_zero(a) and b.has_one_use and (y := _negated(b)):
        node.become(Op.ADD, a, node.before(Op.ADD, y, graph.constant(np.float32(0))))
    elif b.constant is not None:
        node.become(Op.ADD, a, graph.constant(-b.constant))
    elif y := _negated(b):
        node.become(Op.ADD, a, y)
    else:
        return False
    return True


def _is_never_minus_zero(node: Node) -> bool:
    if node.is_a(Op.ADD):
        return node.args[1].constant == 0 and not np.signbit(node.args[1].constant)
    return node.constant is not None and not (node.constant == 0 and np.signbit(node.constant))


def _product(graph: Graph, node: Node) -> bool:
    """Or quotient. Signs move outwards."""
    assert node.op
    a, b = node.args
    x, y = _negated(a), _negated(b)
    if x and y:
        node.become(node.op, x, y)
    elif x and b.constant is not None:
        node.become(node.op, x, graph.constant(-b.constant))
    elif node.op is Op.DIVIDE:
        if not is_product(node):
            return False
        node.become(Op.MULTIPLY, a, graph.constant(1 / b.constant))
    elif b.constant == -1:
        node.become(Op.NEGATE, a)
    elif x and a.has_one_use:
        node.become(Op.NEGATE, node.before(Op.MULTIPLY, x, b))
    elif y and b.has_one_use:
        node.become(Op.NEGATE, node.before(Op.MULTIPLY, y, a))
    else:
        return False
    return True


def _choice(graph: Graph, node: Node) -> bool:
    """A choice between `x + a` and `x + b` becomes one sum, of x and a choice. So it is with products."""
    options = node.args[node.kind is Kind.SELECT :]
    if len(options) != 2 or not (node.kind is Kind.SELECT or len(node.region.parents) == 2):
        return False
    one, other = options
    if one is other:
        node.give_way(one)
        return True
    if not all(each.kind is Kind.ARITHMETIC and each.has_one_use for each in options):
        return False
    for negation, difference in (options, options[::-1]):
        if negation.op is Op.NEGATE and difference.op is Op.SUBTRACT and negation.args[0] is difference.args[1]:
            negation.become(Op.SUBTRACT, graph.constant(np.float32(-0.0)), negation.args[0])
    is_select = node.kind is Kind.SELECT
    mixed = is_select and {one.op, other.op} == set(SUMS)
    if one.op is not other.op and not mixed:
        return False

    def choose(a: Node, b: Node) -> Node:
        return node.insert(Node(node.kind, node.region, key=node.key, trips=node.trips).take([*node.args[:-2], a, b]))

    if one.op is Op.NEGATE:
        node.become(Op.NEGATE, choose(one.args[0], other.args[0]))
        return True
    if one.op is Op.MULTIPLY and not is_select and any(map(_are_loaded_apart, one.args, other.args)):
        node.become(Op.MULTIPLY, *map(choose, one.args, other.args))
        return True
    places = [(0, 0), (1, 1), (0, 1), (1, 0)] if is_select else [(0, 0), (1, 1)]
    for mine, theirs in places:
        turned = (one.op is Op.SUBTRACT and mine) or (other.op is Op.SUBTRACT and theirs)
        if one.args[mine] is not other.args[theirs] or (
            turned if mixed else mine != theirs and one.op not in _COMMUTING
        ):
            continue
        shared, rest = one.args[mine], [one.args[1 - mine], other.args[1 - theirs]]
        origins = one.origins_if(bool(mine)) + other.origins_if(bool(theirs))
        if mixed:
            rest = [
                node.before(Op.NEGATE, x) if each.op is Op.SUBTRACT else x
                for each, x in zip(options, rest, strict=True)
            ]
        assert one.op
        node.become(Op.ADD if mixed else one.op, shared, choose(*rest))
        node.origins = origins
        if mine and not mixed:
            node.swap()
        return True
    return False


def _are_loaded_apart(one: Node, other: Node) -> bool:
    """Then one load, from a choice of addresses, does for both sides."""
    return one.region is not other.region and all(each.kind is Kind.LOAD and each.has_one_use for each in (one, other))


_REWRITES = {Kind.ARITHMETIC: _arithmetic, Kind.SELECT: _choice, Kind.JOIN: _choice}


def reassociate(graph: Graph) -> None:
    """Makes constant factors positive, and puts first the operand of lower rank: the one that is known sooner.

    What cannot move, such as a load, ranks by its place. Arithmetic ranks just above its operands.
    """
    ranks: dict[Node, int] = {}
    nodes = graph.nodes()
    for region in graph.regions:
        fixed = (node for node in region.nodes if node.kind not in (Kind.ARITHMETIC, Kind.PURE, Kind.SELECT))
        in_order = sorted(fixed, key=lambda node: node.kind is not Kind.JOIN)
        ranks |= {node: (region.number << 16) + place + node.rank for place, node in enumerate(in_order, 1)}
    for node in nodes:
        operands = [ranks.get(arg, arg.rank) for arg in node.args]
        ranks.setdefault(node, max(operands, default=0) + (node.op is not Op.NEGATE))
        if node.is_a(Op.MULTIPLY, Op.DIVIDE) and node.has_one_use:
            _make_positive(graph, node, node.users[0])
        elif node.is_a(Op.ADD) and node.args[1].constant is None and operands[1] < operands[0]:
            node.swap()
        if node.is_a(Op.MULTIPLY) and node.args[1].constant is None and operands[1] < operands[0]:
            node.swap()


def _make_positive(graph: Graph, node: Node, user: Node) -> None:
    if not user.is_a(*SUMS) or (user.op is Op.SUBTRACT and user.args[0] is node):
        return
    if any(arg.constant is not None and np.signbit(arg.constant) for arg in node.args):
        node.take([arg if arg.constant is None else graph.constant(-arg.constant) for arg in node.args])
        if user.args[0] is node:
            user.swap()
        user.become(Op.SUBTRACT if user.op is Op.ADD else Op.ADD, *user.args)
