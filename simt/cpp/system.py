"""What differs between Linux, macOS and Windows. Its twin for the C++ side is layer/system.h."""

import mmap
import os
import platform
import re
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

Place = tuple[str, int, int]  # A file, a line, and a column from 1, or 0 if it is not known.

_MACHINE = {"amd64": "x86_64", "arm64": "aarch64"}.get(platform.machine().lower(), platform.machine().lower())
CAN_STEP = _MACHINE == "x86_64"  # Whether a program can run one instruction and trap.

if sys.platform == "win32":
    import ctypes
    import msvcrt
    from ctypes import wintypes

    TARGET, DEFAULT_PROGRAM = f"{_MACHINE}-windows-gnu", "a.exe"
    _SET_SPARSE = 0x900C4

    def handle_of(descriptor: int) -> int:
        return msvcrt.get_osfhandle(descriptor)

    def shared_memory(size: int) -> tuple[mmap.mmap, int]:
        """Memory that takes room only where it is written, and the handle by which a child maps it."""
        kernel = ctypes.windll.kernel32
        kernel.CreateFileMappingW.restype = wintypes.HANDLE
        with tempfile.TemporaryFile() as file:
            handle = wintypes.HANDLE(handle_of(file.fileno()))
            kernel.DeviceIoControl(handle, _SET_SPARSE, None, 0, None, 0, ctypes.byref(wintypes.DWORD()), None)
            return mmap.mmap(file.fileno(), size), kernel.CreateFileMappingW(handle, None, 4, 0, 0, None)

    def close_handle(handle: int) -> None:
        ctypes.windll.kernel32.CloseHandle(wintypes.HANDLE(handle))

    def passing(handles: Sequence[int]) -> dict[str, Any]:
        """Popen's arguments for a child that inherits these."""
        for handle in handles:
            os.set_handle_inheritable(handle, True)
        return {"startupinfo": subprocess.STARTUPINFO(lpAttributeList={"handle_list": list(handles)})}

else:
    TARGET, DEFAULT_PROGRAM = f"{_MACHINE}-{'macos' if sys.platform == 'darwin' else 'linux-gnu'}", "a.out"
    close_handle = os.close

    def handle_of(descriptor: int) -> int:
        return descriptor

    def shared_memory(size: int) -> tuple[mmap.mmap, int]:
        if sys.platform == "darwin":
            descriptor, name = tempfile.mkstemp()
            os.unlink(name)
        else:
            descriptor = os.memfd_create("simt")
        os.ftruncate(descriptor, size)
        return mmap.mmap(descriptor, size), descriptor

    def passing(handles: Sequence[int]) -> dict[str, Any]:
        return {"pass_fds": handles}


def release(memory: mmap.mmap, start: int, size: int) -> None:
    """Gives back the room of pages whose contents no longer matter, where the system can."""
    if sys.platform == "linux":
        memory.madvise(mmap.MADV_REMOVE, start, size)


if sys.platform == "darwin":

    def place_of(program: Path, offset: int) -> Place | None:
        """The source of the instruction at this distance from where the program was loaded."""
        command = ["atos", "-fullPath", "-o", str(program), "-l", "0x100000000", hex(0x100000000 + offset)]
        found = re.search(r"\((/.*):(\d+)\)$", subprocess.run(command, capture_output=True, text=True).stdout.strip())
        return (found[1], int(found[2]), 0) if found else None

else:

    def place_of(program: Path, offset: int) -> Place | None:
        from simt.cpp.host import dwarf  # pyelftools is slow to import.

        return dwarf.line_table(program).find(offset)
