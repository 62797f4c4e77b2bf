"""Holds the simulator against what a GPU gave for the generated kernels.

python -m tests.generated.replay                 all that are recorded
python -m tests.generated.replay --record 3200   on a GPU: records kernels 0 to 3199, and compares nothing
python -m tests.generated.replay --show 17       prints one kernel

With --products, the same for the kernels of fusable products. They start at 22000, and a tenth as many again in
float16 at 32000.
"""

import argparse
import multiprocessing
from collections import defaultdict
from functools import partial
from pathlib import Path

from tqdm import tqdm

from simt.gpu.recording import Recording, Status, compare, measure
from simt.gpu.targets import GpuTarget, Target
from simt.python.bridge.driver import describe_gpu
from tests.generated.generator import Generated, generated_case
from tests.generated.products import FIRST_HALF, FIRST_SINGLE, Products, products_case

RECORDING, PRODUCTS = (Path(__file__).with_name(name) for name in ("recorded.json", "products.json"))


def on_gpu(seed, case=generated_case):
    return measure(case(seed), GpuTarget())


def on_simulator(seed, case=generated_case):
    return measure(case(seed), Target())


def in_parallel(function, seeds):
    """Compiling takes nearly all the time. Processes are spawned because CUDA does not survive a fork."""
    with multiprocessing.get_context("spawn").Pool() as pool:
        results = tqdm(pool.imap(function, seeds, chunksize=4), total=len(seeds), unit="kernel", disable=None)
        return {str(seed): result for seed, result in zip(seeds, results, strict=True)}


def replay(path, case):
    recording = Recording.load(path)
    seeds = defaultdict(list)
    for name, result in in_parallel(
        partial(on_simulator, case=case), [int(name) for name in recording.results]
    ).items():
        seeds[compare(result, recording.results[name])].append(name)
    agreeing = len(seeds.pop(Status.IDENTICAL, []))
    print(f"{agreeing} of {len(recording.results)} kernels are identical to a recording of the {recording}")
    for status, names in seeds.items():
        print(f"{status}: {' '.join(names)}")
    return int(bool(seeds))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--record", type=int, metavar="COUNT")
    parser.add_argument("--show", type=int, metavar="SEED")
    parser.add_argument("--products", action="store_true")
    args = parser.parse_args()
    kind, case, path = (Products, products_case, PRODUCTS) if args.products else (Generated, generated_case, RECORDING)
    if args.show is not None:
        print(kind(args.show).source)
    elif args.record:
        seeds = list(range(args.record))
        if args.products:
            seeds = [FIRST_SINGLE + seed for seed in seeds] + [FIRST_HALF + seed for seed in seeds[: args.record // 10]]
        Recording(describe_gpu(), in_parallel(partial(on_gpu, case=case), seeds)).save(path)
    else:
        raise SystemExit(replay(path, case))


if __name__ == "__main__":
    main()
