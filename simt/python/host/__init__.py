"""numba.cuda's host API, over the one Device: arrays, copies, streams and events."""
