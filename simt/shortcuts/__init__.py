"""Quicker ways through warm loops and branches. They give the machine's own results and events, so it runs without."""
