"""Words for code that compiles, but is hardly ever what its author meant."""

from enum import StrEnum, auto

from simt.reports.findings import AdviceKind, Finding, Site
from simt.reports.language import Wording
from simt.source import Span


class Typo(StrEnum):
    COMMA_IN_INDEX = auto()
    COMMA_IN_SHAPE = auto()
    BITS_AND_COMPARISON = auto()
    CHAINED_COMPARISON = auto()
    NOT_BEFORE_BITS = auto()
    SUM_AS_CONDITION = auto()
    ASSIGNED_CONDITION = auto()
    UNUSED_COMPARISON = auto()
    EMPTY_BODY = auto()
    UNSIGNED_BELOW_ZERO = auto()
    XOR_AS_POWER = auto()
    REVERSED_OPERATOR = auto()
    WRONG_FORMAT = auto()
    NOT_CALLED = auto()
    ARRAY_REPLACED = auto()


_WORDS = {
    Typo.COMMA_IN_INDEX: Wording(
        "the part of an index before its comma is ignored",
        "In C++, `y, x` is just x.",
        "Through a pointer, write a[y * columns + x]. In an array that is declared with two sizes, write a[y][x].",
    ),
    Typo.COMMA_IN_SHAPE: Wording(
        "only the last number in these parentheses counts",
        "In C++, `(8, 16)` is just 16, so the launch has one axis.",
        "Write dim3(8, 16).",
    ),
    Typo.BITS_AND_COMPARISON: Wording(
        "the comparison is made before the operation on bits",
        "In C++, `x & 1 == 0` means `x & (1 == 0)`, and likewise for | and ^.",
        "Put the operation in parentheses: (x & 1) == 0.",
    ),
    Typo.CHAINED_COMPARISON: Wording(
        "the result of one comparison is compared again",
        "In C++, `0 <= i < n` compares the 0 or 1 of `0 <= i` with n.",
        "Join two comparisons: 0 <= i && i < n.",
    ),
    Typo.NOT_BEFORE_BITS: Wording(
        "! applies only to the operand next to it",
        "`!x & 1` means `(!x) & 1`.",
        "Put the rest in parentheses: !(x & 1).",
    ),
    Typo.SUM_AS_CONDITION: Wording(
        "all the arithmetic before the ? is its condition",
        "`x + ok ? a : b` means `(x + ok) ? a : b`.",
        "Put the choice in parentheses: x + (ok ? a : b).",
    ),
    Typo.ASSIGNED_CONDITION: Wording(
        "a condition assigns instead of comparing",
        "`if (x = 0)` sets x, and then tests the number.",
        "Compare with ==.",
    ),
    Typo.UNUSED_COMPARISON: Wording(
        "a comparison's result is not used",
        "== only compares, so this statement changes nothing.",
        "Assign with a single =.",
    ),
    Typo.EMPTY_BODY: Wording(
        "a semicolon ends this `if` or `for` before its body",
        "The statement that follows runs once, whatever the condition is.",
        "Delete the semicolon.",
    ),
    Typo.UNSIGNED_BELOW_ZERO: Wording(
        "an unsigned number is tested for being below 0, which it never is",
        "Below 0 it wraps round to a huge number. threadIdx, blockIdx, blockDim and size_t are all unsigned.",
        "Keep the number in an int, and test that.",
    ),
    Typo.XOR_AS_POWER: Wording(
        "^ is used as a power",
        "^ is the exclusive or of bits: 2 ^ 8 is 10.",
        "For a power of 2 write 1 << 8, and for one of 10 write the number out.",
    ),
    Typo.REVERSED_OPERATOR: Wording(
        "the sign stands after the =",
        "`x =+ 1` sets x to +1.",
        "Write += or -=. If the sign is meant, put a space before it.",
    ),
    Typo.WRONG_FORMAT: Wording(
        "printf is given a float for an integer, or an integer for a float",
        "printf converts nothing: it takes the bits for what the format says.",
        "Use %d for an int, and %f for a float or a double.",
    ),
    Typo.NOT_CALLED: Wording(
        "a function is named, but not called",
        "Without parentheses the statement does nothing.",
        "Add () after the name.",
    ),
    Typo.ARRAY_REPLACED: Wording(
        "a number is assigned to the name of an array",
        "That only moves the name. The array stays as it was.",
        "Assign to a cell, as in out[i] = ..., or give the number a name of its own.",
    ),
}


def typo_advice(span: Span, typo: str) -> Finding:
    summary, why, fix = _WORDS[Typo(typo)]
    return Finding(AdviceKind.LIKELY_TYPO, summary, (Site(span, "here"),), why, fix)
