"""Copies of a C++ solution that each lack one barrier, wait, fence or bounds guard.

It relies on the solutions' style: a comparison has a space on each side, and a template's brackets have none.
"""

import re

SYNCHRONISER = re.compile(
    r"\b(?:__syncthreads|__syncwarp|__threadfence\w*|__pipeline_commit|__pipeline_wait_prior|\w+\.sync)\(\w*\);"
)
COMMENT_OR_STRING = re.compile(r'//[^\n]*|/\*.*?\*/|"[^"\n]*"', re.DOTALL)
ORDERING = re.compile(r"\s[<>]=?\s")
# What binds less tightly than a comparison, or ends a statement.
OPERAND_END = re.compile(r"&&|\|\||[?,;{}]|(?<!:):(?!:)|\s\S?=\s|\breturn\b")
EXITS = re.compile(r"\)\s*\{?\s*(?:return|continue|break)\b")


def mutants(source):
    """Yields what was deleted, its line, and the source without it."""
    code = COMMENT_OR_STRING.sub(lambda found: " " * len(found[0]), source)
    synchronisers = [(*found.span(), ";") for found in SYNCHRONISER.finditer(code)]
    for start, end, rest in [*synchronisers, *guards(code)]:
        yield source[start:end], source.count("\n", 0, start) + 1, source[:start] + rest + source[end:]


def guards(code):
    """Where each starts and ends, with the value that takes it out of play."""
    for operator in ORDERING.finditer(code):
        start, end = comparison_round(code, operator.start())
        before, after = code[:start].rstrip(), code[end:].lstrip()
        if "[" in code[start:end] or is_in_a_loop_header(code, start):
            continue
        if before.endswith("&&") or after.startswith("&&"):
            yield start, end, "true"
        elif before.endswith("||") or after.startswith("||"):
            yield start, end, "false"
        elif after.startswith("?") or re.search(r"\bif \($", before):
            yield start, end, "false" if EXITS.match(after) else "true"


def brackets_round(code, place):
    """The places of each pair that holds `place`, from the innermost."""
    opened = []
    for bracket in re.finditer(r"[()\[\]]", code):
        if bracket[0] in "([":
            opened.append(bracket.start())
        elif (start := opened.pop()) < place < bracket.start():
            yield start, bracket.start()


def comparison_round(code, place):
    opening, closing = next(brackets_round(code, place), (-1, len(code)))
    level, inner = code[opening + 1 : closing], True
    while inner:  # What is in deeper brackets cannot end an operand. A statement's own condition does.
        level, inner = re.subn(r"\b(?:if|for|while) \([^()]*\)|[(\[][^()\[\]]*[)\]]", blanked, level)
    ends = [found.span() for found in OPERAND_END.finditer(" " * (opening + 1) + level)]
    start = max([opening + 1, *(last for _, last in ends if last <= place)])
    end = min([closing, *(first for first, _ in ends if first > place)])
    text = code[start:end]
    return end - len(text.lstrip()), start + len(text.rstrip())


def blanked(bracketed):
    return ("_" if bracketed[0][0] in "([" else ";") * len(bracketed[0])


def is_in_a_loop_header(code, place):
    return any(code.endswith(("for ", "while "), 0, start) for start, _ in brackets_round(code, place))
