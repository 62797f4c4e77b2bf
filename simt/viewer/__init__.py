"""The lane viewer's page. It is given a JSON document, which the scripts in `static/` draw."""

from simt.viewer.page import Content

__all__ = ["Content"]
