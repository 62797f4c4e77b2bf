"""The host's side, for any language: the Device, what a kernel must offer, and launches with every check on."""
