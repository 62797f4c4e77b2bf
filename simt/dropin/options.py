"""The options that `simt run` and `pytest --simt` share, and the same settings under `[tool.simt]`."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NamedTuple

from simt.errors import SimtError

ADAPTERS = ("torch", "cupy")
_SCHEDULES = ("lockstep", "warp", "random")
_KEYS: dict[str, tuple[type, str]] = {
    "ignore": (list, 'a list of rules, such as ["race:kernel:array"]'),
    "warn": (bool, "true or false"),
    "with": (list, 'a list of libraries, such as ["torch"]'),
    "schedule": (str, "a schedule's name"),
    "seed": (int, "a whole number"),
}


class Settings(NamedTuple):
    ignore: tuple[str, ...] = ()
    warn: bool = False
    adapters: tuple[str, ...] = ()
    schedule: str | None = None
    seed: int | None = None


def add_options(add: Callable[..., object], prefix: str) -> None:
    def option(name: str, **details: Any) -> None:
        add(prefix + name, dest=f"simt_{name}", default=None, **details)

    option("ignore", action="append", metavar="KIND[:KERNEL[:ARRAY]]", help="let a known finding through")
    option("warn", action="store_true", help="report faults, but go on and do not fail")
    option("with", action="append", metavar=",".join(ADAPTERS), help="keep these libraries' GPU arrays on the CPU")
    option("schedule", choices=_SCHEDULES, help="run all lanes in step, one warp at a time, or in a random order")
    option("seed", type=int, metavar="N", help="the seed of the random schedule, which it selects")


def given(args: object) -> dict[str, Any]:
    return {key: value for key in _KEYS if (value := getattr(args, f"simt_{key}")) is not None}


def settings_of(args: object, folders: Iterable[Path]) -> Settings:
    """Options add to the lists of the nearest pyproject.toml that has a `[tool.simt]`, and replace the rest."""
    files = (each / "pyproject.toml" for folder in folders for each in (folder, *folder.parents))
    stored, options = next((table for table in map(_table_in, files) if table is not None), {}), given(args)
    rules, listed = ([*stored.get(key, ()), *options.get(key, ())] for key in ("ignore", "with"))
    adapters = dict.fromkeys(name.strip().lower() for names in listed for name in names.split(","))
    if unknown := adapters.keys() - ADAPTERS:
        raise SimtError(f"simt has no adapter for {min(unknown)!r}, only for {' and '.join(ADAPTERS)}.")
    order = options if options.keys() & {"schedule", "seed"} else stored
    schedule, seed = order.get("schedule"), order.get("seed")
    if schedule not in (None, *_SCHEDULES):
        raise SimtError(f"There is no schedule {schedule!r}. Choose one of {', '.join(_SCHEDULES)}.")
    if seed is not None and (schedule not in (None, "random") or seed < 0):
        raise SimtError("--seed takes a number from 0 up, and goes only with --schedule random.")
    warn = options.get("warn", stored.get("warn", False))
    return Settings(tuple(dict.fromkeys(rules)), warn, tuple(adapters), schedule if seed is None else "random", seed)


def _table_in(file: Path) -> dict[str, Any] | None:
    text = file.read_text("utf-8-sig", "replace") if file.is_file() else ""
    if "simt" not in text:
        return None
    import tomllib  # Few projects need it, and a script should start quickly.

    try:
        tools = tomllib.loads(text).get("tool")
    except tomllib.TOMLDecodeError as error:
        raise SimtError(f"{file} cannot be read: {error}.") from None
    table = tools.get("simt") if isinstance(tools, dict) else None
    if not isinstance(table, dict | None):
        raise SimtError(f"In {file}, tool.simt must be a table.")
    for key, value in (table or {}).items():
        if key not in _KEYS:
            raise SimtError(f"[tool.simt] in {file} has no setting {key!r}. It takes {', '.join(_KEYS)}.")
        kind, wanted = _KEYS[key]
        if type(value) is not kind or (isinstance(value, list) and not all(isinstance(each, str) for each in value)):
            raise SimtError(f"In [tool.simt] of {file}, {key} must be {wanted}, not {value!r}.")
    return table
