"""What differs between Linux, macOS and Windows. Its twin for the C++ side is host/system.h."""

import platform
import sys

_MACHINE = {"amd64": "x86_64", "arm64": "aarch64"}.get(platform.machine().lower(), platform.machine().lower())

if sys.platform == "win32":
    TARGET = f"{_MACHINE}-windows-gnu"
elif sys.platform == "darwin":
    TARGET = f"{_MACHINE}-macos"
else:
    TARGET = f"{_MACHINE}-linux-gnu"
