"""The C++ programs compile and link for macOS. Nothing here can run them."""

import struct

import pytest

from simt.cpp import build
from tests.platforms.programs import PROGRAMS, cross_nvcc

pytestmark = pytest.mark.slow
pytest.importorskip("ziglang")

MACH_O, ARM64, EXECUTABLE = 0xFEEDFACF, 0x0100000C, 2


@pytest.mark.parametrize("source", PROGRAMS, ids=lambda path: path.stem)
def test_it_links_for_apple_silicon(source, tmp_path):
    cross_nvcc("aarch64-macos", "/usr/bin/python3", source, "-o", tmp_path / "program")
    program = (tmp_path / "program").read_bytes()
    magic, built_for, _, kind = struct.unpack_from("<4I", program)
    assert (magic, built_for, kind) == (MACH_O, ARM64, EXECUTABLE)
    assert "nvptx64" in build.attached_units(program)[0].ir
