"""How a thread of a C++ kernel can fail by its own doing. On a GPU each one ends the launch."""

from simt.errors import SimtError


class DeviceAssertion(SimtError, AssertionError):
    """An `assert` failed."""


class DeviceTrap(SimtError):
    """A thread called `__trap`, or a function that does not exist, or freed what it must not."""
