"""Every change to oTree, and every use of its private names.

It may import oTree, and nothing else of `coordlab.lab`.
"""
