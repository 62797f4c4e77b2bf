"""Every test here runs under each schedule."""

from tests.checks.verdicts import schedule  # noqa: F401
