"""How fast a launch could be on an H100.

`counter` follows the launch through `work` to find what no compiler could leave out. `bounds` sets that against the
rates in `card`, and `plot` draws the result.
"""
