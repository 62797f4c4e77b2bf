"""The SIMT machine. It runs IR, and tells observers what happens; it knows no source language and no check.

A reading order: lanes, registers, machine, wave, steps, access, then barriers, collectives and watchdog.
"""
