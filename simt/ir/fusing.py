"""Which products are fused with the sums that use them, as NVIDIA's compiler decides it.

NVIDIA does not specify this. The rules were read from machine code, and tests/generated holds them to a GPU's results.
Two stages fuse, one after the other:

1. NVVM, within straight-line code, from the last addition to the first. It takes a product that has at most four uses,
   all of them additions. Of two products it tries first the one whose factors were known sooner.
2. ptxas takes what is left, subtractions too, if every use of the product is a sum nearby. Those used once go first.

float16 arithmetic is inline assembly to NVVM, so only ptxas fuses it.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from math import inf
from typing import NamedTuple

import numpy as np

from simt.ir.arithmetic.dtypes import FLOAT16, FLOAT32
from simt.ir.graph import Node
from simt.ir.instructions import Compute, Instruction
from simt.ir.motion import Ranks, settled
from simt.ir.opcodes import BFLOAT16, Op

_MOST_USES_IN_NVVM = 4
_BFLOAT16_ROLES = {each: op for op, each in BFLOAT16.items() if op is not Op.DIVIDE}


def role(instruction: Instruction | None) -> Op | None:
    """The opcode, if it is arithmetic of a type that is fused."""
    if not isinstance(instruction, Compute):
        return None
    operation = instruction.operation
    return operation.op if operation.result in (FLOAT32, FLOAT16) else _BFLOAT16_ROLES.get(operation)


class Fusion(NamedTuple):
    """The sum's operand on this side is the result of `product`, or minus that."""

    side: int
    product: Node
    negated: bool


@dataclass(eq=False)
class _Product:
    node: Node
    factor: float | None  # If one is a constant.
    stretch: int  # How many divisions and roots come before it. ptxas makes branches of them.
    sums: list["_Sum"] = field(default_factory=list)  # Once for each operand that it is.
    other_uses: int = 0


class _Term(NamedTuple):
    side: int
    product: _Product | None
    negative: bool
    is_plain: bool  # There is no `abs` around it.


@dataclass(eq=False)
class _Sum:
    node: Node
    terms: list[_Term]  # In the compiler's order.
    stretch: int
    is_addition: bool = True
    becomes_addition: bool = True  # When NVVM comes to it, by negating a constant.
    fused: _Term | None = None

    def fuse(self, term: _Term) -> None:
        self.fused = term
        for each in self.terms:
            if each.product:
                each.product.sums.remove(self)
                each.product.other_uses += each is not term


def fusions(nodes: list[Node], ranks: Ranks) -> dict[Node, Fusion]:
    """By the sums' nodes."""
    needed = settled(nodes)
    sums = _sums(needed)
    constants = Counter(_constant_in(node, arg) for node in needed if _is_float32(node) for arg in node.args)
    seen_by_nvvm = [each for each in sums.values() if _is_float32(each.node)]
    for each in seen_by_nvvm:
        _put_in_order(each, ranks.get(each.node.instruction, (0, 0)), constants)
    for each in reversed(seen_by_nvvm):
        _fuse_as_nvvm(each)
    for most_uses in (1, inf):
        for each in sums.values():
            _fuse_as_ptxas(each, most_uses)
    found = {}
    for node in nodes:
        if node.value in sums and (term := sums[node.value].fused):
            side = term.side if node.args[0].value is node.value.args[0].value else 1 - term.side
            product, negated = _without_negation(node.args[side])
            if _is_product(product):
                found[node] = Fusion(side, product, negated)
    return found


def _is_float32(node: Node) -> bool:
    return isinstance(node.instruction, Compute) and node.instruction.operation.result == FLOAT32


def _without_negation(node: Node) -> tuple[Node, bool]:
    """ptxas also knows that a square needs no `abs`."""
    negated = False
    while role(node.instruction) is Op.NEGATE or _is_needless_abs(node):
        node, negated = node.args[0], negated != (node.op is Op.NEGATE)
    return node, negated


def _is_needless_abs(node: Node) -> bool:
    if role(node.instruction) is not Op.ABSOLUTE or (inner := node.args[0]).op is not Op.MULTIPLY:
        return False
    return inner.args[0].value is inner.args[1].value


def _is_product(node: Node) -> bool:
    """A division by a power of two is compiled as one."""
    op = role(node.instruction)
    if op is Op.DIVIDE and (divisor := node.args[1].constant) is not None:
        return bool(abs(np.frexp(divisor)[0]) == 0.5 and np.finfo(divisor.dtype).tiny <= abs(divisor))
    return op is Op.MULTIPLY


def _are_merged(earlier: Node, later: Node) -> bool:
    """Equal products are, if one is made on the way to the other, or on the other side of the same `if`."""
    one, other = earlier.region.home, later.region.home
    return one.dominates(other) or (len(one.parents) == 1 and one.parents == other.parents and one.loop is other.loop)


def _has_slow_path(node: Node) -> bool:
    return node.is_root or (role(node.instruction) is Op.DIVIDE and not _is_product(node))


def _sums(needed: list[Node]) -> dict[Node, _Sum]:
    """Also counts the uses of each product. Signs move out of products, so `-a * b` and `a * b` are one."""
    products: dict[Node, tuple[_Product, bool]] = {}
    by_factors: dict[object, list[_Product]] = defaultdict(list)
    stretches, slow_paths = {}, Counter[object]()
    for node in needed:
        stretches[node] = slow_paths[node.region.loop]
        slow_paths[node.region.loop] += _has_slow_path(node)
    for node in filter(_is_product, needed):
        (a, minus_a), (b, minus_b) = (_without_negation(arg.value) for arg in node.args)
        minus_a ^= a.value in products and products[a.value][1]
        minus_b ^= b.value in products and products[b.value][1]
        factor = next((float(each.constant) for each in (b, a) if each.constant is not None), None)
        alike = by_factors[node.op, frozenset((a.value, b.value)), factor is not None and minus_a != minus_b]
        product = next((each for each in alike if _are_merged(each.node, node)), None)
        if not product:
            alike.append(
                product := _Product(node, factor and (-factor if minus_a != minus_b else factor), stretches[node])
            )
        products[node] = product, factor is None and minus_a != minus_b

    sums = {}
    for node in needed:
        op, terms = role(node.instruction), []
        for side, arg in enumerate(node.args if _without_negation(node)[0] is node else ()):
            operand, negated = _without_negation(arg.value)
            product, negative = products.get(operand.value, (None, False))
            terms.append(
                _Term(
                    side,
                    product,
                    negative ^ negated ^ (op is Op.SUBTRACT and side == 1),
                    role(arg.instruction) is not Op.ABSOLUTE,
                )
            )
        if op in (Op.ADD, Op.SUBTRACT):
            sums[node] = _Sum(node, terms, stretches[node])
        for product in filter(None, (term.product for term in terms)):
            if node in sums:
                product.sums.append(sums[node])
            else:
                product.other_uses += 1
    return sums


def _constant_in(node: Node, arg: Node) -> object:
    return None if arg.constant is None else (node.region.home, abs(arg.constant))


def _put_in_order(each: _Sum, ranks: tuple[int, ...], constants: Counter[object]) -> None:
    """As LLVM does: `-x + y` is `y - x`, constants are made positive, and an addition starts with its lower rank."""
    node = each.node

    def scale(term: _Term) -> float:
        """The constant factor of a product that is written here, and used nowhere else. Or else 0."""
        product, source = term.product, node.args[term.side].instruction
        is_here = node.instruction and source and source.results[0] == node.instruction.args[term.side]
        return (product.factor or 0) if product and is_here and len(product.sums) + product.other_uses == 1 else 0

    def is_negative(term: _Term) -> bool:
        return term.negative != (scale(term) < 0) and node.args[term.side].constant is None

    def absorbs_sign(term: _Term) -> bool:
        operand = node.args[term.side].value
        is_scaled = scale(term) or (operand.op is Op.DIVIDE and operand.args[1].constant is not None)
        return bool(is_scaled) and any(constants[key] == 1 for arg in operand.args if (key := _constant_in(node, arg)))

    first, second = each.terms
    if is_negative(first) and is_negative(second):
        turns = node.op is Op.ADD and not node.args[0].is_called
        swaps = absorbs_sign(second) if absorbs_sign(first) != absorbs_sign(second) else turns
    else:
        swaps = is_negative(first) or (not is_negative(second) and ranks[1] < ranks[0])
    if swaps:
        each.terms.reverse()
    negatives = list(filter(is_negative, each.terms))
    doubles = [term for term in each.terms if term.product and term.product.factor in (2, -2)]
    each.is_addition = not negatives
    each.becomes_addition = all(absorbs_sign(term) and term not in doubles for term in negatives)
    unfusable = [] if each.becomes_addition else doubles  # In a subtraction, `2 * y` becomes `y + y`.
    if node.op is Op.SUBTRACT and node.args[0].constant and not second.negative:
        unfusable = [second]  # `c - -y` becomes `(y + 0) + c`.
    for term in unfusable:
        if term.product:
            term.product.sums.remove(each)
            term.product.other_uses += 1
            each.terms[each.terms.index(term)] = term._replace(product=None)


def _fuse_as_nvvm(each: _Sum) -> None:
    each.is_addition = each.becomes_addition
    for term in each.terms if each.is_addition else ():
        product = term.product
        if not product or not term.is_plain or product.other_uses or len(product.sums) > _MOST_USES_IN_NVVM:
            continue
        region = each.node.region.home  # The product has moved here if all its uses are here, but not into a loop.
        uses = (use.is_addition and use.node.region.home is region for use in product.sums)
        if region.loop is product.node.region.loop and all(uses):
            each.fuse(term)
            return


def _fuse_as_ptxas(each: _Sum, most_uses: float) -> None:
    options = [term.product for term in each.terms if term.product and not each.fused and _suits_ptxas(term.product)]
    if options and len((product := min(options, key=lambda product: len(product.sums))).sums) <= most_uses:
        for use in list(product.sums):
            use.fuse(next(term for term in use.terms if term.product is product))


def _suits_ptxas(product: _Product) -> bool:
    """It moves a product to its sums only if that keeps no more registers busy: if a factor is a constant or given."""
    uses, node = product.sums, product.node
    if product.other_uses or len(set(uses)) < len(uses):
        return False
    if any(term.product is product and term.negative and not term.is_plain for use in uses for term in use.terms):
        return False
    nearby = all(use.node.region.loop is node.region.loop and use.stretch == product.stretch for use in uses)
    nearby &= len({use.node.region.home for use in uses}) == 1
    if node.is_called:  # A root that is added to it has moved past the call.
        nearby &= not any(_has_slow_path(arg) and not (arg.equal or arg.trips) for use in uses for arg in use.node.args)
    factors = (_without_negation(arg.value)[0] for arg in node.args)
    return nearby or any(each.constant is not None or each.rank for each in factors)
