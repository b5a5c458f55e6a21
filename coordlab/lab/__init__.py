"""All that needs oTree. A study imports the modules at this level; the folders do the work.

It may import `scaffold`, `engine` and what lies below them.
"""
