"""Lowers a Python function to the IR, typing it as numba.cuda does and refusing what numba.cuda refuses.

It walks the syntax tree once for each set of argument types, with a value for each variable. Tuples and arrays
dissolve into scalars on the way, and device functions are inlined. Start reading at `compile`.
"""
