"""`simt run`: an unmodified numba.cuda script on the simulator."""

import argparse
import atexit
import sys
from contextlib import ExitStack

from simt.dropin.launches import Launcher
from simt.dropin.script import run_script
from simt.errors import SimtError
from simt.machine.schedules import Random, Schedule, WarpByWarp
from simt.runtime import hooks


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print an uncaught fault as one line of JSON on stdout")
    parser.add_argument(
        "--schedule", choices=("warp", "random"), help="run one warp at a time, or lanes in a random order"
    )
    parser.add_argument("--seed", type=int, metavar="N", help="the seed of the random schedule, which it selects")
    parser.add_argument("-m", dest="as_module", action="store_true", help="SCRIPT is a module's name, as in python -m")
    # One argument, because argparse would otherwise drop a `--` that follows the script.
    parser.add_argument("command", nargs=argparse.PARSER, metavar="SCRIPT", help="the script, then its own arguments")


def chosen_schedule(args: argparse.Namespace) -> Schedule | None:
    if args.seed is not None and (args.schedule == "warp" or args.seed < 0):
        raise SimtError("--seed takes a number from 0 up, and goes only with --schedule random.")
    if args.schedule == "random" or args.seed is not None:
        return Random(args.seed or 0)
    return WarpByWarp() if args.schedule else None


def execute(args: argparse.Namespace) -> int:
    script, *words = args.command[1:] if args.command[0] == "--" else args.command
    # The script's threads and exit handlers may still launch kernels after its last line.
    until_exit = ExitStack()
    atexit.register(until_exit.close)
    launcher = Launcher(_print_advice, chosen_schedule(args))
    until_exit.enter_context(hooks.intercept(launcher))
    until_exit.enter_context(hooks.reviewing(launcher.review))
    return run_script(script, words, as_module=args.as_module, json_faults=args.json)


def _print_advice(heading: str, text: str) -> None:
    print(f"advice: {text}\n", file=sys.stderr)
