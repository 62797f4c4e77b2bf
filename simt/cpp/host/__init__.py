"""The simulator's side of a running program: its process, and the runtime API that it calls."""
