"""The errors that simt raises on purpose. Each one's text is the whole story: none needs a traceback."""

from numbers import Integral

from simt.source import Span


class SimtError(Exception):
    """A mistake in the user's input, quoted at their line where there is one."""

    def __init__(self, message: str, span: Span | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.span = span

    def __str__(self) -> str:
        return f"{self.message}\n{self.span.quote()}" if self.span else self.message

    def _render_traceback_(self) -> list[str]:
        """IPython shows this in place of a traceback."""
        return f"{type(self).__name__}: {self}".splitlines()


class CompileError(SimtError):
    """The kernel's source is outside the kernel language, or its types do not fit."""


class ArgumentError(SimtError, TypeError, ValueError):
    """A kernel cannot take this argument. numba.cuda raises either built-in error, so both catch it."""


class LaunchError(SimtError, TypeError, ValueError):
    """No GPU would accept this launch, or it is past one of simt's limits. Again both built-in errors catch it."""


class UnsupportedError(SimtError, NotImplementedError):
    """An operation that numba.cuda refuses, or a part of it that simt leaves out."""


class StepLimitError(SimtError):
    """The launch ran for more steps than its caller allowed."""


class NoGpuError(SimtError):
    """A GPU was asked for and cannot be had. The message says why, and what mends it."""


class GpuError(SimtError):
    """The compiler or the driver refused a kernel, or the kernel failed on the GPU."""


class RecordingError(SimtError):
    """A file of recorded GPU results cannot be read."""


def whole_number(name: str, value: object, least: int, most: int | None = None) -> int:
    """A user's argument as an int, if it is within these bounds."""
    if not isinstance(value, Integral) or int(value) < least or (most is not None and int(value) > most):
        span = f"from {least} up" if most is None else f"from {least} to {most:,}"
        raise ArgumentError(f"{name} must be a whole number {span}, not {value!r}.")
    return int(value)
