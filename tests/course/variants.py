"""Answers other than ours, written as changes to a puzzle's solution. wrong_answers/ lists them by chapter."""

from dataclasses import KW_ONLY, dataclass, field

from simt.course import catalog, stubs


@dataclass(frozen=True)
class Variant:
    """`edits` replaces text that occurs exactly once. `body` replaces the body of the last function in the puzzle's
    `stub`, or of several functions if it maps their names to bodies."""

    puzzle: str
    what: str
    edits: dict[str, str] = field(default_factory=dict)
    _: KW_ONLY
    body: str | dict[str, str] = field(default_factory=dict)

    def source(self):
        entry = catalog.find(self.puzzle)
        source = stubs.without_docstring(entry.solution)
        for old, new in self.edits.items():
            assert source.count(old) == 1, f"{old!r} occurs {source.count(old)} times in the solution"
            source = source.replace(old, new)
        bodies = {list(entry.puzzle.stub)[-1]: self.body} if isinstance(self.body, str) else self.body
        for name, body in bodies.items():
            source = stubs.rewrite(source, name, body)
        return source


@dataclass(frozen=True)
class Right(Variant):
    """An honest answer that must pass."""


@dataclass(frozen=True, kw_only=True)
class Wrong(Variant):
    """A typical mistake. It must fail, with `says` in the report, so that it cannot fail for some other reason."""

    says: str


@dataclass(frozen=True)
class NotAGuard:
    """A comparison in a solution that only saves work, so that the answer is still right without it."""

    puzzle: str
    comparison: str
    why: str
