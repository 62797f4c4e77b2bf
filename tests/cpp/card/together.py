"""The kernels of together.cu."""

import random
import re
from pathlib import Path

import numpy as np

from tests.cpp.card.trials import Batch, Trial

BLOCKS, THREADS, ROW = 2, 128, 16


def batches():
    preamble, *kernels = re.split(r"^(?=KERNEL)", Path(__file__).with_suffix(".cu").read_text(), flags=re.MULTILINE)
    rng = random.Random(0)
    values = np.array([rng.randint(-999, 999) for _ in range(BLOCKS * THREADS)], np.int32)
    outputs = [np.zeros((values.size, ROW)), np.zeros(ROW, np.uint64)]
    named = {re.split(r"[()]", each)[1]: each for each in kernels}
    trials = [Trial(name, source, BLOCKS, THREADS, outputs, [values]) for name, source in named.items()]
    return {"together": Batch(preamble, trials)}
