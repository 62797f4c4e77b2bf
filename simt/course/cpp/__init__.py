"""What the course needs for CUDA C++: its stubs, and its lessons in C++'s spelling. Nothing here needs the compiler."""
