"""From clang's unoptimised LLVM IR to ours. Calls are inlined, and variables become registers where they can."""
