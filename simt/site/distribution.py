"""A Pyodide that holds all that the course imports, so that it asks no other host for anything."""

import hashlib
import io
import json
import shutil
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from collections.abc import Iterator, Sequence
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

import platformdirs

from simt import files
from simt.course import catalog
from simt.errors import SimtError

PYODIDE = "314.0.8"
RUNTIME = ("pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", "python_stdlib.zip")
LOCK = "pyodide-lock.json"
# Pyodide's own lock gives their versions and their dependencies. pip would choose those for this computer's system.
AS_PYODIDE_LOCKS = ("micropip", "ipython", "jedi", "platformdirs", "tqdm")
OTHERS = ("comm==0.2.3", "numpy==2.6.0")  # PyPI has no earlier NumPy for this platform.
KERNELS_OWN = ("ipykernel", "piplite", "pyodide_kernel")
MATERIAL = ("puzzles", "solutions", "notebooks")


def assemble(folder: Path) -> list[str]:
    """Makes the folder, and returns the names of its packages."""
    folder.mkdir(parents=True)
    with tarfile.open(_pyodide_archive()) as archive:
        contents = {name: _member(archive, name) for name in (*RUNTIME, LOCK)}
    theirs = json.loads(contents.pop(LOCK))
    wheels = {path.name: path.read_bytes() for path in (*_downloaded_wheels(theirs), *_kernels_wheels())}
    wheels |= _simt_wheel()
    packages = {entry["name"]: entry for entry in map(_lock_entry, wheels, wheels.values())}
    contents[LOCK] = json.dumps({"info": theirs["info"], "packages": packages}, indent=1).encode()
    for name, content in (contents | wheels).items():
        files.write(folder / name, content)
    return sorted(packages)


def _member(archive: tarfile.TarFile, name: str) -> bytes:
    member = archive.extractfile(f"package/{name}")
    assert member
    return member.read()


def _lock_entry(file_name: str, content: bytes) -> dict[str, Any]:
    """All packages are loaded at the start, so none need name its imports or its dependencies."""
    name, version = file_name.split("-")[:2]
    return {
        "name": _normal(name),
        "version": version,
        "file_name": file_name,
        "sha256": hashlib.sha256(content).hexdigest(),
        "install_dir": "site",
        "package_type": "package",
        "imports": [],
        "depends": [],
    }


def _normal(name: str) -> str:
    return name.lower().replace("_", "-")


# ---- what is fetched


def _pyodide_archive() -> Path:
    folder = _fetched("npm", ["npm", "pack", "--loglevel=error", f"pyodide@{PYODIDE}"])
    return next(folder.glob("*.tgz"))


def _downloaded_wheels(lock: dict[str, Any]) -> list[Path]:
    pins = sorted({pin for name in AS_PYODIDE_LOCKS for pin in _with_dependencies(name, lock["packages"])})
    python, abi = lock["info"]["python"], lock["info"]["abi_version"]
    target = [f"--python-version={python}", f"--platform=pyemscripten_{abi}_wasm32", "--only-binary=:all:"]
    command = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", *target, *pins, *OTHERS]
    return sorted(_fetched("pip", command).glob("*.whl"))


def _with_dependencies(name: str, packages: dict[str, Any]) -> Iterator[str]:
    package = packages[_normal(name)]
    yield f"{_normal(name)}=={package['version']}"
    for needed in package["depends"]:
        yield from _with_dependencies(needed, packages)


def _fetched(client: str, command: Sequence[str]) -> Path:
    """The folder of what a command downloads. It is run only once, so that later builds need no network."""
    key = hashlib.sha256(" ".join(command[1:]).encode()).hexdigest()[:16]
    folder = platformdirs.user_cache_path("simt") / "site" / f"{client}-{key}"
    if folder.is_dir():
        return folder
    if not (program := shutil.which(command[0])):
        raise SimtError(f"Building the site needs {client}, to fetch Pyodide. It comes with Node.js: install that.")
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        draft = Path(scratch, "draft")
        draft.mkdir()
        done = subprocess.run([program, *command[1:]], cwd=draft, capture_output=True, text=True, errors="replace")
        if done.returncode:
            raise SimtError(f"{client} could not fetch the site's packages. Is the network up?\n{done.stderr.strip()}")
        if not folder.exists():  # Another build may have been quicker.
            draft.rename(folder)
    return folder


# ---- what is installed here


def kernels_files() -> list[Path]:
    return [Path(file.locate()).resolve() for file in distribution("jupyterlite-pyodide-kernel").files or []]


def _kernels_wheels() -> list[Path]:
    return [path for path in kernels_files() if path.suffix == ".whl" and path.name.partition("-")[0] in KERNELS_OWN]


def _simt_wheel() -> dict[str, bytes]:
    """The simt that is running. Its name changes with its contents, so no browser keeps a stale one."""
    package = catalog.PACKAGE.parent
    folders = {"simt": package} | {f"simt/course/material/{name}": catalog.MATERIAL / name for name in MATERIAL}
    contents = {
        f"{place}/{path.relative_to(folder).as_posix()}": path.read_bytes()
        for place, folder in folders.items()
        for path in sorted(folder.rglob("*"))
        if path.is_file() and not any(part.startswith((".", "__pycache__")) for part in path.relative_to(folder).parts)
    }
    version = distribution("simt").version
    contents[f"simt-{version}.dist-info/METADATA"] = f"Metadata-Version: 2.1\nName: simt\nVersion: {version}\n".encode()
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as wheel:
        for name, content in contents.items():
            wheel.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    build = hashlib.sha256(packed.getvalue()).hexdigest()[:12]
    return {f"simt-{version}-0{build}-py3-none-any.whl": packed.getvalue()}
