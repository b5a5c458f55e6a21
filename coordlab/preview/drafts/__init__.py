"""The files of a new wording folder, with the words that a design shows today.

It may import the rest of `preview`, and what that imports.
"""
