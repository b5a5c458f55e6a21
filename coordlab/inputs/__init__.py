"""Reads the text files, TOML and lists of numbers that users type.

It may import only `coordlab.errors`.
"""
