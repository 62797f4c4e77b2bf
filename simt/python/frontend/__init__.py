"""Lowers a Python function to the IR, typing it as numba.cuda does and refusing what numba.cuda refuses.

It walks the syntax tree once for each set of argument types, with a value for each variable. Tuples and arrays
dissolve into scalars on the way, and device functions are inlined. Start reading at `compile`.

    texts, parsing                          the function's source and syntax tree
    statements, expressions, patterns       a function for each kind of node
    scope, joins, loops                     variables, and their types where paths meet
    calls, functions, recursion             what a call does; `intrinsics` and `library` have the built-ins
    subscripts, attributes, operators       `x[i]`, `x.y` and `x + y`, for each kind of x
    arrays, records, sequences, times       those kinds
    freezing, signatures, extensions        what comes from outside the function
    values, emitter                         what stands for an expression, and how instructions are emitted
"""
