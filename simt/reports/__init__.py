"""Findings and their wording, in the spelling of the kernel's language."""
