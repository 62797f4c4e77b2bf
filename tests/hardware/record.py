"""Runs the plain numba.cuda programs in programs/, and records what a GPU gives for them.

python -m tests.hardware.record [WORD ...]   on a GPU: records all programs, or those with a WORD in their names
"""

import ast
import importlib
import inspect
import multiprocessing
import sys
import warnings
from functools import cache, partial
from pathlib import Path

import numpy as np

from simt.gpu.recording import Recording, Result
from simt.python.bridge.driver import describe_gpu
from simt.python.bridge.fingerprint import syntax
from simt.runtime.digests import digest

RECORDING = Path(__file__).with_name("recorded.json")
SUBJECTS = sorted({path.stem for path in Path(__file__).with_name("programs").glob("*.py")} - {"common"})
REFUSED = "refused: "
PATIENCE = 40  # Seconds.


@cache
def programs():
    """By name. They run on whichever `numba.cuda` is served when this is first called."""
    found = {}
    for subject in SUBJECTS:
        module = importlib.import_module(f"tests.hardware.programs.{subject}")
        for name, function in inspect.getmembers(module, inspect.isfunction):
            if function.__module__ != module.__name__ or name.startswith("_"):
                continue
            if hasattr(function, "variants"):
                found |= {f"{name}({each!r})": partial(function, each) for each in function.variants}
            else:
                found[name] = partial(function)
    return found


def fingerprint(program):
    return digest(syntax(ast.parse(inspect.getsource(program.func))))


def outputs(program):
    with warnings.catch_warnings(action="ignore"):
        results = program()
    return [np.asarray(each) for each in (results if isinstance(results, list | tuple) else [results])]


def on_gpu(name):
    program = programs()[name]
    try:
        return Result(fingerprint(program), outputs(program))
    except Exception as error:
        message = f"{REFUSED}{type(error).__name__}: {' '.join(str(error).split())[:160]}"
        print(name, message)
        return Result(fingerprint(program), message)


def record(words):
    results = Recording.load(RECORDING).results if words else {}
    names = [name for name in programs() if not words or any(word in name for word in words)]
    # Compiling takes nearly all the time. Processes are spawned because CUDA does not survive a fork.
    with multiprocessing.get_context("spawn").Pool() as pool:
        for name, pending in {name: pool.apply_async(on_gpu, [name]) for name in names}.items():
            try:
                results[name] = pending.get(PATIENCE)
            except multiprocessing.TimeoutError:
                print(name, "hung or crashed, and is not recorded")
    Recording(describe_gpu(), {name: results[name] for name in programs() if name in results}).save(RECORDING)


if __name__ == "__main__":
    record(sys.argv[1:])
