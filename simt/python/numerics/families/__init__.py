"""The typing rules of each family of names. Every module has `RULES`, from a full name to its rule."""
