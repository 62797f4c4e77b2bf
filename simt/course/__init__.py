"""The puzzle course."""
