"""`pytest --simt`. pytest loads this module on every run, so it does nothing and imports little until asked."""

import pytest

from simt.dropin import options
from simt.errors import SimtError


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("simt")
    group.addoption("--simt", action="store_true", help="run numba.cuda kernels on simt; a finding fails the test")
    options.add_options(group.addoption, "--simt-")
    group.addoption("--simt-pages", metavar="FOLDER", help="save the viewer's page for each test that fails")


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    """Runs before any conftest.py can import numba.cuda."""
    args = early_config.known_args_namespace
    if args.simt or args.simt_pages or options.given(args):
        from simt.dropin.pytest_session import CheckedSession

        folder = early_config.invocation_params.dir
        try:
            settings = options.settings_of(args, [early_config.rootpath, folder])
            CheckedSession(settings, folder / args.simt_pages if args.simt_pages else None).attach(early_config)
        except SimtError as error:
            raise pytest.UsageError(f"simt: {error}") from None
