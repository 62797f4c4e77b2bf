"""The rest of numba-cuda's host interface: each name works, or fails by that name at the user's line."""

import json
import re
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest

import simt
from simt import cuda, limits
from simt.cuda.cudadrv import driver

ROOT = Path(simt.__file__).parent
WALK = """
import ast, importlib, json, sys
from pathlib import Path
import simt
from simt.errors import SimtError
from simt.python.host.left_out import LeftOut
simt.install()

def public(body):
    for node in body:
        targets = node.targets if isinstance(node, ast.Assign) else [node]
        names = [getattr(each, "name", None) or getattr(each, "id", "_") for each in targets]
        yield from ((name, node) for name in names if name[0] != "_")

def reach(name, get):
    global tried
    tried += 1
    try:
        found = get()
        return found() if isinstance(found, LeftOut) else found
    except SimtError as error:
        here = isinstance(error, ImportError) or (error.span and error.span.source.filename == __file__)
        if name not in str(error) or not here:
            unnamed.append(f"{name}: {error}")
    except (AttributeError, ImportError) as error:  # Python's own words, of the parts that are numba's.
        if name not in str(error):
            unnamed.append(f"{name}: {error}")

root, tried, unnamed, served = Path(sys.argv[1]), 0, [], {}
for path in sorted(root.rglob("*.py")):
    parts = [part for part in path.relative_to(root).with_suffix("").parts if part != "__init__"]
    name = ".".join(["numba.cuda", *parts])
    if "tests" in parts or (parts and name.rpartition(".")[0] not in served):
        continue
    if module := reach(name, lambda: importlib.import_module(name)):
        served[name] = module
        for member, node in public(ast.parse(path.read_bytes()).body):
            found = reach(member, lambda: getattr(module, member))
            if isinstance(node, ast.ClassDef) and member in ("Context", "Device", "Driver", "Runtime") and found:
                for method, _ in public(node.body):
                    reach(method, lambda: getattr(found(), method))
print(json.dumps([tried, unnamed]))
"""


def test_every_name_of_numba_cudas_works_or_fails_by_name(python):
    package = find_spec("numba_cuda")
    folder = Path(package.origin).parent / "numba/cuda" if package else Path(find_spec("numba").origin).parent / "cuda"
    done = python("walk.py", folder, walk=WALK)
    assert done.returncode == 0, done.stderr
    tried, unnamed = json.loads(done.stdout)
    assert tried > 400 and not unnamed


def test_a_missing_name_is_quoted_at_its_line():
    assert not hasattr(driver, "LinkerError")
    with pytest.raises(AttributeError, match=r"(?s)Context.*'memalloc': it is left out.*current_context\(\).memalloc"):
        cuda.current_context().memalloc(4)


def test_the_attributes_are_those_of_the_headers_and_the_limits():
    rows = [row.split() for row in (ROOT / "cuda/cudadrv/attributes.txt").read_text().splitlines() if row[0] != "#"]
    names, device = {number: name for number, name, _ in rows}, cuda.get_current_device()
    header = re.findall(r"\(cudaDevAttr\w+, (\d+), (\d+)", (ROOT / "cpp/include/simt/attributes.def").read_text())
    assert len(rows) == 168 and len(header) > 70
    assert [(number, str(getattr(device, names[number]))) for number, _ in header] == header
    assert (device.MAX_BLOCK_DIM_X, device.MAX_BLOCK_DIM_Y, device.MAX_BLOCK_DIM_Z) == limits.MAX_BLOCK
    assert cuda.gpus[0]._device.MAXIMUM_SURFACE3D_DEPTH == 16384
    with pytest.raises(driver.CudaAPIError, match="LOCALITY_DOMAIN_COUNT"):
        _ = device.LOCALITY_DOMAIN_COUNT


def test_the_drivers_copies_of_bytes():
    a, b, host = cuda.device_array(4, np.int16), cuda.device_array(4, np.int16), np.zeros(4, np.int16)
    driver.device_memset(a, 1, a.nbytes)
    driver.host_to_device(a[1:], np.int16([5, 6, 7]), 4)
    driver.device_to_device(b, a.gpu_data, a.nbytes)
    driver.device_to_host(host, b, b.nbytes)
    assert host.tolist() == [257, 5, 6, 257]
    with pytest.raises(driver.CudaAPIError, match="has 6 from there"):
        driver.device_memset(a[1:], 0, 8)
