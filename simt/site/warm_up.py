"""Runs under Pyodide while the site is built: compiles what a first verdict imports, so that no browser has to.

It leaves stdlib/ and packages/ in the current folder, to be laid over the standard library and site-packages.
"""

import importlib
import py_compile
import site
import sys
import tempfile
import zipimport
from importlib.machinery import SourceFileLoader
from importlib.util import cache_from_source
from pathlib import Path


def rehearse() -> None:
    for name in ("piplite", "pyodide_kernel", "tqdm.auto"):
        importlib.import_module(name)
    from simt.course import catalog

    shell = sys.modules["pyodide_kernel"].ipython_shell
    first = catalog.entries()[0]
    calls = f"from simt import course\ncourse.check({first.name!r})\ncourse.show({first.name!r})"
    for cell in (first.solution, calls):
        shell.run_cell(cell, store_history=True).raise_error()


def compile_imported(draft: Path) -> None:
    for module in list(sys.modules.values()):
        spec = getattr(module, "__spec__", None)
        if not spec or not str(spec.origin).endswith(".py"):
            continue
        if isinstance(spec.loader, zipimport.zipimporter):
            target = "stdlib" / Path(f"{spec.origin}c").relative_to(spec.loader.archive)
        elif isinstance(spec.loader, SourceFileLoader):
            target = "packages" / Path(cache_from_source(spec.origin)).relative_to(site.getsitepackages()[0])
        else:
            continue
        draft.write_bytes(spec.loader.get_data(spec.origin))
        unchecked = py_compile.PycInvalidationMode.UNCHECKED_HASH  # Unpacking a wheel loses its files' times.
        py_compile.compile(str(draft), str(target), spec.origin, doraise=True, invalidation_mode=unchecked)


if __name__ == "__main__":
    rehearse()
    compile_imported(Path(tempfile.gettempdir(), "draft.py"))
