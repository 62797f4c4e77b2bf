"""`pytest --simt`. pytest loads this module on every run, so it does nothing and imports little until asked."""

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("simt")
    group.addoption("--simt", action="store_true", help="run numba.cuda kernels on simt; a finding fails the test")


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    """Runs before any conftest.py can import numba.cuda."""
    if early_config.known_args_namespace.simt:
        from simt.dropin.pytest_session import CheckedSession

        CheckedSession().attach(early_config)
