"""Kernels whose results on a GPU are recorded. Many share one file, since a compiler is slow to start."""

from typing import NamedTuple

import numpy as np

import simt
from simt.cpp.toolchain import save_text
from simt.gpu.recording import Result
from simt.ir.geometry import Geometry
from simt.python.bridge import driver
from simt.runtime.digests import array_digest, digest


class Trial(NamedTuple):
    """`source` defines an extern "C" kernel of this name, which takes the outputs and then the inputs."""

    name: str
    source: str
    blocks: int
    threads: int
    outputs: list[np.ndarray]
    inputs: list[np.ndarray]
    rounds: bool = False

    def result(self, outputs):
        given = list(map(array_digest, self.outputs + self.inputs))
        fingerprint = digest([self.source, self.blocks, self.threads, given])
        return Result(fingerprint, outputs if self.rounds else digest(list(map(array_digest, outputs))))


class Batch(NamedTuple):
    preamble: str
    trials: list[Trial]

    @property
    def source(self):
        return "\n".join([self.preamble, *(trial.source for trial in self.trials)])

    def every(self, step):
        return self._replace(trials=self.trials[::step])


def on_simulator(batch):
    module, results = simt.cpp(batch.source), {}
    for trial in batch.trials:
        outputs = [each.copy() for each in trial.outputs]
        module[trial.name][trial.blocks, trial.threads](*outputs, *trial.inputs)
        results[trial.name] = trial.result(outputs)
    return results


def on_gpu(batch):
    """Needs only nvcc, and nothing of the simulator's compiler."""
    from simt.cpp.card import GpuModule

    module, results = GpuModule(save_text(batch.source)), {}
    for trial in batch.trials:
        with driver.on_gpu() as cuda:
            arrays = [cuda.to_device(each) for each in trial.outputs + trial.inputs]
            pointers = [np.uint64(each.__cuda_array_interface__["data"][0]).tobytes() for each in arrays]
            module.launch(trial.name, Geometry((trial.blocks, 1, 1), (trial.threads, 1, 1)), pointers)
            results[trial.name] = trial.result([each.copy_to_host() for each in arrays[: len(trial.outputs)]])
    return results
