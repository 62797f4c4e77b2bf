"""The host's side of a launch: kernels, their arguments, and running them with every check on."""
