"""Holds the simulator against what nvcc and a GPU gave for the C++ trials.

python -m tests.cpp.card.replay             all that are recorded
python -m tests.cpp.card.replay --record    on a GPU: records them, and compares nothing
python -m tests.cpp.card.replay --show 17   prints one generated kernel
"""

import argparse
import multiprocessing
import re
import subprocess
from functools import cache, partial
from pathlib import Path

import numpy as np
from tqdm import tqdm

from simt.gpu.recording import Recording, Status, compare
from simt.gpu.rounding import identical
from simt.python.bridge.driver import describe_gpu
from tests.cpp.card import corners, generator, together
from tests.cpp.card.trials import on_gpu, on_simulator

RECORDING = Path(__file__).with_name("recorded.json")
GENERATED = range(0, generator.KERNELS, generator.BATCH)
# nvcc 13.0 gets these wrong, so their recordings must differ. In 340 it takes a negative __mul24 for unsigned. In the
# others it drops a store to global memory through a pointer that may also lead to a local array.
MISCOMPILED = {f"generated_{seed}" for seed in (312, 340, 910, 1133, 1267, 1760)}
# Functions with a larger error: relative to the result, or to a floor where it is an absolute one.
LOOSER = {
    r"lgamma": (None, 2),
    r"_[jy][01n]f_": (3e-6, 1),
    r"_[jy][01n]_": (1e-11, 1),
    r"normcdf_": (1e-13, 0),
    r"___(sin|cos|tan|log|exp|pow)": (2e-5, 0.1),
    r"^half": (2**-10, 2**-14),
    r"^bfloat16": (2**-7, 2**-126),
}


@cache
def written():
    return corners.batches() | together.batches()


def batch_named(name):
    """A number names the generated kernels from that seed on."""
    return generator.batch(range(name, name + generator.BATCH)) if isinstance(name, int) else written()[name]


def results_of(run, name):
    return run(batch_named(name))


def in_parallel(run):
    """Processes are spawned because CUDA does not survive a fork."""
    names = [*written(), *GENERATED]
    with multiprocessing.get_context("spawn").Pool() as pool:
        batches = tqdm(pool.imap(partial(results_of, run), names), total=len(names), unit="file", disable=None)
        return {name: result for results in batches for name, result in results.items()}


def is_close(name, ours, theirs):
    """NVIDIA's math library and the CPU's are both accurate to a few units in the last place, but not alike."""
    precision, floor = 8 * np.finfo(theirs.dtype).eps, np.finfo(theirs.dtype).smallest_normal
    for pattern, (its_precision, its_floor) in LOOSER.items():
        if re.search(pattern, name):
            precision, floor = its_precision or precision, its_floor
    with np.errstate(all="ignore"):
        near = np.isfinite(theirs) & (abs(ours - theirs) <= precision * np.maximum(abs(theirs), floor))
    return near | identical(ours, theirs)


def differing(results, recording):
    """The names of the trials that do not agree with their recordings, each with the reason."""
    found = {}
    for name, ours in results.items():
        theirs = recording.results.get(name)
        status = compare(ours, theirs)
        if status in (Status.ROUNDING, Status.DIFFERENT) and not isinstance(ours.outputs, str):
            status = Status.ROUNDING if is_close(name, *ours.outputs, *theirs.outputs).all() else Status.DIFFERENT
        if not status.agrees:
            found[name] = status
    return found


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--record", action="store_true")
    parser.add_argument("--show", type=int, metavar="SEED")
    args = parser.parse_args()
    if args.show is not None:
        print(generator.batch([args.show]).source)
    elif args.record:
        release = re.search(r"V([\d.]+)", subprocess.check_output(["nvcc", "--version"], text=True))[1]
        Recording(describe_gpu() | {"nvcc": release}, in_parallel(on_gpu)).save(RECORDING)
    else:
        recording, results = Recording.load(RECORDING), in_parallel(on_simulator)
        found = differing(results, recording)
        print(f"{len(results) - len(found)} of {len(results)} kernels agree with a recording of the {recording}")
        for name, status in found.items():
            print(f"{status}: {name}{', which nvcc miscompiles' * (name in MISCOMPILED)}")
        raise SystemExit(found.keys() != MISCOMPILED)


if __name__ == "__main__":
    main()
