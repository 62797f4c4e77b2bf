"""The functions that a kernel can call, other than scalar arithmetic. Each has its typing and its meaning here."""
