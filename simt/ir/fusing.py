"""Which products are fused with the sums that use them, as NVIDIA's compiler decides it.

NVIDIA does not specify this. The rules were read from machine code, and tests/generated holds them to a GPU's results.
Two stages fuse, one after the other:

1. NVVM, within straight-line code, from the last addition to the first. It takes a product that has at most four uses,
   all of them additions. Of two products it tries first the one whose factors were known sooner.
2. ptxas takes what is left, subtractions too, if every use of the product is a sum in the same loop.
"""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from simt.ir.arithmetic.dtypes import FLOAT16, FLOAT32
from simt.ir.graph import Node
from simt.ir.instructions import Compute, Instruction
from simt.ir.opcodes import Op

_MOST_USES_IN_NVVM = 4


def role(instruction: Instruction | None) -> Op | None:
    """The opcode, if it is arithmetic of a type that is fused."""
    if isinstance(instruction, Compute) and instruction.operation.result in (FLOAT32, FLOAT16):
        return instruction.operation.op
    return None


class Fusion(NamedTuple):
    """The sum's operand on this side is the result of `product`, or minus that."""

    side: int
    product: Node
    negated: bool


@dataclass(eq=False)
class _Product:
    node: Node
    factor: float | None  # If one is a constant.
    sums: list["_Sum"] = field(default_factory=list)  # Once for each operand that it is.
    other_uses: int = 0


class _Term(NamedTuple):
    side: int
    product: _Product | None
    negative: bool
    rank: int


@dataclass(eq=False)
class _Sum:
    node: Node
    terms: list[_Term]  # In the compiler's order.
    is_addition: bool = True
    fused: _Term | None = None

    def fuse(self, term: _Term) -> None:
        self.fused = term
        for each in self.terms:
            if each.product:
                each.product.sums.remove(self)
                each.product.other_uses += each is not term


def fusions(nodes: list[Node]) -> dict[Node, Fusion]:
    """By the sums' nodes."""
    sums = _sums(nodes)
    for each in sums.values():
        _put_in_order(each)
    for each in reversed(sums.values()):
        _fuse_as_nvvm(each)
    for each in sums.values():
        _fuse_as_ptxas(each)
    found = {}
    for node in nodes:
        if node.value in sums and (term := sums[node.value].fused):
            side = term.side if node.args[0].value is node.value.args[0].value else 1 - term.side
            product, negated = _without_negation(node.args[side])
            if _is_product(product):
                found[node] = Fusion(side, product, negated)
    return found


def _without_negation(node: Node) -> tuple[Node, bool]:
    negated = False
    while role(node.instruction) is Op.NEGATE:
        node, negated = node.args[0], not negated
    return node, negated


def _is_product(node: Node) -> bool:
    """A division by a power of two is compiled as one."""
    op = role(node.instruction)
    if op is Op.DIVIDE and (divisor := node.args[1].constant) is not None:
        return bool(abs(np.frexp(divisor)[0]) == 0.5 and np.finfo(divisor.dtype).tiny <= abs(divisor))
    return op is Op.MULTIPLY


def _needed(nodes: list[Node]) -> list[Node]:
    pending = [node for node in nodes if node.has_effect]
    needed = set(pending)
    while pending:
        fresh = {arg.value for arg in pending.pop().args} - needed
        needed |= fresh
        pending += fresh
    return [node for node in nodes if node in needed]


def _sums(nodes: list[Node]) -> dict[Node, _Sum]:
    """Also counts the uses of each product. Signs move out of products, so `-a * b` and `a * b` are one."""
    products: dict[Node, tuple[_Product, bool]] = {}
    by_factors: dict[object, list[_Product]] = defaultdict(list)
    needed = _needed(nodes)
    for node in filter(_is_product, needed):
        (a, minus_a), (b, minus_b) = (_without_negation(arg.value) for arg in node.args)
        factor = next((float(each.constant) for each in (b, a) if each.constant is not None), None)
        alike = by_factors[node.op, frozenset((a.value, b.value)), factor is not None and minus_a != minus_b]
        product = next((each for each in alike if each.node.region.dominates(node.region)), None)
        if not product:
            alike.append(product := _Product(node, factor and (-factor if minus_a != minus_b else factor)))
        products[node] = product, factor is None and minus_a != minus_b

    sums = {}
    for node in needed:
        op, terms = role(node.instruction), []
        for side, arg in enumerate(node.args if op is not Op.NEGATE else ()):
            operand, negated = _without_negation(arg.value)
            product, negative = products.get(operand.value, (None, False))
            terms.append(_Term(side, product, negative ^ negated ^ (op is Op.SUBTRACT and side == 1), arg.rank))
        if op in (Op.ADD, Op.SUBTRACT):
            sums[node] = _Sum(node, terms)
        for product in filter(None, (term.product for term in terms)):
            if node in sums:
                product.sums.append(sums[node])
            else:
                product.other_uses += 1
    return sums


def _put_in_order(each: _Sum) -> None:
    """As LLVM does: `-x + y` is `y - x`, constants are made positive, and an addition starts with its lower rank."""

    def scaled_once(term: _Term) -> bool:
        return bool(term.product and term.product.factor and len(term.product.sums) + term.product.other_uses == 1)

    def is_negative(term: _Term) -> bool:
        if term.product and term.product.factor and scaled_once(term):
            return term.negative != (term.product.factor < 0)
        return term.negative and each.node.args[term.side].constant is None

    first, second = each.terms
    if is_negative(first):
        swaps = not is_negative(second) or each.node.op is Op.ADD
    else:
        swaps = not is_negative(second) and second.rank < first.rank
    if swaps:
        each.terms.reverse()
    first, second = each.terms
    each.is_addition = all(scaled_once(term) or not is_negative(term) for term in each.terms)
    if second.product and scaled_once(second) and is_negative(second) and abs(second.product.factor or 0) == 2:
        each.is_addition = False  # It becomes x - (y + y).
        each.terms[1] = second._replace(product=None)


def _fuse_as_nvvm(each: _Sum) -> None:
    for term in each.terms if each.is_addition else ():
        product = term.product
        if not product or product.other_uses or len(product.sums) > _MOST_USES_IN_NVVM:
            continue
        region = each.node.region
        if region.loop == product.node.region.loop and all(
            use.is_addition and use.node.region is region for use in product.sums
        ):
            each.fuse(term)
            return


def _fuse_as_ptxas(each: _Sum) -> None:
    def is_fusable(product: _Product) -> bool:
        loop = product.node.region.loop
        uses = product.sums
        return (
            not product.other_uses and len(set(uses)) == len(uses) and all(use.node.region.loop == loop for use in uses)
        )

    options = [term.product for term in each.terms if term.product and not each.fused and is_fusable(term.product)]
    if options:
        product = min(options, key=lambda product: len(product.sums))
        for use in list(product.sums):
            use.fuse(next(term for term in use.terms if term.product is product))
