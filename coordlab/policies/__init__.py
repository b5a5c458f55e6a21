"""Policies answer for seats without a person: built-in learners, classes and language models.

It may import `play` and what lies below it, and nothing of the texts, the simulator or oTree.
"""
