"""The GPU's arithmetic as NumPy functions, for what NumPy's own operators do not give."""
