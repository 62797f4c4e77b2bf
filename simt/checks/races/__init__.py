"""The race check. docs/architecture.md has the argument for each of its shortcuts."""
