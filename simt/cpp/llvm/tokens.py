"""One line of LLVM's text, as words to take in turn."""

import re
from typing import NoReturn

from simt.errors import CompileError

_TOKEN = re.compile(r'[%@!c]?"[^"]*"|[%@!#$]?[-+\w.$]+|;.*|\S', re.ASCII)
_ESCAPE = re.compile(rb"\\([0-9A-Fa-f]{2}|\\)")
_INTEGER = re.compile(r"-?[0-9]{1,80}")
_CLOSERS = {"(": ")", "[": "]", "{": "}"}


class UnreadableIR(CompileError):
    """clang does not print such text, or else simt is behind it."""

    def __init__(self, message: str, line: int) -> None:
        super().__init__(f"simt cannot read line {line} of the compiler's output: {message}")
        self.line = line


def unescaped(quoted: str) -> bytes:
    inner = quoted[quoted.find('"') + 1 : -1].encode(errors="replace")
    return _ESCAPE.sub(lambda match: b"\\" if match[1] == b"\\" else bytes([int(match[1], 16)]), inner)


def name_in(token: str) -> str:
    """Of %name, @name or @"name"."""
    return unescaped(token).decode(errors="replace") if token.endswith('"') else token[1:]


class Tokens:
    def __init__(self, text: str, line: int) -> None:
        self.line = line
        self._rest = [token for token in reversed(_TOKEN.findall(text)) if token[0] != ";"]

    def fail(self, message: str) -> NoReturn:
        raise UnreadableIR(message, self.line)

    def peek(self, ahead: int = 0) -> str:
        """Nothing, at the end of the line."""
        return self._rest[-1 - ahead] if len(self._rest) > ahead else ""

    def take(self) -> str:
        return self._rest.pop() if self._rest else self.fail("it ends too soon.")

    def accept(self, token: str) -> bool:
        if found := self.peek() == token:
            self._rest.pop()
        return found

    def expect(self, *tokens: str) -> None:
        for token in tokens:
            if not self.accept(token):
                self.fail(f"{token!r} should come before {self.peek()!r}.")

    def integer(self) -> int:
        token = self.take()
        return int(token) if _INTEGER.fullmatch(token) else self.fail(f"{token!r} is no integer.")

    def name(self, sigil: str) -> str:
        token = self.take()
        return name_in(token) if token[0] == sigil and token != sigil else self.fail(f"{token!r} is no {sigil}name.")

    def skip_brackets(self) -> None:
        """Passes what lies in brackets, if any open here."""
        waiting = [_CLOSERS[self.take()]] if self.peek() in _CLOSERS else []
        while waiting:
            if (token := self.take()) in _CLOSERS:
                waiting.append(_CLOSERS[token])
            elif token == waiting[-1]:
                waiting.pop()

    def after(self, token: str) -> str:
        """What follows the last such token in the rest of the line, or nothing."""
        place = self._rest.index(token) if token in self._rest else 0
        return self._rest[place - 1] if place else ""
