"""Makes a stub out of a C++ solution, and tells whether an answer is still that stub.

In a solution's file, the lines between `//{` and `//}` are the learner's to write. There, a line that starts with `//|`
is in the stub alone.
"""

import re

TO_FILL_IN = "// Your code here."
MAGIC = "%%cuda"

_LEARNERS_PART = re.compile(r"^( *)//\{\n(.*?)^ *//\}\n", re.MULTILINE | re.DOTALL)
_STUB_LINE = re.compile(r"^( *)//\| (.*\n)", re.MULTILINE)
_COMMENT = re.compile(rf"//[^\n]*|/\*.*?(?:\*/|\Z)|\A\s*{MAGIC}[^\n]*", re.DOTALL)
_KERNEL = re.compile(r"__global__\s+void\s+(?:__\w+__\([^)]*\)\s*)*(\w+)\s*\(([^)]*)\)")
_EXPLANATION = re.compile(r"\A(?://(?: .*)?\n)+\n")


def explanation_and_rest(source: str) -> tuple[str, str]:
    """The explanation is a comment at the very top, with an empty line after it."""
    end = found.end() if (found := _EXPLANATION.match(source)) else 0
    return source[:end], source[end:]


def constants(source: str) -> dict[str, int]:
    """Those that are whole numbers, written out at the top level."""
    lines = "\n".join(re.findall(r"^constexpr [^;(]*;", source, re.MULTILINE))
    return {name: int(value) for name, value in re.findall(r"(\w+) = (\d+)[,;]", lines)}


def solution_in(marked: str) -> str:
    return _LEARNERS_PART.sub(lambda part: _STUB_LINE.sub("", part[2]), marked)


def stub_in(marked: str) -> str:
    def given(part: re.Match[str]) -> str:
        return "".join(map("".join, _STUB_LINE.findall(part[2]))) or f"{part[1]}{TO_FILL_IN}\n"

    return _LEARNERS_PART.sub(given, marked)


def parameters_by_kernel(source: str) -> dict[str, list[str]]:
    return {name: re.findall(r"(\w+)\s*(?:,|$)", listed) for name, listed in _KERNEL.findall(source)}


def is_untouched(answer: str, stub: str) -> bool:
    """Comments and layout do not count."""
    return tokens(answer) == tokens(stub)


def tokens(source: str) -> list[str]:
    return re.findall(r"\w+|\S", _COMMENT.sub(" ", source))


def commented(text: str) -> str:
    return "".join(f"// {line}".rstrip() + "\n" for line in text.splitlines())


def is_cell(source: str) -> bool:
    """Whether a notebook's cell holds C++."""
    return source.lstrip().startswith(MAGIC)
