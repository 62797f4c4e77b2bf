"""Those of clang's warnings that nearly always mean a bug. They travel with a unit's IR, as comments at its end."""

import json
import re
from collections.abc import Iterable
from typing import NamedTuple

from simt.reports.typos import Typo

FLAGS = ("-Wtautological-unsigned-zero-compare",)

_MARK = "\n; simt typo "
_PLACE = re.compile(r"^(.+):(\d+):(\d+): warning: ", re.MULTILINE)
_QUOTED = r".*\n(?:.*\n)*?.*\|.*"  # On to a line of the source, for warnings that correct programs get too.
_NUMBER = r"'(?:\w+' \(aka ')?"
_INTEGER, _FLOAT = rf"{_NUMBER}(?:unsigned )?(?:int|long|long long)'", rf"{_NUMBER}(?:float|double)'"
_WARNINGS = {
    Typo.COMMA_IN_SHAPE: rf"left operand of comma{_QUOTED}(?:<<<|\bdim3\b)",
    Typo.COMMA_IN_INDEX: rf"left operand of comma{_QUOTED}\[[^\]\n]*,",
    Typo.BITS_AND_COMPARISON: r"[&|^] has lower precedence than [=!]=",
    Typo.CHAINED_COMPARISON: r"chained comparison",
    Typo.NOT_BEFORE_BITS: r"logical not is only applied to the left hand side of this bitwise",
    Typo.SUM_AS_CONDITION: r"operator '\?:' has lower precedence than '[-+*/]'",
    Typo.ASSIGNED_CONDITION: rf"using the result of an assignment as a condition{_QUOTED}\bif *\([\w.]+ *= *[\w.]+ *\)",
    Typo.UNUSED_COMPARISON: r"equality comparison result unused",
    Typo.EMPTY_BODY: r"(?:if statement|for loop) has empty body",
    Typo.UNSIGNED_BELOW_ZERO: (
        rf"result of comparison of unsigned expression (?:>=|<) 0{_QUOTED}"
        r"(?:\bfor *\([^;]*; *\w+ *>= *0 *;|\bwhile *\(\w+ *>= *0\)|- *\w+\)? *(?:>=|<) *0)"
    ),
    Typo.XOR_AS_POWER: r"result of '.* \^ .*did you mean",
    Typo.REVERSED_OPERATOR: r"use of unary operator that may be intended as compound assignment \(\+=",
    Typo.WRONG_FORMAT: "|".join(
        f"format specifies type {wanted}.* but the argument has type {given}"
        for wanted, given in ((_INTEGER, _FLOAT), (_FLOAT, _INTEGER))
    ),
    Typo.NOT_CALLED: rf"expression result unused{_QUOTED}\b__(?:sync|threadfence)\w* *;",
}


class Noted(NamedTuple):
    """The file is as clang was given it, and the column counts bytes from 1."""

    typo: str
    file: str
    line: int
    column: int


def comments(warnings: Iterable[str]) -> str:
    noted = [
        Noted(typo, place[1], int(place[2]), int(place[3]))
        for warning in warnings
        if (place := _PLACE.search(warning))
        and (typo := next((each for each in _WARNINGS if re.match(_WARNINGS[each], warning[place.end() :])), None))
    ]
    return "".join(_MARK + json.dumps(each) for each in dict.fromkeys(noted))


def noted_in(ir: str) -> list[Noted]:
    return [Noted(*json.loads(part.partition("\n")[0])) for part in ir.split(_MARK)[1:]]
