"""Puzzles whose answer is a host function. Either language's calls reach the one Device, and are watched there."""
