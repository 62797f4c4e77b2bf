"""The DWARF in a Windows program. zig's linker keeps it in sections, as in an ELF program."""

import inspect
import io
import struct

from elftools.dwarf.dwarfinfo import DebugSectionDescriptor, DwarfConfig, DWARFInfo

_HEADER = struct.Struct("<6xH4xIIH2x24xQ")  # To the image's base address, which is in the "optional" header.
_OPTIONAL_HEADER_AT = 24
_SECTION = struct.Struct("<8sI8xI16x")
_SYMBOL_BYTES = 18


def dwarf_of(program: bytes) -> tuple[DWARFInfo, int]:
    """With the address from which its addresses count."""
    (start,) = struct.unpack_from("<I", program, 0x3C)
    count, symbols, symbol_count, optional_bytes, base = _HEADER.unpack_from(program, start)
    table, strings = start + _OPTIONAL_HEADER_AT + optional_bytes, symbols + symbol_count * _SYMBOL_BYTES
    sections = {}
    for name, size, at in _SECTION.iter_unpack(program[table : table + count * _SECTION.size]):
        if name.startswith(b"/"):  # A long name is kept among the strings.
            first = strings + int(name[1:].rstrip(b"\0"))
            name = program[first : program.index(b"\0", first)].decode()
            sections[f"{name[1:]}_sec"] = DebugSectionDescriptor(io.BytesIO(program[at : at + size]), name, at, size, 0)
    wanted = {name: sections.get(name) for name in inspect.signature(DWARFInfo).parameters if name != "config"}
    return DWARFInfo(DwarfConfig(little_endian=True, machine_arch="x64", default_address_size=8), **wanted), base
