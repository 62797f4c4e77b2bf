"""Every program that a test runs is verified, as its front end made it and again after each rewrite."""

import pytest

from simt.ir.verifier import verify
from simt.machine.steps import Executable
from simt.runtime.compiled import Compiled


@pytest.fixture(autouse=True, scope="session")
def verified_programs():
    def verifying(initialise):
        def wrapper(self, program, *args, **keywords):
            verify(program)
            initialise(self, program, *args, **keywords)

        return wrapper

    with pytest.MonkeyPatch.context() as patch:
        for owner in (Compiled, Executable):
            patch.setattr(owner, "__init__", verifying(owner.__init__))
        yield
