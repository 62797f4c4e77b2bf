"""simt beside Oclgrind, numba's simulator and a plain loop, as Markdown tables: `python -m benchmarks.compare`.

It needs the `oclgrind` program and the pyopencl package, and takes about seven minutes, nearly all of it the peers'.
"""

import argparse
import json
import os
import random
import subprocess
import sys
from statistics import geometric_mean

PEERS = {"large": ("oclgrind", "Oclgrind"), "small": ("numba", "numba's simulator")}
OCLGRIND = ["oclgrind", "--data-races", "--uninitialized", "--max-errors", "0"]


def measure(runner: str, size: str, names: list[str], seed: int) -> dict[str, float]:
    command = [sys.executable, "-m", "benchmarks.runners", runner, size, *names, "--seed", str(seed)]
    environment = os.environ | {"NUMBA_ENABLE_CUDASIM": str(int(runner == "numba"))}
    return json.loads(subprocess.check_output(OCLGRIND * (runner == "oclgrind") + command, env=environment))


def shown(number: float) -> str:
    """To three digits, or two below 10."""
    return f"{float(f'{number:.{2 + (number >= 10)}g}'):,g}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="workloads to run; all by default")
    parser.add_argument("--size", choices=PEERS, action="append")
    parser.add_argument("--seed", type=int, default=random.randrange(10**6))
    args = parser.parse_args()
    for size in args.size or PEERS:
        runner, title = PEERS[size]
        ours, theirs, floor = (measure(each, size, args.names, args.seed) for each in ("simt", runner, "floor"))
        ratios = {name: theirs[name] / ours[name] for name in theirs}
        print(f"| {size.capitalize()} | simt, ms | {title}, ms | Times as fast | Plain loop, ms |")
        print("|---|--:|--:|--:|--:|")
        for name, seconds in ours.items():
            peer = f"{shown(theirs[name] * 1e3)} | {shown(ratios[name])}" if name in theirs else "cannot run it | "
            print(f"| {name} | {shown(seconds * 1e3)} | {peer} | {shown(floor[name] * 1e3)} |")
        for label, count in (("the first six", 6), ("all", None)):
            print(f"| **Geometric mean, {label}** | | | **{shown(geometric_mean([*ratios.values()][:count]))}** | |")
        print(flush=True)


if __name__ == "__main__":
    main()
