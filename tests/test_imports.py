"""Imports point one way, and starting simt loads nothing heavy."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

import simt

PACKAGE = Path(simt.__file__).parent
# A part may import from its own layer's line and from the lines above it.
LAYERS = [
    {"source", "limits"},
    {"errors", "files"},
    {"ir"},
    {"numerics", "machine"},
    {"frontend", "checks"},
    {"runtime"},
    {"cuda", "tracing", "viewer"},
    {"dropin"},
    {"gpu", "kernels"},
    {"course"},
    {"cli", "__main__"},
]
LEVELS = {part: level for level, parts in enumerate(LAYERS) for part in parts}
NEVER = {
    "machine": {"numerics"},
    "frontend": {"machine", "checks"},
    "checks": {"frontend"},
    "viewer": {"frontend", "machine"},
}
MODULES = sorted(
    path.relative_to(PACKAGE).as_posix() for path in PACKAGE.rglob("*.py") if path != PACKAGE / "__init__.py"
)


def imported_parts(module):
    for node in ast.walk(ast.parse((PACKAGE / module).read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom):
            names = [f"{node.module}.{alias.name}" for alias in node.names]
        else:
            names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
        yield from (name.split(".")[1] for name in names if name.startswith("simt."))


def test_imports_point_one_way():
    wrong = []
    for module in MODULES:
        part = module.split("/")[0].removesuffix(".py")
        for other in set(imported_parts(module)) & LEVELS.keys():
            if LEVELS[other] > LEVELS[part] or other in NEVER.get(part, ()):
                wrong.append(f"{module} imports {other}")
    assert wrong == []


@pytest.mark.parametrize("statement", ["import simt", "from simt import cuda; cuda.jit", "import simt.kernels"])
def test_starting_loads_neither_numba_nor_jupyter(statement):
    script = f"{statement}; import sys; print(*{{name.partition('.')[0] for name in sys.modules}})"
    loaded = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    assert "simt" in loaded
    assert not loaded & {"numba", "IPython", "ipykernel", "jupyterlab", "pytest", "tqdm", "pygments"}
