"""Observers of the machine: the checks, which turn its events into findings, and the cost counter."""
