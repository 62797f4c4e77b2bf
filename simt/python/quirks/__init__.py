"""Code that exists only to copy an oddity of numba-cuda. None of it is how a GPU, or Python, has to behave.

complexes      formulas that treat infinities and zeros unlike NumPy's
division       `//`, `%` and `round` of floats, wrong digits and all
powers         `**` by repeated squaring, and its results for negative and huge exponents
shortcuts      what its compiler makes of an operator with a literal, such as `-1 >> 64`
refusals       valid Python that it does not compile
first_tests    a `while` test that is typed twice
"""
