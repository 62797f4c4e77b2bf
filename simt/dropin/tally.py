"""What a run has shown so far, for its summary."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from simt.reports.findings import Finding

_MOST_TESTS_NAMED = 5


class Fate(StrEnum):
    FAILED = "failed"
    WARNED = "warned"
    IGNORED = "ignored"
    ADVISED = "advised"


def identity(kernel: str, finding: Finding) -> str:
    """The same for one bug in every launch, whichever threads, arrays and cells show it."""
    files: dict[str, set[tuple[int, int]]] = {}
    for span in (site.span for site in finding.sites):
        files.setdefault(span.source.filename, set()).add((span.line, span.start + 1))
    places = (f"{name}:{' and '.join('{}:{}'.format(*each) for each in sorted(files[name]))}" for name in sorted(files))
    return f"{finding.kind}{f' in {kernel}' * bool(kernel)}{' at ' * bool(files)}{', '.join(places)}"


def counted(count: int, noun: str, ending: str = "s") -> str:
    return f"{count:,} {noun}{ending * (count != 1)}"


@dataclass
class Tally:
    """Only plain data, which is all that pytest-xdist can send from a worker."""

    launches: int = 0
    entries: dict[str, dict[str, Any]] = field(default_factory=dict)
    comments: list[str] = field(default_factory=list)  # Those in the kernels that ran.

    def note(self, fate: Fate, kernel: str, finding: Finding) -> bool:
        """Returns whether it is new."""
        heading = identity(kernel, finding)
        key = f"{fate} {heading}"
        if is_new := key not in self.entries:
            self.entries[key] = {"fate": str(fate), "heading": heading, "text": str(finding)}
            self.entries[key] |= {"times": 0, "rules": {}, "tests": {}}
        self.entries[key]["times"] += 1
        self.entries[key]["rules"] |= {rule.text: None for rule in finding.excuse}
        return is_new

    def absorb(self, other: "Tally", test: str) -> None:
        self.launches += other.launches
        self.comments += [each for each in other.comments if each not in self.comments]
        for key, entry in other.entries.items():
            ours = self.entries.setdefault(key, entry | {"times": 0, "rules": {}, "tests": {}})
            ours["times"] += entry["times"]
            ours["rules"] |= entry["rules"]
            ours["tests"][test] = None

    def of(self, fate: Fate) -> list[dict[str, Any]]:
        return [entry for entry in self.entries.values() if entry["fate"] == fate]

    def with_tests(self, fate: Fate) -> list[str]:
        paragraphs = []
        for entry in self.of(fate):
            tests = [*entry["tests"]]
            more = [f"and {len(tests) - _MOST_TESTS_NAMED:,} more"] * (len(tests) > _MOST_TESTS_NAMED)
            lines = [entry["text"], f"  In {counted(len(tests), 'test')}:", *tests[:_MOST_TESTS_NAMED], *more]
            paragraphs.append("\n".join(lines[:2] + [f"    {line}" for line in lines[2:]]))
        return paragraphs

    def on_rules(self, listed: Iterable[str]) -> list[str]:
        """A line for each finding that was ignored, and for each rule that matched nothing."""
        ignored, lines = self.of(Fate.IGNORED), []
        if ignored:
            times = counted(sum(entry["times"] for entry in ignored), "time")
            lines.append(f"ignored {counted(len(ignored), 'finding')}, {times} in all")
        for entry in ignored:
            tests = f" in {counted(len(entry['tests']), 'test')}" * bool(entry["tests"])
            lines.append(
                f"  {entry['heading']}: {counted(entry['times'], 'time')}{tests}, by {', '.join(entry['rules'])}"
            )
        used = {rule for entry in ignored for rule in entry["rules"]}
        return lines + [f"the rule {rule} matched nothing" for rule in (*listed, *self.comments) if rule not in used]
