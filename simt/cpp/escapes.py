"""nvcc takes `%laneid` in inline PTX, where clang wants `%%laneid`. Files that have such names get a stand-in."""

import re
from pathlib import Path

STAND_IN = "`"  # For the percent sign. It keeps every column where it was, and PTX has no use for it.
_TEMPLATE = re.compile(rb'\b(?:__)?asm(?:__)?\b[\s\w\\]*\((?:[\s\\]|//.*|"(?:[^"\\\n]|\\.)*")+')
_NAME = re.compile(rb"(?<!%)%(?![a-z]\d)(?=[a-z_])")


def remapping(errors: str, source: Path, folder: Path) -> list[str]:
    """clang's flags to read mended copies, saved in the folder, of the files that these errors speak of."""
    if "invalid % escape in inline assembly" not in errors:
        return []
    flags = []
    named = dict.fromkeys([source, *map(Path, re.findall(r"(?m)^(.+?):\d+:\d+: (?:error|note)", errors))])
    for number, path in enumerate(filter(Path.is_file, named)):
        copy = folder / f"mended-{number}"
        copy.write_bytes(_TEMPLATE.sub(lambda asm: _NAME.sub(STAND_IN.encode(), asm[0]), path.read_bytes()))
        flags += ["-Xclang", "-remap-file", "-Xclang", f"{path};{copy}"]
    return flags
