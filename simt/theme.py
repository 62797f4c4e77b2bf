"""What every drawing shares: its paper, its lettering and the viewer's colours. No font is measured, so the bytes are
the same on any machine.

JupyterLab gives its page a `color-scheme`, which an image sees as `prefers-color-scheme`. The image brings its own
paper, and so can still be read in a browser that goes by the system's scheme instead.
"""

import re
from collections.abc import Iterable, Mapping
from html import escape
from importlib.resources import files

LETTER = 7.3  # The width of one, in the usual monospace fonts at 12 pixels.
_THEME = (
    "svg{color:#212121;background:#fff;fill:none}"
    "@media(prefers-color-scheme:dark){svg{color:#fff;background:#111}}"
    "text{fill:currentColor;font:12px Menlo,Consolas,'DejaVu Sans Mono',monospace;text-anchor:middle;white-space:pre}"
    ".dim{fill:var(--dim)}.label{text-anchor:end}.note{text-anchor:start}"
)


def _palette() -> str:
    css = (files("simt") / "viewer" / "static" / "viewer.css").read_text(encoding="utf-8")
    return "svg{" + "".join(re.findall(r"--\w+: color-mix\(.*?\);", css)) + "}"


def drawing(box: tuple[int, int, int, int], rules: Mapping[str, str], parts: Iterable[str]) -> str:
    """A whole SVG. `box` is its left, top, width and height, and `rules` has the style of each class."""
    left, top, width, height = box
    style = _THEME + _palette() + "".join(f".{name}{{{rule}}}" for name, rule in rules.items())
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="{left} {top} {width} {height}"><style>{style}</style>{"".join(parts)}</svg>'
    )


def pixels(length: float) -> str:
    return f"{round(length, 1):g}"


def text(x: float, middle: float, words: str, look: str = "") -> str:
    style = f' class="{look}"' if look else ""
    return f'<text x="{pixels(x)}" y="{pixels(middle + 4)}"{style}>{escape(words)}</text>'
