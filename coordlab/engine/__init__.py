"""The rules of a live session: who is waited for, when a round is settled, and what is owed.

It may import `texts`, `policies`, `play` and what lies below them, and never oTree.
"""
