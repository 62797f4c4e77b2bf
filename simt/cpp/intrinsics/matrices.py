"""Fragments: moving them between memory and a warp's registers, and multiplying them."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from simt.cpp.intrinsics.emitting import demand, demand_multiple, element_type, lane, packed, uncounted, unpacked
from simt.cpp.intrinsics.table import intrinsic
from simt.cpp.lowering.call import Call
from simt.cpp.lowering.values import WIDEST_ACCESS, Pointer
from simt.ir import instructions as ir
from simt.ir.arithmetic.dtypes import FLOAT16, INT64, UINT16, UINT32
from simt.ir.builder import Operand
from simt.ir.instructions import Rule
from simt.ir.opcodes import Op
from simt.ir.tensors import CELLS, Layout, Product, Routes, layouts
from simt.ir.warps import FULL_MASK
from simt.limits import WARP_SIZE

_KINDS = list(CELLS)  # In the order of mma.h's numbers.
_TILE_ALIGNMENT = 32
_TF32_TERMS = 4  # wmma makes two instructions of its eight.

Cell = tuple[Pointer, dict[str, int]]  # With the fields of its access.


def _routed(call: Call, name: str, operands: Sequence[Operand], *sources: tuple[int, Any]) -> list[Operand]:
    routes = Routes(tuple((number, tuple(map(int, lanes))) for number, lanes in sources))
    types = tuple(operands[number].type for number, _ in sources)
    return call.b.emit(ir.Matrix, types, call.b.constant(FULL_MASK), *operands, name=name, work=routes)


def multiply(call: Call, name: str, product: Product, items: Sequence[Operand]) -> list[Operand]:
    results = (CELLS[product.kinds[3]],) * len(product.layouts[2].items)
    return call.b.emit(ir.Matrix, results, call.b.constant(FULL_MASK), *items, name=name, work=product)


def _crossed(call: Call, items: Sequence[Operand]) -> list[Operand]:
    """Swaps each two in the lanes of odd columns.

    Where a lane's 16-bit items are one above the other, those lanes take the lower first. The warp's first access then
    touches every word of the 8 by 8 matrix, as the GPU's only one does, and can stand for both in the costs.
    """
    is_odd = call.b.by(Op.NOT_EQUAL, call.b.by(Op.AND, lane(call), 4), 0)
    return [call.b.choose(is_odd, items[number ^ 1], item) for number, item in enumerate(items)]


# ---- nvcuda::wmma. Its calls begin with a fragment's cells, their count, and the number of their kind.


def _items(call: Call, first: int, count: int) -> list[Operand]:
    pointer, dtype = call.argument(first, Pointer), CELLS[_KINDS[call.constant(first + 2)]]
    return [call.load(pointer.plus(number * dtype.itemsize), dtype) for number in range(count)]


def _fill(call: Call, items: Sequence[Operand]) -> None:
    """A fragment of halves may be longer than its share of the matrix, and then repeats it."""
    for number in range(call.constant(1)):
        item = items[number % len(items)]
        call.store(call.argument(0, Pointer).plus(number * item.type.itemsize), item)


def _tile(call: Call, name: str) -> tuple[list[Cell], bool]:
    """Where each of the lane's items lies, and whether they are `_crossed`."""
    b, size = call.b, CELLS[_KINDS[call.constant(2)]].itemsize
    m, n, k, which, by_rows = map(call.constant, range(3, 8))
    layout = layouts(m, n, k, size if which < 2 else 2)[which]
    layout = layout if by_rows else layout.transposed()
    tile, stride = call.argument(8, Pointer), b.convert(call.number(9, UINT32), INT64)
    given = call.memory.pointers.position(tile, 1), stride
    for own, first in zip(given, _routed(call, name, given, (0, [0] * WARP_SIZE), (1, [0] * WARP_SIZE)), strict=True):
        demand(call, Rule.SAME_TILE, b.binary(Op.EQUAL, own, first), own)
    demand_multiple(call, Rule.LEADING_DIMENSION, stride, WIDEST_ACCESS // size)
    demand_multiple(call, Rule.TILE_ALIGNED, given[0], min(_TILE_ALIGNMENT, layout.shape[1] * size))

    down, across = _place_of_lane(call, layout)
    is_crossed = size == 2 and layout.item_steps[0] == (1, 0)
    run = 2 if is_crossed else 1 << sum(step == (0, 1 << bit) for bit, step in enumerate(layout.item_steps[:2]))
    rows = [b.by(Op.ADD, down, row) for row in layout.items[:, 0].tolist()]
    cells = []
    for number, row in enumerate(_crossed(call, rows) if is_crossed else rows):
        cell = call.memory.pointers.moved(tile, b.binary(Op.ADD, b.binary(Op.MULTIPLY, row, stride), across), size)
        width = 0 if number % run else run * size
        cells.append((cell.plus(int(layout.items[number, 1]) * size), {"width": width}))
    return cells, is_crossed


def _place_of_lane(call: Call, layout: Layout) -> list[Operand]:
    """One of its row and column comes from a lane's two low bits, and the other from its three high ones."""
    b = call.b
    low, high = b.by(Op.AND, lane(call), 3), b.by(Op.SHIFT_RIGHT, lane(call), 2)
    steps = zip(layout.lane_steps[0], layout.lane_steps[2], strict=True)
    return [b.by(Op.MULTIPLY, low if of_low else high, of_low or of_high) for of_low, of_high in steps]


@intrinsic("__simt_wmma_load")
def _load(call: Call) -> None:
    with uncounted(call):
        cells, is_crossed = _tile(call, "load_matrix_sync")
        items = [call.load(cell, CELLS[_KINDS[call.constant(2)]], **fields) for cell, fields in cells]
        _fill(call, _crossed(call, items) if is_crossed else items)


@intrinsic("__simt_wmma_store")
def _store(call: Call) -> None:
    with uncounted(call):
        cells, is_crossed = _tile(call, "store_matrix_sync")
        items = _items(call, 0, len(cells))
        for (cell, fields), item in zip(cells, _crossed(call, items) if is_crossed else items, strict=True):
            call.store(cell, item, **fields)


@intrinsic("__simt_wmma_fill")
def _fill_with(call: Call) -> None:
    _fill(call, [call.load(call.argument(3, Pointer), CELLS[_KINDS[call.constant(2)]])])


@intrinsic("__simt_wmma_multiply")
def _multiply(call: Call) -> None:
    (d, a, b, c), (m, n, k) = (_KINDS[call.constant(at)] for at in (2, 5, 8, 11)), map(call.constant, (12, 13, 14))
    product = Product((m, n, k), (a, b, c, d), _TF32_TERMS if a == "tf32" else k, bool(call.constant(15)))
    items = [_items(call, at, len(layout.items)) for at, layout in zip((3, 6, 9), product.layouts, strict=True)]
    _fill(call, multiply(call, "mma_sync", product, [item for each in items for item in each]))


# ---- ldmatrix, stmatrix and movmatrix


def _rows(call: Call, name: str, address: Operand, count: int, is_turned: bool) -> list[Cell]:
    """Each lane's two cells of each 8 by 8 matrix, whose rows lanes 0 to 7, 8 to 15 and so on point to."""
    b, pointers, window, lanes = call.b, call.memory.pointers, call.memory.window, np.arange(WARP_SIZE)
    known = window.origin(address)
    rows = [lanes % 4 * 2 + (lanes >> 2 & 1 ^ second) for second in (0, 1)] if is_turned else [lanes // 4]
    given = pointers.position(known, 1) if known else b.convert(address, INT64)
    starts = _routed(call, name, [given], *((0, 8 * matrix + row) for matrix in range(count) for row in rows))
    across = b.by(Op.SHIFT_RIGHT, lane(call), 2) if is_turned else b.by(Op.MULTIPLY, b.by(Op.AND, lane(call), 3), 2)
    cells = []
    for start in starts:
        demand_multiple(call, Rule.ROW_ALIGNED, b.by(Op.AND, start, WIDEST_ACCESS - 1), WIDEST_ACCESS)
        row = known._replace(offset=0, terms=((start, 1),), axes=()) if known else window.pointer(start)
        cell = pointers.moved(row, across, 2)
        cells += [cell] if is_turned else [cell, cell.plus(2)]
    return [(cell, {"width": 0 if number % 2 else 4}) for number, cell in enumerate(cells)]


def _cell_type(call: Call, cell: Pointer) -> np.dtype:
    return FLOAT16 if element_type(call, cell) == FLOAT16 else UINT16


def load_matrices(call: Call, address: Operand, count: int, is_turned: bool) -> list[Operand]:
    cells = _rows(call, "ldmatrix", address, count, is_turned)
    items = [call.load(cell, _cell_type(call, cell), **fields) for cell, fields in cells]
    items = _crossed(call, items) if is_turned else items
    return [packed(call, items[first : first + 2]) for first in range(0, len(items), 2)]


def store_matrices(call: Call, address: Operand, words: Sequence[Operand], is_turned: bool) -> None:
    cells = _rows(call, "stmatrix", address, len(words), is_turned)
    items = [item for word in words for item in unpacked(call, word, _cell_type(call, cells[0][0]))]
    for (cell, fields), item in zip(cells, _crossed(call, items) if is_turned else items, strict=True):
        call.store(cell, item, **fields)


def transposed(call: Call, word: Operand) -> Operand:
    b, lanes = call.b, np.arange(WARP_SIZE)
    words = _routed(call, "movmatrix", [word], *((0, lanes % 4 * 8 + 4 * second + lanes // 8) for second in (0, 1)))
    shift = b.convert(b.by(Op.MULTIPLY, b.by(Op.AND, lane(call), 4), 4), UINT32)
    return packed(call, [b.convert(b.binary(Op.SHIFT_RIGHT, each, shift), UINT16) for each in words])
