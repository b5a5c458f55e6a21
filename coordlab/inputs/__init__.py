"""Reads the text, TOML and lists of numbers that users type. It imports only `coordlab.errors`."""
