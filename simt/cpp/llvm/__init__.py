"""Reads the LLVM IR that clang prints: its types, instructions and debug information, and its control flow."""
