"""Each example in docs/checks.md prints exactly the text shown under it, or nothing if none is."""

import itertools
import re
from pathlib import Path

from simt.runtime.device import DEVICE
from tests.checks.verdicts import one_schedule
from tests.loading import execute

PAGE = Path(__file__).parents[2] / "docs" / "checks.md"
EXAMPLE = re.compile(r"```python\n(.*?)```\n(?:\n```text\n(.*?)```\n)?", re.DOTALL)


@one_schedule
def test_the_reports_shown_are_real(capsys, monkeypatch):
    monkeypatch.setattr(DEVICE, "_handles", itertools.count(3))  # Streams are numbered as in a new process.
    examples, scope = EXAMPLE.findall(PAGE.read_text(encoding="utf-8")), {}
    assert len(examples) > 12
    for source, shown in examples:
        execute(source, "example.py", scope)
        assert capsys.readouterr().out == shown
