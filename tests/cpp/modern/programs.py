"""The launches of products.cu and teams.cu."""

import re
from pathlib import Path

import numpy as np

SOURCES = {name: Path(__file__).with_name(f"{name}.cu").read_text() for name in ("products", "teams")}
_KERNEL = re.compile(r"(\w+)\(const \w+ \*(?:in|a), .*\{$")


def needed_lines(file):
    """For each kernel, the numbers from 0 of its lines that cannot go."""
    kernels = {}
    for number, line in enumerate(SOURCES[file].splitlines()):
        if match := _KERNEL.search(line):
            kernels[match[1]] = lines = []
        elif line.endswith("// needed"):
            lines.append(number)
    return kernels


def factors(n):
    """Halves from -4 to 4, with all their bits in use."""
    bits = np.random.PCG64(n).random_raw((2, n, n))
    return (bits & 0x83FF | (bits >> 20) % 8 + 9 << 10).astype(np.uint16).view(np.float16)


def output(launch, file, name, n=256):
    if file == "products":
        return launch(name, (n // 64, n // 64), 128, *factors(n), np.zeros((n, n), np.float32), np.int32(n))
    numbers = np.random.PCG64(0).random_raw(4096).astype(np.int32)
    return launch(name, (4, 2), 128, numbers, np.zeros(1024, np.int32))
