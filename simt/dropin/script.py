"""Runs a script as `python` would, with `numba.cuda` served by simt."""

import builtins
import json
import os
import re
import runpy
import signal
import sys
import threading
from collections.abc import Sequence
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import ModuleType

from simt.dropin.launches import explain, needs_no_traceback
from simt.python.serving.importer import install
from simt.reports.findings import KernelFault

_KERNEL_IN_CPP = re.compile(rb"^\s*__global__", re.MULTILINE)


def run_script(script: str, args: Sequence[str] = (), *, as_module: bool = False, json_faults: bool = False) -> int:
    """Runs the script, reports how it failed if it did, and returns the exit status that Python would give.

    The process is the script's from here on: its threads and exit handlers still find `__main__`, `sys.argv` and
    `numba.cuda` as it left them.
    """
    if not as_module and not os.access(script, os.R_OK):
        print(f"simt: can't open file {script!r}: it does not exist or cannot be read", file=sys.stderr)
        return 2
    if not as_module and (mistake := _no_script(Path(script))):
        print(f"simt: {script} {mistake}", file=sys.stderr)
        return 1
    install()
    sys.argv = [script, *args]
    faults_in_threads = _report_thread_errors(json_faults)
    return _status_of(script, as_module, json_faults) or int(bool(faults_in_threads))


def _status_of(script: str, as_module: bool, json_faults: bool) -> int:
    try:
        _execute(script, as_module)
    except SystemExit as stop:
        if stop.code is None or isinstance(stop.code, int):
            return stop.code or 0
        print(stop.code, file=sys.stderr)
        return 1
    except BaseException as error:
        report(error, json_faults)
        return 128 + signal.SIGINT if isinstance(error, KeyboardInterrupt) else 1
    return 0


def _no_script(path: Path) -> str | None:
    """What was given in a script's place, where Python's own error would not tell."""
    if path.is_dir():
        return None if any(path.glob("__main__.py*")) else "is a folder. Name a .py or .cu file in it."
    if path.suffix.lower() == ".ipynb":
        return "is a notebook. Run it in Jupyter, after `simt.install()`, or for C++ `%load_ext simt`."
    if path.suffix.lower() not in ("", ".py") and path.is_file() and _KERNEL_IN_CPP.search(path.read_bytes()):
        return "holds CUDA C++. Give it a name that ends in .cu."
    return None


def _execute(script: str, as_module: bool) -> None:
    if as_module:
        _search_first(os.getcwd())
        runpy.run_module(script, run_name="__main__", alter_sys=True)
    elif os.path.isdir(script):
        runpy.run_path(script, run_name="__main__")
    else:
        path = os.path.join(os.getcwd(), script)
        _search_first(os.path.dirname(os.path.realpath(path)))
        loader = SourceFileLoader("__main__", path)
        main = sys.modules["__main__"] = ModuleType("__main__")
        vars(main).update(__file__=path, __loader__=loader, __cached__=None, __builtins__=builtins)
        exec(compile(loader.get_data(path), path, "exec", dont_inherit=True), vars(main))


def _search_first(folder: str) -> None:
    """Takes the place on the import path that Python gave to the `simt` command's own folder."""
    if not sys.flags.safe_path:
        sys.path[0] = folder


def report(error: BaseException, json_faults: bool) -> None:
    sys.stdout.flush()
    if json_faults and isinstance(error, KernelFault):
        print(json.dumps(error.to_json()))
    elif needs_no_traceback(error) or (isinstance(error, KeyboardInterrupt) and hasattr(error, "__notes__")):
        print(explain(error), file=sys.stderr)
    else:
        frames = error.__traceback__
        while frames and frames.tb_frame.f_globals.get("__name__") in (__name__, "runpy"):
            frames = frames.tb_next
        if frames is None and isinstance(error, ImportError):  # There was no module to run.
            print(f"simt: {error}", file=sys.stderr)
        else:
            sys.excepthook(type(error), error.with_traceback(frames), frames)


def _report_thread_errors(json_faults: bool) -> list[KernelFault]:
    """The list gathers the faults that end a thread, since Python's own status would not show them."""
    usual, faults = threading.excepthook, list[KernelFault]()

    def hook(failure: threading.ExceptHookArgs) -> None:
        if isinstance(failure.exc_value, KernelFault):
            faults.append(failure.exc_value)
        if failure.exc_value and needs_no_traceback(failure.exc_value):
            report(failure.exc_value, json_faults)
        else:
            usual(failure)

    threading.excepthook = hook
    return faults
