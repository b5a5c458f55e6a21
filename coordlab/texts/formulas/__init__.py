"""Puts a game that formulas define into words, tables and pictures, for the app `formula`.

It may import the rest of `texts`, and what that may import.
"""
