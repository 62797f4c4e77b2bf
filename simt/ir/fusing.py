"""Which products are fused with the sums that use them, as NVIDIA's compiler decides it.

NVIDIA does not specify this. So the passes that sway it are acted out, in the order in which CUDA 13.0 runs them, and
tests/generated holds the outcome to a GPU's results. Then two stages fuse, one after the other:

1. NVVM, within straight-line code, from the last addition to the first. It takes a product that has at most four uses,
   all of them additions. Of two products it tries the left one first.
2. ptxas takes what is left, subtractions too, if every use of the product is a sum nearby. Those used once go first.

float16 and bfloat16 arithmetic is inline assembly to NVVM, so only ptxas fuses it.
"""

from collections import Counter
from dataclasses import dataclass, field
from math import inf
from typing import NamedTuple

from simt.ir import instructions as ir
from simt.ir import motion
from simt.ir.combining import combine, reassociate
from simt.ir.graph import is_product, without_sign
from simt.ir.nodes import SUMS, Fusion, Graph, Kind, Node, Region, Stage
from simt.ir.opcodes import Op

_MOST_USES_IN_NVVM = 4


def fusions(graph: Graph) -> dict[Node, Fusion]:
    """By the nodes of the program's sums."""
    if not any(node.origins for node in graph.runs):
        return {}
    _optimise(graph)
    sides = _fuse_as_nvvm(graph)
    sides |= _fuse_as_ptxas(graph.nodes())
    origins = ((origin, side) for node, side in sides.items() for origin in node.origins)
    return {origin.sum: fusion for origin, side in origins if (fusion := origin.fusions[side])}


def _optimise(graph: Graph) -> None:
    """`nvcc -Xcicc --Xopt -Xcicc -debug-pass=Arguments` lists the real passes."""
    motion.flatten(graph)
    combine(graph, inlined=False)
    motion.lift_veils(graph, Stage.INLINING)
    combine(graph)
    motion.close_seams(graph, Stage.INLINING)
    motion.flatten(graph)
    combine(graph)
    motion.flatten(graph)
    motion.merge_equals(graph, motion.before_unrolling, at_joins=True)
    motion.flatten(graph)
    motion.merge_near_loads(graph)
    combine(graph)
    motion.flatten(graph)
    reassociate(graph)
    combine(graph)

    motion.lift_veils(graph, Stage.UNROLLING)
    motion.close_seams(graph, Stage.UNROLLING)
    motion.merge_equals(graph, motion.across_trips)
    motion.drop_unneeded(graph)
    combine(graph)
    motion.flatten(graph)
    motion.lift_veils(graph, Stage.PROMOTING)
    combine(graph)
    motion.merge_equals(graph, motion.anywhere, at_joins=True)
    combine(graph)
    motion.flatten(graph)
    combine(graph)
    motion.merge_equals(graph, motion.anywhere, at_joins=True)
    combine(graph)
    motion.hoist(graph)
    motion.merge_equals(graph, motion.with_hoisted)
    motion.scale_before_joins(graph)
    motion.sink_differences(graph)


def _has_minus(node: Node, user: Node) -> bool:
    """A product has one if a factor has."""
    if _is_own_product(node, user):
        return any(_has_minus(arg, node) for arg in node.args)
    return node.is_a(Op.NEGATE) and node.region is user.region


def _without_minus(node: Node) -> Node:
    if node.is_a(Op.NEGATE):
        return node.args[0]
    a, b = node.args
    return node.take((_without_minus(a), b) if _has_minus(a, node) else (a, _without_minus(b)))


def _is_own_product(node: Node, user: Node) -> bool:
    return node.is_a(Op.MULTIPLY, Op.DIVIDE) and node.has_one_use and node.region.loop is user.region.loop


def _move_signs(graph: Graph, node: Node, constants: Counter[tuple[Region, Node]]) -> None:
    """Into the sum, or out of it and into a constant factor that nothing else uses."""

    def absorbs_sign(each: Node, user: Node) -> bool:
        factors = each.args if _is_own_product(each, user) else ()
        return any(constants[each.region, arg] == 1 or absorbs_sign(arg, each) for arg in factors)

    a, b = node.args
    if node.op is Op.SUBTRACT and _has_minus(b, node):
        node.become(Op.ADD, a, _without_minus(b))
    elif node.op is Op.SUBTRACT and absorbs_sign(b, node) and (b.args[1].constant != 2 or _has_minus(a, node)):
        node.become(
            Op.ADD, a, b.take([arg if arg.constant is None else graph.constant(-arg.constant) for arg in b.args])
        )
    for side in (1, 0):
        if node.op is Op.ADD and _has_minus(node.args[side], node):
            node.become(Op.SUBTRACT, node.args[1 - side], _without_minus(node.args[side]), swapped=not side)


def _fuse_as_nvvm(graph: Graph) -> dict[Node, int]:
    """Returns the side of each fused sum's product."""
    nodes, sides = [node for node in graph.nodes() if node.kind is Kind.ARITHMETIC], {}
    constants = Counter((node.region, arg) for node in nodes for arg in node.args if arg.constant is not None)

    def is_fusable(product: Node, node: Node) -> bool:
        """It has moved here if all its uses are here, but not into a loop."""
        if not product.is_a(Op.MULTIPLY) or product.region.loop is not node.region.loop:
            return False
        return len(product.users) <= _MOST_USES_IN_NVVM and all(
            use.is_a(Op.ADD) and use.region is node.region for use in product.users
        )

    for node in reversed(nodes):
        if node.is_a(Op.MULTIPLY) and node.args[1].constant == 2:
            node.become(Op.ADD, node.args[0], node.args[0])
        elif node.is_a(*SUMS):
            _move_signs(graph, node, constants)
        for side, product in enumerate(node.args if node.is_a(Op.ADD) else ()):
            if is_fusable(product, node):
                node.become(Op.FMA, *product.args, node.args[1 - side])
                sides[node] = side
                break
    return sides


@dataclass(eq=False)
class _Product:
    node: Node
    stretch: int  # How many divisions and roots come before it. ptxas makes branches of them.
    sums: list["_Sum"] = field(default_factory=list)  # Once for each operand that it is.
    other_uses: int = 0


class _Term(NamedTuple):
    side: int
    product: _Product
    is_awkward: bool  # It is negated, and has an `abs` around it.


@dataclass(eq=False)
class _Sum:
    node: Node
    terms: list[_Term]
    stretch: int
    fused: _Term | None = None

    def fuse(self, term: _Term) -> None:
        self.fused = term
        for each in self.terms:
            each.product.sums.remove(self)
            each.product.other_uses += each is not term


def _fuse_as_ptxas(nodes: list[Node]) -> dict[Node, int]:
    sums = _sums(nodes)
    for most_uses in (1, inf):
        for each in sums:
            options = [term.product for term in each.terms if not each.fused and _suits_ptxas(term.product)]
            if (
                options
                and len(
                    (
                        product := min(
                            options,
                            key=lambda product: (
                                product.node.region.loop is not each.node.region.loop,
                                len(product.sums),
                            ),
                        )
                    ).sums
                )
                <= most_uses
            ):
                for use in list(product.sums):
                    use.fuse(next(term for term in use.terms if term.product is product))
    return {each.node: each.fused.side for each in sums if each.fused}


def _has_slow_path(node: Node) -> bool:
    if node.kind is Kind.LIBRARY and isinstance(node.instruction, ir.Compute):
        return node.instruction.operation.name in ("math.sqrt", "sqrtf")
    return node.op is Op.DIVIDE and not is_product(node)


def _sums(nodes: list[Node]) -> list[_Sum]:
    """Also counts the uses of each product."""
    sums, stretches, slow_paths = [], {}, Counter[object]()
    for node in nodes:
        stretches[node] = slow_paths[node.region.loop]
        slow_paths[node.region.loop] += _has_slow_path(node)
    products = {node: _Product(node, stretches[node]) for node in filter(is_product, nodes)}
    for node in nodes:
        terms = []
        for side, arg in enumerate(node.args if without_sign(node)[0] is node else ()):
            operand, negated = without_sign(arg)
            if operand in products:
                negative = negated != (node.op is Op.SUBTRACT and side == 1)
                terms.append(_Term(side, products[operand], negative and arg.op is Op.ABSOLUTE))
        if node.op in SUMS:
            sums.append(_Sum(node, terms, stretches[node]))
        for term in terms:
            if node.op in SUMS:
                term.product.sums.append(sums[-1])
            else:
                term.product.other_uses += 1
    return sums


def _suits_ptxas(product: _Product) -> bool:
    """It moves a product to its sums only if that keeps no more registers busy: if a factor is a constant or given."""
    uses, node = product.sums, product.node
    if product.other_uses or len(set(uses)) < len(uses):
        return False
    if any(term.product is product and term.is_awkward for use in uses for term in use.terms):
        return False
    return _is_near(product) or any(without_sign(arg)[0].kind is Kind.GIVEN for arg in node.args)


def _is_near(product: _Product) -> bool:
    uses, node = product.sums, product.node
    if len({use.node.region for use in uses}) != 1 or node.is_left_behind:
        return False
    return all(use.node.region.loop is node.region.loop and use.stretch == product.stretch for use in uses)
