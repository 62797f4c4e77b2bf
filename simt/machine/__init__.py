"""The SIMT machine. It runs IR, and tells observers what happens; it knows no source language and no check.

docs/architecture.md gives an order in which to read it.
"""
