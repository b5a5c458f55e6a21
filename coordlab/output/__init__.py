"""Writes results: files, tables, figures and self-contained pages.

Of this package, it may import only `errors`.
"""
