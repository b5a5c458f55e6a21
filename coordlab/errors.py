class InputError(ValueError):
    """Something that a user gave is wrong. The message says what, where, and what would work."""
