"""Observers of the machine. The checks gather evidence, which `simt.reports` puts into words."""
