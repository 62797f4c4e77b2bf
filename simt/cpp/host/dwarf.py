"""Finds the source line of an instruction in a program for Linux or Windows."""

import functools
import os
from bisect import bisect_right
from pathlib import Path

from elftools.elf.elffile import ELFFile

from simt.cpp import toolchain
from simt.cpp.host import pe
from simt.cpp.system import Place


class LineTable:
    def __init__(self, rows: list[tuple[int, Place | None]]) -> None:
        """Each row holds from its address up to the next row's."""
        self._rows = sorted(rows, key=lambda row: (row[0], row[1] is not None))

    def find(self, address: int) -> Place | None:
        after = bisect_right(self._rows, address, key=lambda row: row[0])
        return self._rows[after - 1][1] if after else None


@functools.lru_cache(maxsize=1)
def _read(program: Path, changed: int) -> LineTable:
    rows: list[tuple[int, Place | None]] = []
    with program.open("rb") as file:
        if file.read(2) == b"MZ":
            information, base = pe.dwarf_of(program.read_bytes())
        else:
            information, base = ELFFile(file).get_dwarf_info(relocate_dwarf_sections=False), 0
        for unit in information.iter_CUs():
            attributes = unit.get_top_DIE().attributes
            folder, name = (
                os.fsdecode(attributes[key].value) if key in attributes else ""
                for key in ("DW_AT_comp_dir", "DW_AT_name")
            )
            # libc++'s own lines are many, and of no use.
            if unit["version"] > 4 or toolchain.is_library(os.path.abspath(os.path.join(folder, name))):
                continue
            if lines := information.line_program_for_CU(unit):
                folders = ["", *map(os.fsdecode, lines["include_directory"])]
                paths = [
                    os.path.abspath(os.path.join(folder, folders[entry.dir_index], os.fsdecode(entry.name)))
                    for entry in lines["file_entry"]
                ]
                for state in filter(None, (entry.state for entry in lines.get_entries())):
                    known = state.line and not state.end_sequence
                    place = (paths[state.file - 1], state.line, state.column) if known else None
                    rows.append((state.address - base, place))
    return LineTable(rows)


def line_table(program: Path) -> LineTable:
    return _read(program, program.stat().st_mtime_ns)
