"""The program's own process, and the conversation with it. ../layer/layer.cpp is the other end.

The child sends a message for each call and each fault, then obeys batches of commands until one returns a result. After
a batch without one, it answers "done". Bytes travel through the start of the arena, which both processes map.
"""

import codecs
import os
import struct
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from enum import IntEnum
from itertools import accumulate, pairwise
from pathlib import Path
from typing import IO, NamedTuple, TextIO

import numpy as np

from simt.cpp import system
from simt.errors import SimtError

ARENA_BYTES = 1 << (33 if sys.platform == "win32" else 38)  # Wine maps no more than the computer's memory.
STAGE_BYTES = 1 << 22

_MESSAGE = struct.Struct("<64s16sQQ128s")
_COMMAND = struct.Struct("<7Q")
_MOST_COMMANDS = 64
_MOST_FRAMES = 64


class Verb(IntEnum):
    RETURN, COPY, COPY_ARGUMENT, PROTECT, PROTECT_AFTER_STEP, RUN, PRINT, TRACE, EXIT = range(9)


class Access(IntEnum):
    NONE, READ, READ_AND_WRITE = range(3)


class Message(NamedTuple):
    name: str
    caller: int  # The address that the call returns to.
    thread: int
    words: tuple[int, ...]


class Ended(Exception):
    """The child has closed its end."""


class Process:
    def __init__(self, program: Path, argv: Sequence[str], serve: Callable[[Message], None], relay: bool) -> None:
        """`serve` must end each message with `finish`. With `relay`, output goes through sys.stdout and sys.stderr."""
        self._serve = serve
        self._batch: list[bytes] = []
        self._staged = 0
        self.ends_mid_line = False
        self.arena_address = 0
        self.memory, shared = system.shared_memory(ARENA_BYTES)
        self.arena = np.frombuffer(self.memory, np.uint8)
        (its_input, our_output), (our_input, its_output) = os.pipe(), os.pipe()
        self._input, self._output = open(our_input, "rb"), open(our_output, "wb", buffering=0)  # noqa: SIM115
        handles = [system.handle_of(its_input), system.handle_of(its_output), shared]
        environment = {**os.environ, "SIMT_CHANNEL": " ".join(map(str, [*handles, ARENA_BYTES]))}
        pipe = subprocess.PIPE if relay else None
        sys.stdout.flush()
        try:
            self._child = subprocess.Popen(
                argv,
                executable=program.absolute(),
                env=environment,
                stdout=pipe,
                stderr=pipe,
                **system.passing(handles),
            )
        except OSError as error:
            raise SimtError(f"Cannot start {program}: {error.strerror}.") from error
        finally:
            os.close(its_input)
            os.close(its_output)
            system.close_handle(shared)
        pairs = [(self._child.stdout, sys.stdout), (self._child.stderr, sys.stderr)] if relay else []
        self._relays = [threading.Thread(target=self._relay, args=pair, daemon=True) for pair in pairs]
        for thread in self._relays:
            thread.start()

    def _relay(self, source: IO[bytes], target: TextIO) -> None:
        decode = codecs.getincrementaldecoder("utf-8")("replace").decode
        with source:
            while chunk := os.read(source.fileno(), 1 << 16):
                target.write(decode(chunk))
                target.flush()
                if source is self._child.stdout:
                    self.ends_mid_line = not chunk.endswith(b"\n")

    def serve(self) -> None:
        """Until the child says "done", or raises Ended."""
        while len(data := self._input.read(_MESSAGE.size)) == _MESSAGE.size:
            name, layout, caller, thread, words = _MESSAGE.unpack(data)
            if (name := name.rstrip(b"\0").decode()) == "done":
                return
            self._serve(Message(name, caller, thread, struct.unpack_from(layout.rstrip(b"\0"), words)))
        raise Ended

    def order(self, verb: Verb, *words: int) -> None:
        """The child obeys at the next `wait` or `finish`."""
        self._batch.append(_COMMAND.pack(verb, *words, *[0] * (6 - len(words))))
        if len(self._batch) == _MOST_COMMANDS and verb not in (Verb.RETURN, Verb.EXIT):
            self._send()
            self.serve()

    def wait(self) -> None:
        self._send()
        self.serve()
        self._staged = 0

    def finish(self, result: int = 0) -> None:
        self.order(Verb.RETURN, result)
        self._send()

    def _send(self) -> None:
        batch, self._batch = self._batch, []
        try:
            self._output.write(b"".join([struct.pack("<Q", len(batch)), *batch]))
        except BrokenPipeError:
            raise Ended from None

    def _stage(self, size: int) -> tuple[np.ndarray, int]:
        """Room that both can reach, and its address in the child."""
        if self._staged + size > STAGE_BYTES:
            self.wait()
        start, self._staged = self._staged, self._staged + -(-size // 16) * 16
        return self.arena[start : start + size], self.arena_address + start

    def read(self, address: int, size: int) -> bytes:
        self.read_rows(address, 0, rows := np.empty((1, size), np.uint8))
        return rows.tobytes()

    def read_arguments(self, pointers: int, sizes: Sequence[int]) -> list[bytes]:
        """What an array of pointers points to, in one exchange."""
        room, at = self._stage(sum(sizes))
        bounds = list(pairwise(accumulate(sizes, initial=0)))
        for number, (start, end) in enumerate(bounds):
            self.order(Verb.COPY_ARGUMENT, at + start, pointers, number, end - start)
        self.wait()
        return [room[start:end].tobytes() for start, end in bounds]

    def unpack(self, address: int, layout: str) -> tuple[int, ...]:
        return struct.unpack(layout, self.read(address, struct.calcsize(layout)))

    def write(self, address: int, data: bytes) -> None:
        self.write_rows(address, 0, np.frombuffer(data, np.uint8)[None])

    def read_rows(self, address: int, pitch: int, rows: np.ndarray) -> None:
        for at, part in _parts(address, pitch, rows):
            room, staged = self._stage(part.size)
            self.order(Verb.COPY, staged, part.shape[1], at, pitch, *reversed(part.shape))
            self.wait()
            part[:] = room.reshape(part.shape)

    def write_rows(self, address: int, pitch: int, rows: np.ndarray) -> None:
        for at, part in _parts(address, pitch, rows):
            room, staged = self._stage(part.size)
            room.reshape(part.shape)[:] = part
            self.order(Verb.COPY, at, pitch, staged, part.shape[1], *reversed(part.shape))

    def print(self, text: str, descriptor: int = 1, flush: bool = False) -> None:
        """Through the child's own buffer, to keep its place among what the child prints."""
        data = np.frombuffer(text.encode(errors="surrogateescape"), np.uint8)
        for _, part in _parts(0, 0, data[None]):
            room, staged = self._stage(part.size)
            room[:] = part[0]
            self.order(Verb.PRINT, descriptor, staged, part.size)
        if flush:
            self.order(Verb.PRINT, 1, self.arena_address, 0, 1)

    def frames(self) -> list[int]:
        """The return addresses of the thread that is calling, from the innermost."""
        room, staged = self._stage(8 * _MOST_FRAMES)
        room[:] = 0
        self.order(Verb.TRACE, staged, _MOST_FRAMES)
        with suppress(Ended):  # A wrecked stack can kill it on the way.
            self.wait()
        return [int(address) for address in room.view(np.uint64) if address]

    def close(self, stop: bool) -> int:
        """Its exit status. With `stop`, it ends at once, but first writes out what it has printed if it can."""
        if stop:
            with suppress(Ended, subprocess.TimeoutExpired):
                self.order(Verb.EXIT, 1)
                self._send()
                self._child.wait(1)
            self._child.kill()
        status = self._child.wait()
        for thread in self._relays:
            thread.join()
        self._input.close()
        self._output.close()
        return status


def _parts(address: int, pitch: int, rows: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
    """Pieces that fit the stage, each with its address."""
    count, width = rows.shape
    step = max(1, STAGE_BYTES // max(1, width))
    for row in range(0, count, step):
        for column in range(0, width, STAGE_BYTES):
            yield address + row * pitch + column, rows[row : row + step, column : column + STAGE_BYTES]
