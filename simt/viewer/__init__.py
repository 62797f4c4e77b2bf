"""The lane viewer. Python packs a trace into a page; the scripts in `static/` draw it."""

from simt.viewer.page import check_destination, fragment, page, save

__all__ = ["check_destination", "fragment", "page", "save"]
