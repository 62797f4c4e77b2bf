"""What other projects' code does, as they write it."""

SCRIPT = """
import ast
import numpy as np
from numba import cuda, guvectorize, vectorize
from numba.cuda.cudadrv import driver

tree = ast.parse("def fill(out):\\n    out[cuda.grid(1)] = 1\\n")
tree.body[0].body[0].value.value = 7
exec(compile(tree, "<fill>", "exec"))
out = np.zeros(4)
cuda.jit(fill)[1, 4](out)
assert out.tolist() == [7] * 4

@vectorize(["float32(float32, float32)"], target="cuda")
def blend(x, y):
    return (x + y) / 2

@guvectorize(["void(float32[:], float32[:])"], "(n)->()", target="cuda")
def row_total(row, out):
    out[0] = 0
    for x in row:
        out[0] += x

a = np.arange(6, dtype=np.float32)
assert blend(cuda.to_device(a), cuda.to_device(3 * a)).copy_to_host().tolist() == (2 * a).tolist()
assert row_total(a.reshape(2, 3)).tolist() == [3, 12]

device = cuda.get_current_device()
assert (device.ASYNC_ENGINE_COUNT, device.ECC_ENABLED, cuda.gpus[0]._device.name) == (3, 1, device.name)

ones = cuda.to_device(np.ones(4, np.int32))
driver.device_memset(ones, 0, ones.nbytes)
assert not ones.copy_to_host().any()
"""


def test_a_script_of_trees_ufuncs_attributes_and_memset(python):
    done = python("-m", "simt", "run", "script.py", script=SCRIPT)
    assert done.returncode == 0, done.stderr
