"""Records what a real GPU does with the kernels in this folder. It needs nvcc, Nsight Compute and CuPy.

python -m tests.cpp.modern.record FOLDER

FOLDER gets h100.json, which the tests read, and every output in full in outputs.npz.
"""

import csv
import hashlib
import json
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from tests.cpp.modern import counters, instructions, products, programs

_CONFLICTS = "l1tex__data_bank_conflicts_pipe_lsu_mem_shared.sum"
_OPERATIONS = [f"sm__ops_path_tensor_src_{each}.sum" for each in ("fp16", "int8", "tf32_dst_fp32", "fp64")]


def digest(array):
    return hashlib.sha256(array.tobytes()).hexdigest()[:12]


def product_output(launch, name, data):
    out = launch(name, products.BLOCKS, 32, data, np.zeros((products.BLOCKS, 4, products.REGION), np.uint8))
    return instructions.with_one_nan(out, "d") if "f64" in name else out


def instruction_outputs(launch, name, forms):
    out = np.zeros((len(forms), instructions.THREADS), np.uint64)
    rows = launch(name, 1, instructions.THREADS, instructions.inputs(), out)
    return {form[0]: instructions.with_one_nan(row, form[1]) for form, row in zip(forms, rows, strict=True)}


def _on_gpu(source):
    import cupy

    with TemporaryDirectory() as folder:
        Path(folder, "k.cu").write_text(source)
        subprocess.run(["nvcc", "-w", "-arch=sm_90", "-cubin", "k.cu"], cwd=folder, check=True)
        module = cupy.RawModule(path=f"{folder}/k.cubin")
        module.compile()

    def launch(name, grid, threads, *given):
        args = tuple(cupy.asarray(each) if each.ndim else each for each in given)
        module.get_function(name)(grid if isinstance(grid, tuple) else (grid,), (threads,), args)
        return [each for each in args if each.ndim][-1].get()

    return launch


def _launch_for_counters():
    source, launches = counters.cases()
    launch = _on_gpu(source)
    for name, cells in launches.values():
        launch(name, 1, 32, cells, np.zeros(1024, np.uint32))


def _counted():
    metrics = ",".join([_CONFLICTS, *_OPERATIONS])
    command = [
        "ncu",
        "--clock-control",
        "none",
        "--csv",
        "--page",
        "raw",
        "--print-units",
        "base",
        "--metrics",
        metrics,
    ]
    text = subprocess.check_output([*command, sys.executable, "-m", __spec__.name], text=True)
    rows = list(csv.DictReader(line for line in text.splitlines() if line.startswith('"')))[1:]
    return {
        label: [sum(int(row[name].replace(",", "")) for name in names) for names in ([_CONFLICTS], _OPERATIONS)]
        for label, row in zip(counters.cases()[1], rows, strict=True)
    }


def main(folder):
    source, inputs = products.cases()
    launch = _on_gpu(source)
    outputs = {name: product_output(launch, name, data) for name, data in inputs.items()}
    source, groups = instructions.cases()
    launch = _on_gpu(source)
    for name, forms in groups.items():
        outputs |= instruction_outputs(launch, name, forms)
    for file, source in programs.SOURCES.items():
        launch = _on_gpu(source)
        outputs |= {name: programs.output(launch, file, name) for name in programs.needed_lines(file)}
    np.savez_compressed(folder / "outputs.npz", **outputs)
    card = subprocess.check_output(
        ["nvidia-smi", "--query-gpu=name,driver_version", "--format=csv,noheader"], text=True
    )
    recording = {"card": card.strip(), "digests": {name: digest(each) for name, each in outputs.items()}}
    (folder / "h100.json").write_text(json.dumps(recording | {"counters": _counted()}, indent=1) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1])) if sys.argv[1:] else _launch_for_counters()
