"""The C++ programs compile and link for macOS. Nothing here can run them."""

import struct

import pytest

from simt.cpp import build
from tests.platforms.programs import PROGRAMS, cross_nvcc

pytestmark = pytest.mark.slow
pytest.importorskip("ziglang")

MACH_O, EXECUTABLE = 0xFEEDFACF, 2
PROCESSORS = {"aarch64": 0x0100000C, "x86_64": 0x01000007}
# Only the layer differs between the two processors, and every program has all of it.
BUILDS = [*(("aarch64", path) for path in PROGRAMS), ("x86_64", PROGRAMS[0].with_name("symbols.cu"))]


@pytest.mark.parametrize(("processor", "source"), BUILDS, ids=lambda each: getattr(each, "stem", each))
def test_it_links(processor, source, tmp_path):
    cross_nvcc(f"{processor}-macos", "/usr/bin/python3", source, "-o", tmp_path / "program")
    program = (tmp_path / "program").read_bytes()
    magic, built_for, _, kind = struct.unpack_from("<4I", program)
    assert (magic, built_for, kind) == (MACH_O, PROCESSORS[processor], EXECUTABLE)
    assert "nvptx64" in build.attached_units(program)[0].ir
