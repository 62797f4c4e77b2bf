"""`simt nvcc` for another system: python -m tests.platforms.cross TARGET PYTHON WORDS. PYTHON is its path there."""

import sys

from simt import cli
from simt.cpp import system

if __name__ == "__main__":
    system.TARGET, sys.executable, *words = sys.argv[1:]
    sys.exit(cli.main(["nvcc", *words]))
