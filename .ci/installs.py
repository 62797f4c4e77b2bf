"""Installs simt from a wheel and from a git URL, each into a new environment outside the checkout, and uses it."""

import os
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
import venv
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
SCRIPT = """
import numpy as np
from numba import cuda

@cuda.jit
def double(a):
    a[cuda.grid(1)] *= 2

double[1, 32](np.ones(32))
"""


def lab_serves_the_course(simt: Path, folder: Path) -> bool:
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    command = [simt, "lab", "my course", "--no-browser", "--allow-root", "--port", str(port)]
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    environment = os.environ | {"JUPYTER_TOKEN": "installs"}
    with subprocess.Popen(command, cwd=folder, env=environment, stderr=subprocess.DEVNULL) as server:
        try:
            for _ in range(120):
                try:
                    with direct.open(f"http://127.0.0.1:{port}/api/contents/notebooks?token=installs") as reply:
                        return b"ch1_threads.ipynb" in reply.read()
                except OSError:
                    time.sleep(0.5)
            return False
        finally:
            server.terminate()


def install_and_use(requirement: str, folder: Path) -> None:
    venv.create(folder / "env", with_pip=True)
    pip, simt = (folder / "env" / "bin" / name for name in ("pip", "simt"))
    subprocess.check_call([pip, "install", "-q", requirement], cwd=folder)
    (folder / "script.py").write_text(SCRIPT)
    program = ROOT / "tests/cpp/programs/symbols.cu"
    commands = [["demo"], ["init", "my course"], ["check", "--solutions"], ["crosscheck"]]
    for command in [*commands, ["trace", "script.py", "-o", "run.html"]]:
        subprocess.check_call([simt, *command], cwd=folder, stdout=subprocess.DEVNULL)
    assert "<script" in (folder / "run.html").read_text(encoding="utf-8")
    refused = subprocess.run([simt, "run", program], cwd=folder, capture_output=True, text=True)
    assert 'pip install ".[cpp]"' in refused.stderr
    subprocess.check_call([pip, "install", "-q", "simt[cpp]"], cwd=folder)  # Only the extra is missing.
    printed = subprocess.check_output([simt, "run", program], cwd=folder, text=True)
    assert printed == program.with_suffix(".txt").read_text()
    assert lab_serves_the_course(simt, folder)
    print(f"installed and used: {requirement}")


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        subprocess.check_call([sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "-w", scratch, ROOT])
        (wheel,) = Path(scratch).glob("*.whl")
        names = {name.split("/")[0] for name in zipfile.ZipFile(wheel).namelist()}
        assert {name for name in names if not name.endswith(".dist-info")} == {"simt"}
        for name, requirement in {"wheel": wheel.as_uri(), "git": f"git+{ROOT.as_uri()}"}.items():
            install_and_use(requirement, Path(scratch, name))


if __name__ == "__main__":
    main()
