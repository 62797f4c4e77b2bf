"""A Pyodide that holds all that the course imports, so that it asks no other host for anything."""

import hashlib
import io
import json
import re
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

from simt import files
from simt.course import catalog
from simt.errors import SimtError

HERE = Path(__file__).parent
PYODIDE = "314.0.8"
STDLIB = "python_stdlib.zip"
RUNTIME = ("pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", STDLIB)
LOCK = "pyodide-lock.json"
# Pyodide's own lock gives their versions and their dependencies. pip would choose those for this computer's system.
AS_PYODIDE_LOCKS = ("micropip", "ipython", "jedi", "platformdirs", "tqdm")
OTHERS = ("comm==0.2.3", "numpy==2.6.0")  # PyPI has no earlier NumPy for this platform.
KERNELS_OWN = ("ipykernel", "piplite", "pyodide_kernel")
MATERIAL = ("puzzles", "solutions", "notebooks")
# A browser unpacks every file at each start, and these are most of them.
_UNUSED = re.compile(r"numpy/(.*/)?tests/|numpy/.*\.(pyi|h|a)$|jedi/third_party/(django-stubs|typeshed/third_party)/")


def assemble(folder: Path) -> list[str]:
    """Makes the folder, and returns the names of its packages."""
    with tarfile.open(_pyodide_archive()) as archive:
        for name in RUNTIME:
            files.write(folder / name, _member(archive, name))
        theirs = json.loads(_member(archive, LOCK))
    lock = {"info": theirs["info"], "packages": {}}
    for wheel in (*_downloaded_wheels(theirs), *_kernels_wheels()):
        name, version = wheel.name.split("-")[:2]
        _add_package(folder, lock, name, version, _unzipped(wheel))
    version = distribution("simt").version
    _add_package(folder, lock, "simt", version, _simt_files() | _metadata("simt", version))

    stdlib = _unzipped(folder / STDLIB) | {"sitecustomize.py": (HERE / "sitecustomize.py").read_bytes()}
    with tempfile.TemporaryDirectory() as scratch:
        _run(node_command(folder, Path(scratch), HERE / "warm_up.py"), Path(scratch), "Pyodide could not run simt.")
        compiled = _files_in(Path(scratch, "stdlib"))
        uncompiled = {path: source for path, source in stdlib.items() if f"{path}c" not in compiled}
        files.write(folder / STDLIB, _zipped(uncompiled | compiled))
        bytecode = _files_in(Path(scratch, "packages"))
    _add_package(folder, lock, "bytecode", version, bytecode | _metadata("bytecode", version))
    return sorted(lock["packages"])


def node_command(pyodide: Path, folder: Path, script: Path) -> list[str]:
    """Runs a Python script under the assembled Pyodide, in a folder of this computer."""
    return ["node", *map(str, (HERE / "python.mjs", pyodide, folder, script))]


def _run(command: Sequence[str], folder: Path, failure: str) -> None:
    if not (program := shutil.which(command[0])):
        raise SimtError(f"Building the site needs `{command[0]}`, which comes with Node.js. Install that.")
    done = subprocess.run([program, *command[1:]], cwd=folder, capture_output=True, text=True, errors="replace")
    if done.returncode:
        raise SimtError(f"{failure}\n{done.stderr.strip()}")


def _member(archive: tarfile.TarFile, name: str) -> bytes:
    member = archive.extractfile(f"package/{name}")
    assert member
    return member.read()


def _add_package(folder: Path, lock: dict[str, Any], name: str, version: str, contents: dict[str, bytes]) -> None:
    """All are loaded at the start, so none need name its imports or its dependencies."""
    wheel = _zipped({path: content for path, content in contents.items() if not _UNUSED.match(path)})
    digest = hashlib.sha256(wheel).hexdigest()
    file_name = f"{name}-{version}-0{digest[:12]}-py3-none-any.whl"  # So no browser keeps a stale one.
    lock["packages"][_normal(name)] = {
        "name": _normal(name),
        "version": version,
        "file_name": file_name,
        "sha256": digest,
        "install_dir": "site",
        "package_type": "package",
        "imports": [],
        "depends": [],
    }
    files.write(folder / file_name, wheel)
    files.write(folder / LOCK, json.dumps(lock, indent=1))


def _metadata(name: str, version: str) -> dict[str, bytes]:
    text = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"
    return {f"{name}-{version}.dist-info/METADATA": text.encode()}


def _files_in(folder: Path, place: str = "") -> dict[str, bytes]:
    paths = (path for path in sorted(folder.rglob("*")) if path.is_file())
    return {place + path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def _unzipped(path: Path) -> dict[str, bytes]:
    with zipfile.ZipFile(path) as archive:
        return {member.filename: archive.read(member) for member in archive.infolist()}


def _zipped(contents: dict[str, bytes]) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in contents.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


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
    folder = files.cache_folder() / "site" / f"{client}-{key}"
    if folder.is_dir():
        return folder
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        draft = Path(scratch, "draft")
        draft.mkdir()
        _run(command, draft, f"{client} could not fetch the site's packages. Is the network up?")
        if not folder.exists():  # Another build may have been quicker.
            draft.rename(folder)
    return folder


# ---- what is installed here


def kernels_files() -> list[Path]:
    return [Path(file.locate()).resolve() for file in distribution("jupyterlite-pyodide-kernel").files or []]


def _kernels_wheels() -> list[Path]:
    return [path for path in kernels_files() if path.suffix == ".whl" and path.name.partition("-")[0] in KERNELS_OWN]


def _simt_files() -> dict[str, bytes]:
    """The simt that is running, laid out as in its wheel."""
    contents = _files_in(HERE.parent, "simt/")
    for name in MATERIAL:
        contents |= _files_in(catalog.MATERIAL / name, f"simt/course/material/{name}/")
    return {path: content for path, content in contents.items() if not re.search(r"/(\.|__pycache__/)", path)}
