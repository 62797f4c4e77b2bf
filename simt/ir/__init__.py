"""The typed intermediate form that front ends produce and the machine runs. It knows no source language."""
