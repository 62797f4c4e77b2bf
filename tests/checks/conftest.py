from tests.checks.verdicts import schedule  # noqa: F401
