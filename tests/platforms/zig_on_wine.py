"""Lets the Windows zig link under Debian's Wine, and spares it the building of mingw's library and of libc++."""

import subprocess
import sys
from pathlib import Path

import pefile

REPLACED = {"NtLockFile": "Granted", "NtUnlockFile": "Granted", "NtSetInformationFile": "SetInformation"}
REAL, STAND_IN = b"ntdll.dll", b"ntzig.dll"
FOR_WINDOWS = ("-target", "x86_64-windows-gnu", "-fno-sanitize=undefined")


def linux_zig(folder, *words):
    done = subprocess.run([sys.executable, "-m", "ziglang", *words], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stderr


def adapt(zig):
    """Builds zig_on_wine.c beside the program, and has it import that in place of ntdll."""
    program = pefile.PE(data=zig.read_bytes(), fast_load=True)
    program.parse_data_directories([pefile.DIRECTORY_ENTRY["IMAGE_DIRECTORY_ENTRY_IMPORT"]])
    (entry,) = (each for each in program.DIRECTORY_ENTRY_IMPORT if each.dll in (REAL, STAND_IN))
    names = (each.name.decode() for each in entry.imports)
    exports = zig.with_name("ntzig.def")
    exports.write_text("EXPORTS\n" + "".join(f"{name} = {REPLACED.get(name, f'ntdll.{name}')}\n" for name in names))
    sources = Path(__file__).with_suffix(".c"), exports
    linux_zig(zig.parent, "cc", *FOR_WINDOWS, "-shared", "-nostdlib", *sources, "-lntdll", "-o", STAND_IN.decode())
    with zig.open("r+b") as file:
        file.seek(program.get_offset_from_rva(entry.struct.Name))
        file.write(STAND_IN)


def prebuilt_libraries(zig, folder, on_windows):
    """The file for ZIG_LIBC. zig would start itself for each of 500 sources, which takes minutes under Wine."""
    folder.mkdir(exist_ok=True)
    (folder / "empty.cpp").write_text("int main() {}\n")
    plan = linux_zig(folder, "c++", *FOR_WINDOWS, "-v", "empty.cpp", "-o", "empty.exe")
    link = next(line for line in plan.splitlines() if line.startswith("lld-link"))
    inputs = [folder / word for word in link.split()[1:] if not word.startswith("-")]
    (folder / "crt2.obj").write_bytes(next(path for path in inputs if path.name == "crt2.obj").read_bytes())
    # Of an installed C library zig links just this archive, so it holds them all, in their order.
    (folder / "libmingw32.lib").unlink(missing_ok=True)
    linux_zig(folder, "ar", "qcL", "libmingw32.lib", *(path for path in inputs if path.suffix == ".lib"))
    headers = on_windows(zig.parent / "lib/libc/include/any-windows-any")
    settings = dict.fromkeys(("msvc_lib_dir", "kernel32_lib_dir", "cc_dir", "darwin_sdk_dir"), "")
    settings |= {"include_dir": headers, "sys_include_dir": headers, "crt_dir": on_windows(folder)}
    (folder / "libc.txt").write_text("".join(f"{name}={value}\n" for name, value in settings.items()))
    return folder / "libc.txt"
