"""The tests in numba's wheel that do not pass on simt, by reason."""

import re
from dataclasses import dataclass


@dataclass(frozen=True)
class Reason:
    text: str
    evidence: str  # A pattern that the failure has to show.
    excluded: bool  # Whether the test is about something other than what kernels do.

    def shown_by(self, traceback):
        return re.search(self.evidence, traceback) is not None

    def __str__(self):
        return f"{'excluded' if self.excluded else 'fails'}: {self.text}"


PTX = Reason("reads PTX text", r"compile_ptx|inspect_asm", excluded=True)
RACE = Reason(
    "has a real race; its assertions hold if the finding is ignored", r"KernelFault.*\n\nrace", excluded=False
)

EXCEPTIONS = {
    PTX: (),
    RACE: (),
}
