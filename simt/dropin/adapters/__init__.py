"""`--with torch,cupy`: other libraries' GPU arrays, kept on the CPU. Each module here has an `adapting()`."""
