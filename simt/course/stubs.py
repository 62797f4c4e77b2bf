"""Makes a stub out of a solution, and tells whether an answer is still that stub."""

import ast
import re
import textwrap
from collections.abc import Mapping

TO_FILL_IN = "# Your code here."
BLANK_BODY = f"pass  {TO_FILL_IN}"


def definitions(source: str) -> dict[str, ast.FunctionDef | ast.Assign]:
    """The top-level functions and constants, by name and in order."""
    found: dict[str, ast.FunctionDef | ast.Assign] = {}
    for statement in ast.parse(source).body:
        match statement:
            case ast.FunctionDef(name=name) | ast.Assign(targets=[ast.Name(id=name)]):
                found[name] = statement
    return found


def function_names(source: str) -> list[str]:
    return [name for name, node in definitions(source).items() if isinstance(node, ast.FunctionDef)]


def without_docstring(source: str) -> str:
    module = ast.parse(source)
    if ast.get_docstring(module) is None:
        return source
    return "".join(source.splitlines(keepends=True)[module.body[0].end_lineno :]).lstrip("\n")


def rewrite(source: str, name: str, text: str) -> str:
    """Gives a function a new body, below its docstring, or a constant a new value."""
    node = definitions(source)[name]
    lines = source.splitlines(keepends=True)
    text = textwrap.dedent(text).strip("\n").rstrip()
    if isinstance(node, ast.Assign):
        lines[node.lineno - 1 : node.end_lineno] = [f"{name} = {text}\n"]
    else:
        lines[_last_line_of_header(node, lines) : node.end_lineno] = [textwrap.indent(text or BLANK_BODY, "    "), "\n"]
    return "".join(lines)


def _last_line_of_header(function: ast.FunctionDef, lines: list[str]) -> int:
    first = function.body[0]
    if ast.get_docstring(function) is not None:
        return first.end_lineno or first.lineno
    line = first.lineno - 1
    while lines[line - 1].strip()[:1] in ("", "#"):
        line -= 1
    return line


def _remove(source: str, name: str) -> str:
    node = definitions(source)[name]
    lines = source.splitlines(keepends=True)
    start = min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))
    del lines[start - 1 : node.end_lineno]
    return re.sub(r"\n{4,}", "\n\n\n", "".join(lines))


def make_stub(solution: str, first_texts: Mapping[str, str]) -> str:
    """The solution less its explanation and its private (`_name`) definitions, with `first_texts` put in."""
    stub = without_docstring(solution)
    for name in definitions(stub):
        if name.startswith("_"):
            stub = _remove(stub, name)
    for name, text in first_texts.items():
        stub = rewrite(stub, name, text)
    return stub


def is_untouched(answer: str, stub: str) -> bool:
    """Whether `answer` defines all that the stub does, in the same way. Comments and layout do not count."""
    return definitions(stub).keys() <= _written(answer).keys() and not altered(answer, stub)


def altered(answer: str, stub: str) -> list[str]:
    """The stub's functions and constants that `answer` defines in another way."""
    written = _written(answer)
    return [
        name
        for name, node in definitions(stub).items()
        if name in written and _meaning(written[name]) != _meaning(node)
    ]


def _written(answer: str) -> dict[str, ast.FunctionDef | ast.Assign]:
    try:
        return definitions(answer)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return {}


def _meaning(node: ast.FunctionDef | ast.Assign) -> str:
    if isinstance(node, ast.FunctionDef) and ast.get_docstring(node) is not None:
        node.body = node.body[1:]
    return ast.dump(node)
